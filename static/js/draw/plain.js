// Pictures of numbers that answer a question, and so have no address in the run.

import { range, svg } from "lens/dom.js";
import { Grid } from "lens/draw/grid.js";
import { hideTip, showTip } from "lens/draw/tip.js";
import { brief, precise } from "lens/format.js";
import { timeline } from "lens/timeline.js";

/** @import { Scale } from "lens/draw/colour.js" */
/** @typedef {SVGElement | false | null} Part */

/** @param {Json[]} numbers nested to any depth @param {boolean} signed @returns {Scale} */
export function scaleFor(numbers, signed = true) {
  const limit = numbers.flat(3).reduce((most, number) => Math.max(most, Math.abs(number ?? 0)), 0);
  return { signed, limit: limit || 1 };
}

/**
 * @param {object} content
 * @param {Span} content.rows
 * @param {Span} content.columns
 * @param {(row: number, column: number) => number | null | undefined} content.at null has overflowed
 * @param {Rect} content.bounds
 * @param {Scale} content.scale
 * @param {(row: number, column: number) => [string, ...string[]]} content.describe for the tip
 * @param {(row: number, column: number) => void} [content.pick]
 */
export function plainGrid({ rows, columns, at, bounds, scale, describe, pick }) {
  const grid = new Grid("given", "", [0, 0], bounds, {
    down: { axis: 0, span: rows },
    across: { axis: 1, span: columns },
  });
  const group = grid.paint(
    {
      at([row, column]) {
        const value = at(row, column);
        return value === null ? Number.NaN : value;
      },
    },
    scale,
  );
  /** @param {MouseEvent} event */
  const under = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(group.getScreenCTM()?.inverse());
    return grid.locate(x, y);
  };
  group.classList.toggle("pickable", pick !== undefined);
  group.addEventListener("pointerleave", hideTip);
  group.addEventListener("pointermove", (event) => {
    const index = under(event);
    if (index)
      showTip(
        { x: event.clientX, y: event.clientY - 8, width: 0, height: 24 },
        ...describe(index[0], index[1]),
      );
  });
  group.addEventListener("click", (event) => {
    const index = under(event);
    hideTip();
    if (index) pick?.(index[0], index[1]);
  });
  return group;
}

/** @param {number} width @param {number} height @param {string} description @param {...(Part | Part[])} parts */
export function picture(width, height, description, ...parts) {
  return svg("svg", { width, height, role: "img", "aria-label": description }, ...parts);
}

/**
 * A picture whose columns are those of the time axis.
 * @param {number} height @param {string} description @param {Part[]} inGutter @param {Part[]} onAxis
 */
export function pictureOnAxis(height, description, inGutter, onAxis) {
  const { gutter, width } = timeline;
  const window = { x: gutter, width: width - gutter, height };
  return picture(
    width,
    height,
    description,
    svg("svg", { ...window, viewBox: `${gutter} 0 ${window.width} ${height}` }, onAxis),
    inGutter,
  );
}

/** A row's name in the gutter, and under it a note. @param {number} y @param {string} title @param {string} note */
export function gutterLabel(y, title, note = "") {
  const [x, isRoomy] = [timeline.gutter > 100 ? 14 : 6, timeline.gutter > 100];
  return svg(
    "g",
    {},
    svg("text", { x, y, class: isRoomy ? "strong" : "small strong" }, title),
    isRoomy && svg("text", { x, y: y + 13, class: "tiny" }, note),
  );
}

/** @param {Side} side @param {Span} steps @param {number} y @param {number} height @returns {Rect} */
export function overSteps(side, [start, stop], y, height) {
  return {
    x: timeline.left(timeline.column(side, start)),
    y,
    width: (stop - start) * timeline.stepWidth(side),
    height,
  };
}

/** @typedef {{floor: number, tallest: number, limit: number, style?: string}} BarSize */

/**
 * Up from `floor` or, for a negative number, down.
 * @param {Side} side @param {number} step @param {number | null} number @param {BarSize} size
 */
export function stepBar(side, step, number, { floor, tallest, limit, style = "backward" }) {
  const width = Math.min(44, timeline.columnWidth * 0.8);
  const [x, height] = [timeline.centre(side, step), ((number ?? limit) / limit) * tallest];
  const top = floor - Math.max(0, height);
  return [
    svg("rect", {
      x: x - width / 2,
      y: top,
      width,
      height: Math.abs(height),
      class: number === null ? "overflowed" : `bar ${style}`,
    }),
    timeline.columnWidth >= 36 &&
      svg("text", { x, y: top - 4, class: "middle small", "data-step": step }, barLabel(number)),
  ];
}

/** Small bars of unlike heights would all say 0.02. @param {number | null} number */
function barLabel(number) {
  return timeline.columnWidth >= 54 && Math.abs(number ?? 1) < 0.095 ? precise(number, 2) : brief(number);
}

/** @param {Side} side @param {Span} steps @param {(number | null)[]} numbers @param {BarSize} size */
export function stepBars(side, steps, numbers, size) {
  const { x, width } = overSteps(side, steps, 0, 0);
  const bars = range(...steps).flatMap((step) => stepBar(side, step, numbers[step], size));
  return svg("g", { class: "bars" }, svg("path", { d: `M${x} ${size.floor}h${width}`, class: "rule" }), bars);
}
