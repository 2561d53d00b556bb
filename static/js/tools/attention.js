// The alignment: for each output, how much it takes from each step of the input.

import { clamp, html, range, svg } from "lens/dom.js";
import { legend } from "lens/draw/colour.js";
import { Grid } from "lens/draw/grid.js";
import { Surface } from "lens/draw/surface.js";
import { briefest, fit, percent } from "lens/format.js";
import { pick } from "lens/model/run.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { verdict } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */

const [LEFT, SMALLEST, LARGEST, TALLEST] = [96, 11, 46, 340];
const WHOLE = { signed: false, limit: 1 };

/** @param {Run} run @returns {[name: string, title: string][]} */
function alignments({ drawing }) {
  const found = drawing.layers.filter(({ reads, output }) => reads === "scores" || output === "attention");
  return found.map(({ output, title }) => [output, output === "attention" ? title : `${output}, ${title}`]);
}

/** @type {Tool} */
export const attention = {
  id: "attention",
  question: "Where does it look?",
  notice: "Each row shares its attention among the steps of the input, and so adds up to 1.",
  applies: (run) => alignments(run).length > 0,
  open(slot) {
    const name = slot.list("head", "Of", alignments);
    const surface = new Surface(html("div"), slot.signal);
    const holder = html("div", { class: "scrolls alignment" }, surface.element);
    surface.element.addEventListener("click", ({ target }) => {
      const moment = target instanceof SVGElement && target.dataset.moment;
      if (moment) store.look({ cursor: Number(moment) });
    });
    const draw = (/** @type {Run} */ run) => {
      if (!name()) return;
      const alignment = new Alignment(run, name());
      surface.show(alignment.picture(slot.body.clientWidth));
      const scale = run.before ? null : legend(WHOLE);
      const hint = alignment.isPool ? "" : "Click a row's name to move the cursor there.";
      const rest = [note(scale, hint), verdict(alignment.sentence())];
      // The picture stays in the page, or the keyboard would leave it.
      if (!holder.isConnected) slot.show([holder]);
      while (holder.nextSibling) holder.nextSibling.remove();
      holder.after(...rest);
    };
    keepDrawn(slot.body, ["row", "cursor", "options", "axis"], draw, slot.signal);
  },
};

class Alignment {
  /** @param {Run} run @param {string} name */
  constructor(run, name) {
    const { side, attended } = run.about(name);
    this.run = run;
    this.name = name;
    /** A pool has one row, for the one answer. */
    this.isPool = !attended;
    this.side = side;
    this.source = attended ?? side;
    this.columns = spanOf(run.realSteps(this.source, store.row));
    /** @type {Span} */
    this.rows = this.isPool ? [0, 1] : spanOf(run.realSteps(side, store.row));
    const moment = run.moments.at(store.view.cursor);
    /** The row at the cursor, if it is at one. */
    this.now = !this.isPool && moment?.side === side && moment.step < this.rows[1] ? moment.step : null;
  }

  /** What a row's step says, or else what it reads. @param {number} step */
  label(step) {
    const { run } = this;
    if (this.isPool) return "the answer";
    if (!this.#says) return run.word(this.side, store.row, step);
    const position = [store.row, step];
    return run.outputName(run.drawing.free ? pick(run.drawing.chosen, position) : run.topGuess(position));
  }

  /** @param {number} room */
  picture(room) {
    const { run, name, rows, columns, isPool } = this;
    const words = range(...columns).map((step) => run.word(this.source, store.row, step));
    const width = clamp(Math.floor((room - LEFT - 60) / words.length), SMALLEST, isPool ? 90 : LARGEST);
    const height = clamp(Math.floor(TALLEST / (rows[1] - rows[0])), SMALLEST, 30);
    const isLevel = words.every((word) => fit(word, width + 2, 11) === word);
    const top = isLevel ? 36 : 76;
    const bounds = { x: LEFT, y: top, width: width * words.length, height: height * (rows[1] - rows[0]) };
    const sweeps = isPool
      ? { across: { axis: 1, span: columns } }
      : { down: { axis: 1, span: rows }, across: { axis: 2, span: columns } };
    const grid = new Grid("values", name, [store.row, 0, 0], bounds, sweeps);
    grid.written = briefest;

    const above = words.map((word, at) => {
      const [x, y] = [LEFT + (at + 0.5) * width, top - 6];
      const placing = isLevel
        ? { class: "middle small" }
        : { class: "small", transform: `rotate(-50 ${x} ${y})` };
      return svg("text", { x, y, ...placing }, fit(word, 72, 11));
    });
    const lane = run.lanes.findLast(({ side }) => side === this.side);
    const beside = range(...rows).map((step) =>
      svg(
        "text",
        {
          x: LEFT - 6,
          y: top + (step - rows[0] + 0.5) * height + 4,
          class: `end small${step === this.now ? " strong forward" : ""}${isPool ? "" : " pickable"}`,
          "data-moment": lane && !isPool && String(run.moments.of(lane, step)),
        },
        fit(this.label(step), LEFT - 14, 11),
      ),
    );
    const frame = this.now !== null && { ...bounds, y: top + (this.now - rows[0]) * height, height };
    return {
      width: LEFT + bounds.width + (isLevel ? 14 : 52),
      height: top + bounds.height + 4,
      description: `The attention, with a column for each step of the input. ${this.sentence()}`,
      elements: [
        svg("text", { x: LEFT, y: 11, class: "tiny" }, "looks at →"),
        !isPool &&
          svg("text", { x: LEFT - 6, y: top - 6, class: "tiny end" }, this.#says ? "to say ↓" : "from ↓"),
        grid.draw(run, run.before ? {} : { scale: WHOLE }),
        ...above,
        ...beside,
        frame && svg("rect", { ...frame, class: "attending-row" }),
      ],
      regions: [grid],
    };
  }

  get #says() {
    return (
      this.side === this.run.outputSide && this.run.outputsEachStep && this.run.drawing.output === "softmax"
    );
  }

  /** Of the row at the cursor, or of the first. */
  sentence() {
    const { run } = this;
    const step = this.now ?? this.rows[0];
    const shares = run.tensor("values", this.name);
    /** @param {number} other */
    const share = (other) => shares.at(this.isPool ? [store.row, other, 0] : [store.row, step, other]) ?? 0;
    const most = range(...this.columns).reduce((best, other) => (share(other) > share(best) ? other : best));
    const subject = this.isPool ? "The answer" : `${this.#says ? "To say" : "At"} “${this.label(step)}”, it`;
    const word = run.word(this.source, store.row, most);
    return `${subject} takes most from the state at “${word}”, step ${most - this.columns[0] + 1}: ${percent(share(most))}.`;
  }
}

/** @param {number[]} steps @returns {Span} */
function spanOf(steps) {
  return [steps[0] ?? 0, (steps.at(-1) ?? 0) + 1];
}
