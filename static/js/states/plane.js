// A part of a plane in a box of pixels: its axes, dots on it, and the tip for whichever is nearest.

import { range, svg } from "lens/dom.js";
import { hideTip, showTip } from "lens/draw/tip.js";
import { precise } from "lens/format.js";

/** @typedef {{at: number[], tip: () => [string, ...string[]], open?: () => void}} Target */

export const MARGIN = { left: 48, right: 8, top: 6, bottom: 34 };
const REACH = 11; // pixels

export class Plane {
  /** @param {number[]} frame left, right, bottom and top @param {number} width @param {number} height in pixels, without the margins */
  constructor(frame, width, height) {
    this.left = frame[0];
    this.right = frame[1];
    this.bottom = frame[2];
    this.top = frame[3];
    this.box = { x: MARGIN.left, y: MARGIN.top, width, height };
    this.width = MARGIN.left + width + MARGIN.right;
    this.height = MARGIN.top + height + MARGIN.bottom;
  }

  /** As large as fits, with one scale for both axes. @param {number[]} frame @param {number} room @param {number} tallest */
  static within(frame, room, tallest) {
    const [across, up] = [frame[1] - frame[0], frame[3] - frame[2]];
    const scale = Math.min((room - MARGIN.left - MARGIN.right) / across, tallest / up);
    return new Plane(frame, Math.round(across * scale), Math.round(up * scale));
  }

  /** @param {number[]} point @returns {[number, number]} */
  pixel([x, y]) {
    const { box, left, right, bottom, top } = this;
    const tenths = (/** @type {number} */ value) => Math.round(10 * value) / 10;
    return [
      tenths(box.x + ((x - left) / (right - left)) * box.width),
      tenths(box.y + ((top - y) / (top - bottom)) * box.height),
    ];
  }

  /** @param {number[]} pixel */
  point([x, y]) {
    const { box, left, right, bottom, top } = this;
    return [
      left + ((x - box.x) / box.width) * (right - left),
      top - ((y - box.y) / box.height) * (top - bottom),
    ];
  }

  /** What has overflowed is null, and nowhere. @param {number[]} point */
  holds([x, y]) {
    return x !== null && y !== null && x >= this.left && x <= this.right && y >= this.bottom && y <= this.top;
  }

  /** @param {string} across @param {string} up their titles */
  axes(across, up) {
    const { x, y, width, height } = this.box;
    const upright = ticks(this.left, this.right, width / 70).flatMap((value) => {
      const [at] = this.pixel([value, 0]);
      return [
        svg("path", { d: `M${at} ${y}v${height}`, class: value ? "rule faint" : "rule" }),
        at < this.width - 3.3 * precise(value).length &&
          svg("text", { x: at, y: y + height + 13, class: "tiny middle" }, precise(value)),
      ];
    });
    const level = ticks(this.bottom, this.top, height / 50).flatMap((value) => {
      const [, at] = this.pixel([0, value]);
      return [
        svg("path", { d: `M${x} ${at}h${width}`, class: value ? "rule faint" : "rule" }),
        svg("text", { x: x - 4, y: at + 3, class: "tiny end" }, precise(value)),
      ];
    });
    return svg(
      "g",
      { class: "axes" },
      upright,
      level,
      svg("rect", { ...this.box, class: "frame" }),
      svg("text", { x: x + width / 2, y: this.height - 5, class: "small middle" }, across),
      svg("text", { transform: `translate(11 ${y + height / 2}) rotate(-90)`, class: "small middle" }, up),
    );
  }

  /** One element for each colour, however many dots. @param {number[][]} points @param {(point: number) => string} colourOf */
  dots(points, colourOf) {
    /** @type {Map<string, string>} */
    const paths = new Map();
    for (const [at, point] of points.entries()) {
      const colour = colourOf(at);
      if (this.holds(point)) paths.set(colour, `${paths.get(colour) ?? ""}M${this.pixel(point).join(" ")}h0`);
    }
    const lines = [...paths].map(([colour, d]) => svg("path", { d, style: `stroke: ${colour}` }));
    return svg("g", { class: points.length > 600 ? "dots many" : "dots" }, lines);
  }

  /** @param {SVGElement} picture @param {() => Target[][]} layers those in front first */
  listen(picture, layers) {
    /** @param {MouseEvent} event */
    const under = ({ clientX, clientY }) => {
      const { left, top, width } = picture.getBoundingClientRect();
      const [x, y] = [clientX - left, clientY - top].map((offset) => (offset * this.width) / width);
      for (const targets of layers()) {
        let [nearest, least] = [/** @type {Target | null} */ (null), REACH];
        for (const target of targets.filter(({ at }) => this.holds(at))) {
          const [across, down] = this.pixel(target.at);
          const distance = Math.hypot(across - x, down - y);
          if (distance <= least) [nearest, least] = [target, distance];
        }
        if (nearest) return nearest;
      }
      return null;
    };
    picture.addEventListener("pointerleave", hideTip);
    picture.addEventListener("pointermove", (event) => {
      const target = under(event);
      picture.classList.toggle("pickable", Boolean(target?.open));
      if (target) showTip({ x: event.clientX, y: event.clientY - 8, width: 0, height: 24 }, ...target.tip());
      else hideTip();
    });
    picture.addEventListener("click", (event) => {
      hideTip();
      under(event)?.open?.();
    });
  }
}

/** Round numbers, about `count` of them. @param {number} low @param {number} high @param {number} count */
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(4.4, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const pitch = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  return range(Math.ceil(low / pitch), Math.floor(high / pitch) + 1).map((at) => at * pitch);
}
