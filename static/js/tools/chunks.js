// One sentence read in one pass, in stateful chunks, and in chunks that start afresh.

import { adjust } from "lens/controls/sensible.js";
import { clamp, html, svg } from "lens/dom.js";
import { legend } from "lens/draw/colour.js";
import { gutterLabel, overSteps, pictureOnAxis, plainGrid, scaleFor, stepBars } from "lens/draw/plain.js";
import { precise } from "lens/format.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{name: string, states: number[][], distances: number[], gradient_norms: number[]}} Variant */

/** @type {Record<string, string>} */
const TITLES = { one_pass: "One pass", stateful: "Stateful", stateless: "Stateless" };
const BARS = 42;

/** @type {Tool} */
export const chunks = {
  id: "chunks",
  question: "What crosses from chunk to chunk?",
  notice:
    "Stateful chunks give the very states of one pass. The last loss's gradient stops at the cut either way.",
  applies: (run) => run.steps(run.outputSide) > 1,
  open(slot) {
    const usual =
      store.request.loss?.chunk ?? clamp(Math.ceil((store.run?.steps(store.run.outputSide) ?? 2) / 3), 2, 10);
    const length = slot.slider(
      "length",
      "Steps in a chunk",
      [1, 2, 3, 4, 5, 6, 8, 10, 16, 25, 50, 100],
      usual,
    );
    const use = () => adjust({ "loss.chunk": length(), "loss.cuts": undefined });
    slot.controls.append(html("button", { onclick: use }, "Cut the run like this"));
    slot.ask(
      "chunks",
      () => ({ row: store.row, length: length() }),
      (answer, run) => [
        draw(run, answer),
        note(
          legend(scaleFor(answer.variants.map((/** @type {Variant} */ each) => each.states))),
          " H. ",
          html("b", { class: "backward" }, "▮"),
          " The length of the gradient that the last loss sends to each H.",
        ),
      ],
    );
  },
};

/** @param {Run} run @param {{lane: string, cuts: number[], variants: Variant[]}} answer */
function draw(run, { lane, cuts, variants }) {
  const { side } = run.laneOrTop(lane);
  const steps = timeline.visibleSteps(run, side);
  const units = variants[0].states[0].length;
  const height = clamp(units * 13, 30, 56);
  const pitch = height + BARS + 10;
  const scale = scaleFor(variants.map(({ states }) => states));
  const { limit } = scaleFor(variants.map((each) => each.gradient_norms));
  const gaps = variants.map(({ distances }) => Math.max(...distances));
  const verdicts = gaps.map((gap, at) =>
    at === 0 ? "all in one" : gap === 0 ? "the same states" : `states off by up to ${precise(gap, 2)}`,
  );

  const rows = variants.map(({ states, gradient_norms }, at) => {
    const y = 4 + at * pitch;
    return svg(
      "g",
      {},
      plainGrid({
        rows: [0, units],
        columns: steps,
        at: (unit, step) => states[step][unit],
        bounds: overSteps(side, steps, y, height),
        scale,
        describe: (unit, step) => [
          `H[${unit}] = ${precise(states[step][unit])}`,
          `after “${run.word(side, store.row, step)}”`,
        ],
      }),
      stepBars(side, steps, gradient_norms, { floor: y + height + BARS, tallest: BARS - 18, limit }),
      at > 0 &&
        svg("path", {
          d: cuts
            .map((cut) => `M${timeline.left(timeline.column(side, cut))} ${y - 3}v${pitch - 4}`)
            .join(""),
          class: "cut",
        }),
    );
  });
  return pictureOnAxis(
    variants.length * pitch,
    variants.map(({ name }, at) => `${TITLES[name]}: ${verdicts[at]}.`).join(" "),
    variants.map(({ name }, at) => gutterLabel(18 + at * pitch, TITLES[name], verdicts[at])),
    rows,
  );
}
