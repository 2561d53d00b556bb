// One step of one lane as a list of operations, each of which makes one tensor.

import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */

export class Operations {
  /** @param {Run} run @param {Lane} lane @param {number} step @param {number} moment -1 for the whole way forward */
  constructor(run, lane, step, moment) {
    this.run = run;
    this.lane = lane;
    this.step = step;
    this.before = step + (lane.backward ? 1 : -1);
    this.names = [...new Set(lane.equations.map(({ out }) => out.name))];
    this.count = 2 * this.names.length;
    this.moment = Math.min(moment, this.count - 1);
    this.isBackward = this.moment >= this.names.length;
    this.current = this.isBackward ? this.count - 1 - this.moment : this.moment;
    this.isCut = run.drawing.cuts.includes(Math.max(step, this.before));
  }

  /** @param {string} name what an operation makes @returns {string} as the diagram's steps are styled */
  style(name) {
    const at = this.names.indexOf(name);
    if (at === this.current) return this.isBackward ? "step now backward" : "step now";
    if (this.isBackward) return at > this.current ? "step backward" : "step";
    return this.current >= 0 && at > this.current ? "step ahead" : "step";
  }

  /**
   * A vector shows its gradient once every operation that read it has sent its share back.
   * @param {{name: string, block?: number | null, previous?: boolean}} vector @returns {Kind}
   */
  kindOf({ name, block = null, previous = false }) {
    const reader = this.lane.equations.find(({ terms }) =>
      terms
        .flat()
        .some(
          (read) =>
            read.name === name &&
            read.previous === previous &&
            (block === null || (read.block ?? 0) === block),
        ),
    );
    const first = reader ? this.names.indexOf(reader.out.name) : this.names.length;
    return this.isBackward && this.current <= first ? "gradients" : "values";
  }

  /** @param {{name: string, previous?: boolean}} operand @returns {[tensor: string, steps: number[]]} */
  locate({ name, previous }) {
    const own = `${this.lane.name}.${name}`;
    if (!previous) return [name === "x" ? this.lane.source : own, [this.step]];
    return this.before === timeline.startStep(this.run, this.lane) ? [`${own}0`, []] : [own, [this.before]];
  }

  /** @param {{name: string, previous?: boolean}} operand @param {Kind} kind */
  symbol(operand, kind = "values") {
    const [name, [step]] = this.locate(operand);
    return this.run.symbol(kind, name, step);
  }

  /** @returns {[equation: string, words: string]} for the current operation */
  caption() {
    const equation = this.lane.equations.find(({ out }) => out.name === this.names[this.current]);
    if (!equation) return ["", "Play it operation by operation, forward and then back."];
    const { out, terms, weight, bias, activation } = equation;
    /** @param {string} name */
    const weightSymbol = (name) => this.run.symbol("weights", `${this.lane.name}.${name}`);
    if (this.isBackward) {
      const reached = terms
        .flat()
        .filter(({ name }) => !name.startsWith("keep_"))
        .map((read) => this.symbol(read));
      const all = [
        ...new Set(reached),
        ...[weight, bias].flatMap((name) => (name ? [weightSymbol(name)] : [])),
      ];
      return [this.symbol(out, "gradients"), `goes back to ${new Intl.ListFormat("en-GB").format(all)}.`];
    }
    const products = terms.map((term) =>
      term.map((read) => read.through.replace("{}", this.symbol(read))).join(" × "),
    );
    const sum = `${weight ? `${weightSymbol(weight)} · ` : ""}${products.join(" + ")}${bias ? ` + ${weightSymbol(bias)}` : ""}`;
    const { title, meaning } = this.run.about(`${this.lane.name}.${out.name}`);
    return [
      `${this.symbol(out)} = ${activation.replace("{}", sum)}`,
      weight ? "" : `The ${title}: ${meaning}.`,
    ];
  }
}
