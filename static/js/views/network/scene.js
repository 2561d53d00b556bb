// Where each node of the diagram stands, and how far the run has got at it.

import { clamp, range } from "lens/dom.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { shownStates } from "lens/views/network/rows.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Row } from "lens/views/network/rows.js" */

/** @param {Run} run */
export function listsGuesses(run) {
  return run.drawing.output === "softmax" && run.tensor("values", "y").width > 8 && !run.before;
}

export class Scene {
  /** @param {Run} run @param {Row[]} rows @param {boolean} isFolded */
  constructor(run, rows, isFolded) {
    this.run = run;
    this.rows = rows;
    this.isFolded = isFolded;
    this.sentence = store.row;
    this.moment = run.moments.at(store.view.cursor);
    this.hasTwoParts = run.rootOf(run.outputSide) !== "encoder";
    /** The width that one step may take. */
    this.pitch = isFolded ? Math.min(170, timeline.span / (this.hasTwoParts ? 2 : 1)) : timeline.columnWidth;
  }

  /** @param {Row} row @returns {number[]} the steps at which the row has a node in view */
  steps(row) {
    // A constant stands at the start of the lane that it begins.
    if (row.layer?.sources.length === 0) return [timeline.startStep(this.run, row.lane)];
    if (this.isForWholeRow(row)) return [this.run.steps(row.side) - 1];
    return this.isFolded
      ? [this.followedStep(row.side)]
      : range(...timeline.visibleSteps(this.run, row.side, 1));
  }

  /** The cursor's, or else the one at which that axis rests. @param {Side} side */
  followedStep(side) {
    if (this.moment?.side === side) return this.moment.step;
    const real = this.run.realSteps(side, this.sentence);
    return (side === "decoder" && this.moment ? real[0] : real.at(-1)) ?? 0;
  }

  /** Many-to-one: the row has one node, and not one for each step. @param {Row} row */
  isForWholeRow(row) {
    if (row.role !== "join") return !this.run.about(row.name).axes.includes("time");
    const readers = this.rows.filter(({ sources }) => sources.includes(row));
    return readers.every(
      ({ name, layer }) => (layer?.reads ?? "same") === "same" && !this.run.about(name).axes.includes("time"),
    );
  }

  /** @param {Side} side @returns {number} the middle of the folded network */
  foldedAt(side) {
    const share = !this.hasTwoParts ? 0.42 : this.run.rootOf(side) === "encoder" ? 0.22 : 0.7;
    return timeline.gutter + timeline.span * share;
  }

  /** Whether the row shows its few top guesses, in place of all its outputs. @param {Row} row */
  listsGuesses(row) {
    return row.role === "output" && listsGuesses(this.run);
  }

  /** @param {Row} row */
  vectorWidth(row) {
    if (this.listsGuesses(row) && this.run.outputsEachStep)
      return clamp(this.pitch - (this.run.drawing.free ? 16 : 6), 8, 100);
    return row.role === "lane"
      ? clamp((this.pitch - 24) / shownStates(row.lane).length - 2, 4, 40)
      : clamp(this.pitch - 16, 8, 40);
  }

  /** @param {Row} row @param {number} step */
  node(row, step) {
    const [{ side }, states] = [row, shownStates(row.lane)];
    const vector = this.vectorWidth(row);
    const width =
      row.role === "lane"
        ? states.length * (vector + 3) + 5
        : row.role === "join"
          ? Math.min(30, vector)
          : vector;
    const x = this.isFolded ? this.foldedAt(side) : timeline.centre(side, step);
    const { top, height } = row;
    return {
      x,
      y: top + height / 2,
      top,
      bottom: top + height,
      left: x - width / 2,
      right: x + width / 2,
      width,
      height,
    };
  }

  /**
   * On the way back, a node shows its gradient from the moment that the gradient has reached it.
   * @param {Row} row @param {number} step
   * @returns {{style: string, kind: Kind, head: "start" | "end"}}
   */
  state(row, step) {
    const { moments } = this.run;
    const forward = this.#momentOf(row, clamp(step, 0, this.run.steps(row.side) - 1));
    const isBack = this.moment?.backward ?? false;
    const progress = moments.progress(isBack ? moments.mirror(forward) : forward, store.view.cursor);
    return isBack && progress !== "ahead"
      ? { style: `${progress} backward`, kind: "gradients", head: "start" }
      : { style: progress, kind: "values", head: "end" };
  }

  /** When a node is made. One that is no cell goes with the step of the lane above or below it. @param {Row} row @param {number} step */
  #momentOf(row, step) {
    const { run, rows } = this;
    const { lane } = row;
    if (row.role === "output") return run.moments.ofOutput(step);
    const own = rows.findIndex((each) => each.role === "lane" && each.lane === lane);
    const since = rows.slice(own + 1, rows.indexOf(row) + 1);
    const isTop = lane === run.lanes[run.lanes.length - 1];
    const waits = since.some(
      (each) => this.isForWholeRow(each) || (each.layer && each.layer.reads !== "same"),
    );
    if (waits && isTop) return run.moments.ofOutput(step);
    if (waits) return run.moments.of(lane, lane.backward ? 0 : run.steps(lane.side) - 1);
    const x = timeline.centre(row.side, step);
    return run.moments.of(lane, row.side === lane.side ? step : timeline.stepAt(run, lane.side, x));
  }

  /** @param {Row} row @param {number} step */
  isPadding(row, step) {
    return !this.isForWholeRow(row) && this.run.isReal(row.side, this.sentence, step) === false;
  }
}
