// The one time axis: which column stands where. Every panel asks here, so they all line up.

import { clamp, range } from "lens/dom.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{side: Side, step: number, isStart: boolean}} Column a start column holds H0 */
/** @typedef {{first: number, stride: number}} Place in columns: the left edge of an axis's first step, and the width of each */

const [NARROWEST_UNZOOMED, WIDEST] = [54, 190];
const NARROWEST_OF_A_MEDIUM = 4; // a sound or a series means little unless it is seen whole

class Timeline {
  /** @type {Column[]} */
  columns = [];
  width = 800;
  /** Left of the columns: each row's name, and the weights. */
  gutter = 184;
  columnWidth = 100;
  scroll = 0;
  /** @type {Map<Side, Place>} */
  #places = new Map();

  /** @param {HTMLElement} score the element that holds the panels on this axis */
  attach(score) {
    const measure = () => {
      if (score.clientWidth === 0 || score.clientWidth === this.width) return;
      this.width = score.clientWidth;
      this.#layOut();
    };
    new ResizeObserver(measure).observe(score);
    measure();
    store.on(["run", "zoom"], () => this.#layOut());
  }

  #layOut() {
    const middle = (this.scroll + this.span / 2) / this.columnWidth;
    this.gutter = this.width < 560 ? 76 : 184;
    if (store.run) [this.columns, this.#places] = columnsOf(store.run);
    this.columnWidth = clamp(this.#unzoomed * store.view.zoom, Math.min(this.#fitting, WIDEST), WIDEST);
    this.scroll = this.scroll && clamp(middle * this.columnWidth - this.span / 2, 0, this.overflow);
    store.announce("axis");
  }

  get #fitting() {
    return this.span / Math.max(1, this.columns.length);
  }

  get #unzoomed() {
    // A little squeezing is better than hiding the last word or two.
    const attends = store.run && store.run.drawing.attention !== "none"; // its lines need both of their ends
    const narrowest = store.run?.medium ? NARROWEST_OF_A_MEDIUM : attends ? 34 : 40;
    return clamp(this.#fitting, this.#fitting >= narrowest ? 0 : NARROWEST_UNZOOMED, WIDEST);
  }

  /** The width in which columns are seen. */
  get span() {
    return this.width - this.gutter - 8;
  }

  get overflow() {
    return Math.max(0, Math.floor(this.columns.length * this.columnWidth - this.span));
  }

  get columnsInView() {
    return this.span / this.columnWidth;
  }

  /** The column to start at for the same view. At the far end, it must leave the last one whole. */
  get firstColumn() {
    const first = this.scroll / this.columnWidth;
    return this.scroll < this.overflow ? Math.round(first) : Math.ceil(first);
  }

  get canZoom() {
    return this.#fitting < 64;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const width = clamp(this.columnWidth * factor, Math.min(this.#fitting, WIDEST), WIDEST);
    store.look({ zoom: Number((width / this.#unzoomed).toPrecision(4)) });
  }

  /** The left edge. A window's may lie within a column. @param {Side} side @param {number} step -1, or the number of steps, for a start */
  column(side, step) {
    return (this.#places.get(side)?.first ?? 1) + step * this.stride(side);
  }

  /** How many columns one step takes. @param {Side} side */
  stride(side) {
    return this.#places.get(side)?.stride ?? 1;
  }

  /** @param {Side} side */
  stepWidth(side) {
    return this.stride(side) * this.columnWidth;
  }

  /** @param {Run} run @param {Side} side @param {number} x @returns {number} the nearest */
  stepAt(run, side, x) {
    return clamp(
      Math.floor((x - this.left(this.column(side, 0))) / this.stepWidth(side)),
      0,
      run.steps(side) - 1,
    );
  }

  /** @param {Run} run @param {Lane} lane @returns {number} the step that stands for the lane's H0 */
  startStep(run, lane) {
    return lane.backward ? run.steps(lane.side) : -1;
  }

  /** @param {number} column @returns {number} its left edge */
  left(column) {
    return this.gutter + column * this.columnWidth - this.scroll;
  }

  /** @param {Side} side @param {number} step */
  centre(side, step) {
    return this.left(this.column(side, step + 0.5));
  }

  /** @param {number} x */
  columnAt(x) {
    return clamp(Math.floor((x - this.gutter + this.scroll) / this.columnWidth), 0, this.columns.length - 1);
  }

  /** @returns {Span} the columns that are at least partly in view */
  get visible() {
    return [this.columnAt(this.gutter), this.columnAt(this.gutter + this.span) + 1];
  }

  /** @param {Run} run @param {Side} side @param {number} margin @returns {Span} */
  visibleSteps(run, side, margin = 0) {
    const first = this.column(side, 0);
    const [start, stop] = this.visible;
    return [
      clamp(Math.floor((start - first) / this.stride(side)) - margin, 0, run.steps(side)),
      clamp(Math.ceil((stop - first) / this.stride(side)) + margin, 0, run.steps(side)),
    ];
  }

  /**
   * Rectangles over the visible steps that pass `test`, with neighbours joined.
   * @param {Run} run @param {Side} side @param {{top: number, height: number}} band @param {(step: number) => boolean} test
   */
  stretches(run, side, { top, height }, test) {
    /** @type {Rect[]} */
    const rects = [];
    let previous = -2;
    for (const step of range(...this.visibleSteps(run, side)).filter(test)) {
      if (step === previous + 1) rects[rects.length - 1].width += this.stepWidth(side);
      else rects.push({ x: this.left(this.column(side, step)), y: top, width: this.stepWidth(side), height });
      previous = step;
    }
    return rects;
  }

  /** @param {number} scroll */
  scrollTo(scroll) {
    const allowed = Math.round(clamp(scroll, 0, this.overflow));
    if (allowed === this.scroll) return;
    this.scroll = allowed;
    store.announce("axis");
  }

  /** @param {number} first a column, or a point within one */
  startAt(first) {
    this.scrollTo(first * this.columnWidth);
  }

  /** Whether `startAt` would leave the view as it is. @param {number} first */
  startsAt(first) {
    return Math.abs(this.scroll - clamp(first * this.columnWidth, 0, this.overflow)) < 2;
  }

  /** @param {number} column @returns {number} where to start for it to be in the middle */
  startAround(column) {
    return Math.round(column + 0.5 - this.columnsInView / 2);
  }

  /** Whether at least half of it is in view. @param {number} column */
  shows(column) {
    const centre = this.left(column + 0.5);
    return centre >= this.gutter && centre <= this.gutter + this.span;
  }

  /** Moves only if the column is out of view. @param {number} column */
  centreOn(column) {
    if (!this.shows(column)) this.startAt(this.startAround(column));
  }

  /** Turns a whole page, so that playing seldom has to redraw. @param {number} column */
  reveal(column) {
    const start = column * this.columnWidth;
    if (start < this.scroll) this.scrollTo(start + 2 * this.columnWidth - this.span);
    else if (start + this.columnWidth > this.scroll + this.span + 1) this.scrollTo(start - this.columnWidth);
  }
}

/** An input has columns of its own, and so have copies of one vector. Windows lie over theirs. @param {Run} run @returns {[Column[], Map<Side, Place>]} */
function columnsOf(run) {
  /** @type {Column[]} */
  const columns = [];
  /** @type {Map<Side, Place>} */
  const places = new Map();
  const sides = ["encoder", ...(run.reply.decoder_mask ? ["decoder"] : []), ...Object.keys(run.drawing.axes)];
  for (const root of sides.filter((side) => run.rootOf(side) === side)) {
    const own = new Map([[root, { first: 0, stride: 1 }]]);
    for (const [side, { over }] of Object.entries(run.drawing.axes)) {
      const parent = over && own.get(over.parent);
      if (!parent) continue;
      const stride = parent.stride * over.stride;
      own.set(side, { first: parent.first + (over.centre + 0.5) * parent.stride - stride / 2, stride });
    }
    const edges = [...own].flatMap(([side, { first, stride }]) => {
      const lanes = run.lanes.filter((lane) => lane.side === side);
      const [before, after] = [lanes.length > 0, lanes.some((lane) => lane.backward)].map(Number);
      return [first - before * stride, first + (run.steps(side) + after) * stride];
    });
    const [start, stop] = [Math.floor(Math.min(...edges)), Math.ceil(Math.max(...edges))];
    for (const [side, { first, stride }] of own)
      places.set(side, { first: columns.length - start + first, stride });
    for (const step of range(start, stop))
      columns.push({ side: root, step, isStart: step < 0 || step >= run.steps(root) });
  }
  return [columns, places];
}

export const timeline = new Timeline();
