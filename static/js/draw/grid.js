// Draws a vector or a matrix of a run, a cell for each number, and says where each number went.

import { clamp, remembered, svg } from "lens/dom.js";
import { css, inkOn, painter, scaleOf } from "lens/draw/colour.js";
import { brief, briefest, widthOf } from "lens/format.js";
import { overlap } from "lens/model/address.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Scale } from "lens/draw/colour.js" */
/** @typedef {{axis: number, span: Span, order?: number[]}} Sweep the part of a tensor's axis that one side of a grid shows; down, perhaps in another order */

// Above this many cells, a grid is one bitmap and not a rectangle each.
const MOST_RECTANGLES = 160;

/** @implements {Region} */
export class Grid {
  /**
   * @param {Kind} kind
   * @param {string} name
   * @param {number[]} index the position on the axes that neither side sweeps
   * @param {Rect} bounds
   * @param {{down?: Sweep, across?: Sweep}} sweeps none for a single number
   */
  constructor(kind, name, index, bounds, { down, across } = {}) {
    this.kind = kind;
    this.name = name;
    this.index = index;
    this.bounds = bounds;
    this.down = down;
    this.across = across;
    this.rows = down ? down.span[1] - down.span[0] : 1;
    this.columns = across ? across.span[1] - across.span[0] : 1;
    this.cellWidth = bounds.width / this.columns;
    this.cellHeight = bounds.height / this.rows;
    /** @type {(value: number) => string} */
    this.written = this.cellWidth < 35 ? (value) => within(briefest(value), value, this.cellWidth) : brief;
  }

  /** @param {number} row @param {number} column */
  indexAt(row, column) {
    const index = [...this.index];
    if (this.down) index[this.down.axis] = this.down.order?.[row] ?? this.down.span[0] + row;
    if (this.across) index[this.across.axis] = this.across.span[0] + column;
    return index;
  }

  /** @param {number} x @param {number} y */
  locate(x, y) {
    const row = Math.floor((y - this.bounds.y) / this.cellHeight);
    const column = Math.floor((x - this.bounds.x) / this.cellWidth);
    return row >= 0 && row < this.rows && column >= 0 && column < this.columns
      ? this.indexAt(row, column)
      : null;
  }

  /** @param {Span[]} spans */
  cover(spans) {
    const rect = { ...this.bounds };
    for (const [axis, span] of spans.entries()) {
      const sweep = [this.down, this.across].find((each) => each?.axis === axis);
      const shared = overlap(span, sweep?.span ?? [this.index[axis], this.index[axis] + 1]);
      if (!shared) return [];
      if (!sweep) continue;
      const [start, length] = [shared[0] - sweep.span[0], shared[1] - shared[0]];
      if (sweep === this.down)
        Object.assign(rect, { y: rect.y + start * this.cellHeight, height: length * this.cellHeight });
      else Object.assign(rect, { x: rect.x + start * this.cellWidth, width: length * this.cellWidth });
    }
    if (!this.down?.order || rect.height === this.bounds.height) return [rect];
    const [first, stop] = spans[this.down.axis];
    return this.down.order.flatMap((at, row) =>
      at >= first && at < stop
        ? [{ ...rect, y: this.bounds.y + row * this.cellHeight, height: this.cellHeight }]
        : [],
    );
  }

  /**
   * @param {Run} run
   * @param {{scale?: Scale, isPadding?: boolean}} options
   */
  draw(run, { scale, isPadding = false } = {}) {
    const tensor = run.shown(this.kind, this.name);
    const isOfRow = run.about(this.name).axes[0] === "batch";
    scale ??= scaleOf(run, this.kind, this.name, isOfRow ? this.index[0] : undefined);
    const group = this.paint(tensor, scale, isPadding);
    Object.assign(group.dataset, { kind: this.kind, name: this.name });
    return group;
  }

  /** @param {{at(index: number[]): number | undefined}} tensor @param {Scale} scale */
  paint(tensor, scale, isPadding = false) {
    const group = svg("g", { class: isPadding ? "grid padding" : "grid" });
    if (
      (this.rows * this.columns <= MOST_RECTANGLES && Math.min(this.cellWidth, this.cellHeight) >= 4) ||
      this.fitsText
    ) {
      const paint = painter(scale);
      for (const { index, x, y } of this.cells()) {
        const value = tensor.at(index);
        if (value === undefined) continue;
        const colour = paint(value);
        group.append(
          svg("rect", { x, y, width: this.cellWidth, height: this.cellHeight, fill: css(colour) }),
        );
        if (this.fitsText) group.append(this.number(index, x, y, value, inkOn(colour)));
      }
    } else if (isPadding) {
      group.append(svg("rect", { ...this.bounds }));
    } else if (tensor.at(this.indexAt(0, 0)) !== undefined) {
      const key = JSON.stringify([
        this.index,
        this.down,
        this.across,
        scale,
        document.documentElement.dataset.theme,
      ]);
      const memory = bitmaps.get(tensor) ?? new Map();
      bitmaps.set(tensor, memory.size > 2000 ? new Map() : memory);
      const href = remembered(memory, key, () => this.#bitmap(tensor, scale));
      group.append(svg("image", { ...this.bounds, href, preserveAspectRatio: "none" }));
    }
    group.append(svg("rect", { ...this.bounds, class: "frame" }));
    return group;
  }

  /** @param {{at(index: number[]): number | undefined}} tensor @param {Scale} scale */
  #bitmap(tensor, scale) {
    const at = (/** @type {number} */ row, /** @type {number} */ column) =>
      tensor.at(this.indexAt(row, column));
    if (this.kind !== "weight_gradients" || this.rows <= MOST_PIXELS)
      return bitmap(this.rows, this.columns, scale, at);
    // Only the rows of the words that were read have a gradient, and evenly spaced ones would miss them.
    const height = clamp(Math.floor(this.bounds.height / 2), 1, MOST_PIXELS);
    return bitmap(height, this.columns, scale, (band, column) => {
      const [first, stop] = [band, band + 1].map((edge) => Math.floor((edge * this.rows) / height));
      let largest = 0;
      for (let row = first; row < stop; row++) {
        const value = at(row, column) ?? 0;
        if (!(Math.abs(value) <= Math.abs(largest))) largest = value;
      }
      return largest;
    });
  }

  /** Each cell's index and top left corner. */
  *cells() {
    for (let row = 0; row < this.rows; row++) {
      for (let column = 0; column < this.columns; column++) {
        yield {
          index: this.indexAt(row, column),
          x: this.bounds.x + column * this.cellWidth,
          y: this.bounds.y + row * this.cellHeight,
        };
      }
    }
  }

  /** @param {number[]} index @param {number} x @param {number} y @param {number} value @param {string} ink */
  number(index, x, y, value, ink) {
    const middle = { x: x + this.cellWidth / 2, y: y + this.cellHeight / 2 };
    return svg(
      "text",
      { ...middle, class: "number", fill: ink, "data-index": index.join() },
      this.written(value),
    );
  }

  get fitsText() {
    return this.cellWidth >= 25 && this.cellHeight >= 12;
  }
}

/** A digit fewer, where a number would run into its neighbour. @param {string} text @param {number} value @param {number} width */
function within(text, value, width) {
  if (widthOf(text, 10.5) <= width - 1 || !/\.\d\d/.test(text)) return text;
  const shorter = Math.abs(value) < 0.995 ? value.toFixed(2).replace("0.", ".") : value.toFixed(1);
  return shorter.replace("-", "−");
}

/** @type {WeakMap<object, Map<string, string>>} */
const bitmaps = new WeakMap();
const canvas = document.createElement("canvas");
const MOST_PIXELS = 256;

/**
 * @param {number} rows @param {number} columns @param {Scale} scale
 * @param {(row: number, column: number) => number | undefined} valueAt
 * @returns {string} a data URL. Past MOST_PIXELS a side, it takes evenly spaced entries, as the screen would.
 */
export function bitmap(rows, columns, scale, valueAt) {
  const [width, height] = [Math.min(columns, MOST_PIXELS), Math.min(rows, MOST_PIXELS)];
  const image = new ImageData(width, height);
  const paint = painter(scale);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      const value = valueAt(Math.floor((y * rows) / height), Math.floor((x * columns) / width));
      if (value === undefined) continue;
      [image.data[at], image.data[at + 1], image.data[at + 2]] = paint(value);
      image.data[at + 3] = 255;
    }
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/**
 * A sweep for each axis from `first` on. A block is a part of the last.
 * @param {number[]} size @param {number} first @param {number | null} block @param {number} width of a block
 * @returns {Sweep[]}
 */
export function sweepsOf(size, first, block = null, width = 0) {
  return size.slice(first).map((length, at) => {
    const isBlock = block !== null && first + at === size.length - 1;
    return { axis: first + at, span: isBlock ? [block * width, (block + 1) * width] : [0, length] };
  });
}

/**
 * A vector standing upright.
 * @param {Run} run @param {Kind} kind @param {string} name
 * @param {number[]} position on every axis but the last
 * @param {Rect} bounds
 * @param {number[]} [order] of its entries
 */
export function vectorGrid(run, kind, name, position, bounds, order) {
  return new Grid(kind, name, [...position, 0], bounds, {
    down: { axis: position.length, span: [0, run.tensor(kind, name).width], order },
  });
}

/**
 * A value that is a matrix, as its cell's text has it.
 * @param {Run} run @param {Kind} kind @param {string} name
 * @param {number[]} position on every axis but the last two
 * @param {Rect} bounds
 */
export function matrixGrid(run, kind, name, position, bounds) {
  const [rows, columns] = run.tensor(kind, name).size.slice(-2);
  return new Grid(kind, name, [...position, 0, 0], bounds, {
    down: { axis: position.length, span: [0, rows] },
    across: { axis: position.length + 1, span: [0, columns] },
  });
}

/**
 * A weight as the page writes it: a row for each output, or for each word of an embedding.
 * @param {Run} run @param {Kind} kind @param {string} name @param {Rect} bounds
 */
export function weightGrid(run, kind, name, bounds) {
  const sweeps = run
    .tensor(kind, name)
    .size.map((size, axis) => ({ axis, span: /** @type {Span} */ ([0, size]) }));
  const [down, across] = run.about(name).axes[0] === "word" ? sweeps : sweeps.toReversed();
  return new Grid(
    kind,
    name,
    sweeps.map(() => 0),
    bounds,
    { down, across },
  );
}

/** @param {Run} run @param {string} name @returns {[rows: number, columns: number]} as the page writes it */
export function weightShape(run, name) {
  const { shape } = run.tensor("weights", name);
  const [rows, columns = 1] = run.about(name).axes[0] === "word" ? shape : shape.toReversed();
  return [rows, columns];
}
