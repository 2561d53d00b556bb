// A picture whose numbers can be pointed at. It finds the number under the pointer or the keys,
// and draws the highlights that all pictures share. Views only say where they drew what.

import { clamp, fill, html, patch, pointIn, svg, zoomOf } from "lens/dom.js";
import { hideTip, showNumberTip } from "lens/draw/tip.js";
import { boldWidth } from "lens/format.js";
import { boxOf, select, selected } from "lens/model/address.js";
import { sourcesOf } from "lens/model/sources.js";
import { store } from "lens/store.js";

/** @typedef {{region: Region, index: number[]}} Spot */

/** @type {Set<Surface>} */
const surfaces = new Set();
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Surface {
  /** @type {Region[]} later ones lie on top */
  regions = [];
  picture = svg("svg", { class: "picture", "aria-hidden": "true" });
  #marks = svg("svg", { class: "marks", "aria-hidden": "true" });
  /** @type {Spot | null} */
  #keyed = null;
  /** @type {Set<Region>} those that scroll under the gutter */
  #scrolling = new Set();
  #gutter = 0;

  /**
   * @param {HTMLElement} element
   * @param {AbortSignal} [signal] for a picture that goes away
   */
  constructor(element = html("div"), signal = undefined) {
    this.element = element;
    element.classList.add("surface");
    element.tabIndex = 0;
    element.role = "application";
    element.append(this.picture, this.#marks);
    surfaces.add(this);
    signal?.addEventListener("abort", () => surfaces.delete(this));

    element.addEventListener("pointermove", (event) =>
      this.#point(event.buttons ? null : this.#under(event)),
    );
    element.addEventListener("pointerleave", () => this.#point(null));
    element.addEventListener("blur", () => this.#point(null));
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("mousedown", (event) => {
      // A click leaves the arrow keys to the player. Only Tab gives them to the picture.
      event.preventDefault();
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    });
    element.addEventListener("click", (event) => {
      const spot = !event.defaultPrevented && this.#under(event);
      if (spot) select(addressOf(spot));
    });
  }

  /**
   * @param {object} content
   * @param {number} content.width
   * @param {number} content.height
   * @param {string} content.description the text alternative
   * @param {(SVGElement | null | false)[]} [content.elements]
   * @param {Region[]} [content.regions]
   * @param {{gutter: number, elements: (SVGElement | null | false)[], regions?: Region[]}} [content.scrolling]
   *   what stands on the time axis, and is hidden left of `gutter`
   */
  show({ width, height, description, elements = [], regions = [], scrolling }) {
    this.#gutter = scrolling?.gutter ?? 0;
    this.#scrolling = new Set(scrolling?.regions);
    this.regions = [...this.#scrolling, ...regions];
    this.element.style.height = `${height}px`;
    this.element.style.width = scrolling ? "" : `${width}px`;
    this.element.ariaLabel = `${description} Arrow keys move among the numbers, and Enter explains one.`;
    for (const layer of [this.picture, this.#marks]) {
      layer.setAttribute("width", String(width));
      layer.setAttribute("height", String(height));
    }
    const window = { x: this.#gutter, width: width - this.#gutter, height };
    const viewBox = `${window.x} 0 ${window.width} ${height}`;
    patch(
      this.picture,
      svg("g", {}, scrolling && svg("svg", { ...window, viewBox }, scrolling.elements), elements),
    );
    repaintSoon();
  }

  /** @param {{boxes: Box[], style: string, label?: string}[]} layers */
  paint(layers) {
    const marks = [];
    /** @type {{x: number, y: number, left: number}[]} */
    const taken = [];
    for (const { boxes, style, label } of layers) {
      const rects = this.regions.flatMap((region) =>
        boxes.flatMap((box) =>
          box.kind === region.kind && box.name === region.name ? this.#cover(region, box.spans) : [],
        ),
      );
      if (rects.length === 0) continue;
      const d = rects.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join("");
      marks.push(svg("path", { d, class: "halo" }), svg("path", { d, class: `mark ${style}` }));
      if (!label) continue;
      const last = rects[rects.length - 1];
      const x = last.x + last.width;
      const place = { x, y: last.y + last.height + 11, left: x - boldWidth(label, 11) - 4 };
      // A label that would touch another moves down a line.
      while (taken.some((each) => each.y === place.y && each.left < x && place.left < each.x)) place.y += 13;
      taken.push(place);
      marks.push(svg("text", { x, y: place.y, class: `mark-label end ${style}` }, label));
    }
    if (marks.length || this.#marks.firstChild) fill(this.#marks, marks);
  }

  /** @param {Region} region @param {Span[]} spans */
  #cover(region, spans) {
    const left = this.#scrolling.has(region) ? this.#gutter : -Infinity;
    return region
      .cover(spans)
      .filter((rect) => rect.x + rect.width > left)
      .map((rect) => ({
        ...rect,
        x: Math.max(rect.x, left),
        width: rect.width - Math.max(0, left - rect.x),
      }));
  }

  /** @param {MouseEvent} event */
  #under(event) {
    return this.#at(...pointIn(this.element, event));
  }

  /** @param {number} x @param {number} y @returns {Spot | null} */
  #at(x, y) {
    for (const region of this.regions.toReversed()) {
      const index = x >= this.#gutter || !this.#scrolling.has(region) ? region.locate(x, y) : null;
      if (index) return { region, index };
    }
    return null;
  }

  /** @param {Spot | null} spot */
  #point(spot) {
    const address = spot && addressOf(spot);
    this.element.classList.toggle("pointing", spot !== null);
    if (!spot || !address || !store.run?.contains(address)) {
      store.point(null);
      hideTip();
      return;
    }
    store.point(address);
    const { left, top } = this.element.getBoundingClientRect();
    const [{ x, y, width, height }, zoom] = [rectOf(spot), zoomOf(this.element)];
    showNumberTip(store.run, address, {
      x: left + x * zoom,
      y: top + y * zoom,
      width: width * zoom,
      height: height * zoom,
    });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.target !== this.element) return;
    const direction = ARROWS[event.key];
    const current = this.#keyed && this.#at(...centre(rectOf(this.#keyed)));
    if (direction)
      this.#keyed = current ? (this.#neighbour(current, direction) ?? current) : this.#nearest([0, 0], null);
    else if (event.key === "Enter" && current) {
      select(addressOf(current));
      dispatchEvent(new Event("inspect"));
    } else return;
    event.preventDefault();
    if (direction) this.#point(this.#keyed);
  }

  /** @param {Spot} spot @param {[number, number]} direction */
  #neighbour(spot, direction) {
    const rect = rectOf(spot);
    const [x, y] = centre(rect);
    const index = spot.region.locate(x + direction[0] * rect.width, y + direction[1] * rect.height);
    return index ? { region: spot.region, index } : this.#nearest([x, y], direction, spot.region);
  }

  /**
   * @param {[number, number]} from
   * @param {[number, number] | null} direction
   * @param {Region} [except]
   */
  #nearest([x, y], direction, except) {
    let [best, shortest] = [/** @type {Spot | null} */ (null), Infinity];
    for (const region of this.regions) {
      const { bounds } = region;
      const left = Math.max(bounds.x, this.#scrolling.has(region) ? this.#gutter : 0);
      const to = [
        clamp(x, left + 0.1, bounds.x + bounds.width - 0.1),
        clamp(y, bounds.y + 0.1, bounds.y + bounds.height - 0.1),
      ];
      const [dx, dy] = [to[0] - x, to[1] - y];
      const along = direction ? dx * direction[0] + dy * direction[1] : Math.hypot(dx, dy);
      const aside = direction ? Math.abs(dx * direction[1] + dy * direction[0]) : 0;
      const spot = region !== except && along > 0 && along + 3 * aside < shortest && this.#at(to[0], to[1]);
      if (spot) [best, shortest] = [spot, along + 3 * aside];
    }
    return best;
  }
}

/** @param {Spot} spot @returns {Address} */
function addressOf({ region, index }) {
  return { kind: region.kind, name: region.name, index };
}

/** @param {Spot} spot */
function rectOf(spot) {
  return spot.region.cover(boxOf(addressOf(spot)).spans)[0] ?? spot.region.bounds;
}

/** @param {Rect} rect @returns {[number, number]} */
function centre({ x, y, width, height }) {
  return [x + width / 2, y + height / 2];
}

let isRepaintDue = false;

function repaintSoon() {
  if (isRepaintDue) return;
  isRepaintDue = true;
  queueMicrotask(() => {
    isRepaintDue = false;
    const { run, hover, outlines } = store;
    if (!run) return;
    const chosen = selected();
    const focus = hover ?? chosen;
    const drawn = new Set(
      [...surfaces].flatMap((surface) => surface.regions.map(({ kind, name }) => `${kind}/${name}`)),
    );
    const layers = [
      ...outlines.map((outline) => ({ boxes: [outline], style: outline.style, label: outline.label })),
      {
        boxes: focus ? sourcesOf(run, boxOf(focus), ({ kind, name }) => drawn.has(`${kind}/${name}`)) : [],
        style: "source",
      },
      { boxes: store.lit ? [store.lit] : [], style: "source" },
      { boxes: chosen ? [boxOf(chosen)] : [], style: "selected" },
      { boxes: hover ? [boxOf(hover)] : [], style: "hovered" },
    ];
    for (const surface of surfaces) surface.paint(layers);
  });
}

store.on(["hover", "selected", "marks"], repaintSoon);
