// The order in which a run is really computed: every step forward, and then every step in reverse.

import { clamp, range } from "lens/dom.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{lane: Lane | null, side: Side, step: number}} Work a null lane is the head on the final state */
/** @typedef {"ahead" | "now" | "done"} Progress */

export class Moments {
  /** @type {Work[]} */
  #forward = [];
  /** @type {Map<string, number[]>} lane → step → moment */
  #order = new Map();
  #run;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
    for (const side of /** @type {Side[]} */ (["encoder", "decoder"])) {
      const lanes = run.lanes.filter((lane) => lane.side === side);
      const steps = range(0, run.steps(side));
      if (run.drawing.free && side === run.outputSide) {
        // The next input is this step's output, so the whole stack has to finish each step.
        for (const step of steps) for (const lane of lanes) this.#add(lane, step);
      } else {
        for (const lane of lanes)
          for (const step of lane.backward ? steps.toReversed() : steps) this.#add(lane, step);
      }
    }
    if (!run.outputsEachStep)
      this.#forward.push({ lane: null, side: "encoder", step: run.steps("encoder") - 1 });
    this.half = this.#forward.length;
    this.count = 2 * this.half;
  }

  /** @param {Lane} lane @param {number} step */
  #add(lane, step) {
    const moments = this.#order.get(lane.name) ?? [];
    moments[step] = this.#forward.push({ lane, side: lane.side, step }) - 1;
    this.#order.set(lane.name, moments);
  }

  /** @param {number} cursor @returns {(Work & {backward: boolean}) | null} */
  at(cursor) {
    if (cursor < 0) return null;
    const moment = clamp(cursor, 0, this.count - 1);
    const backward = moment >= this.half;
    return { ...this.#forward[backward ? this.mirror(moment) : moment], backward };
  }

  /** @param {Lane} lane @param {number} step @returns {number} the moment at which it runs forward */
  of(lane, step) {
    return this.#order.get(lane.name)?.[step] ?? 0;
  }

  /** @param {number} step @returns {number} the moment at which the output above that step can be made */
  ofOutput(step) {
    return this.#run.outputsEachStep
      ? this.of(this.#run.lanes[this.#run.lanes.length - 1], step)
      : this.half - 1;
  }

  /** @param {number} moment @returns {number} its twin in the other half */
  mirror(moment) {
    return this.count - 1 - moment;
  }

  /** @param {number} moment @param {number} cursor @returns {Progress} */
  progress(moment, cursor) {
    const now = Math.min(cursor, this.count - 1);
    return now < 0 || moment < now ? "done" : moment === now ? "now" : "ahead";
  }
}
