// The length of a gradient against the distance that it has come back, for the classic cells and the run's own.

import { html } from "lens/dom.js";
import { plot } from "lens/draw/plotly.js";
import { count, precise } from "lens/format.js";
import { cellCalled, colourOfCell } from "lens/model/cells.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { remarks } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{cell: string, title: string, state: string, lengths: (number | null)[], clipped_by: number}} Curve */

/** @type {Record<string, string>} by the name of the condition */
const WITHOUT_EFFECT = {
  weight_scale: "has no recurrent matrix to scale",
  gate_bias: "has no sigmoid gate on its old state whose bias could be set",
  activation: "keeps the functions that its equations name",
};

/** @type {Tool} */
export const vanishing = {
  id: "vanishing",
  question: "How far back does the gradient reach?",
  notice:
    "New, untrained cells stand in for the model. A gradient of length 1 enters the last H, and goes back.",
  open(slot) {
    const steps = slot.slider("steps", "Steps", [10, 20, 30, 50, 100, 200, 500], 50);
    const scale = slot.slider(
      "scale",
      "Scale of Wh",
      [0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5, 8],
      1,
      (value) => `×${value}`,
    );
    const bias = slot.slider("bias", "Forget and update bias", [-2, -1, 0, 1, 2, 3, 5, 8], 3);
    const clip = slot.slider("clip", "Clip", [0, 0.1, 1, 5, 100], 0, (value) =>
      value ? `at ${value}` : "off",
    );
    const activation = slot.choice("activation", "Activation", { tanh: "tanh", relu: "ReLU" });
    const figure = html("div", {
      class: "chart",
      role: "img",
      "aria-label": "Length of the gradient against steps back, on a log axis. The last values follow.",
    });
    slot.signal.addEventListener("abort", () => "Plotly" in window && Plotly.purge(figure));

    const conditions = () => ({
      steps: steps(),
      weight_scale: scale(),
      gate_bias: bias(),
      activation: activation(),
      clip: clip() || null,
    });
    slot.ask(
      "vanishing",
      () => ({ row: store.row, conditions: conditions() }),
      (/** @type {{curves: Curve[], without_effect: string[]}} */ { curves, without_effect }, run) => {
        const style = getComputedStyle(document.body);
        const axis = { gridcolor: style.getPropertyValue("--line"), zeroline: false };
        const lines = curves.map((curve) => ({
          y: curve.lengths,
          mode: "lines",
          line: {
            color: style.getPropertyValue(colourOfCell(curve.cell) ?? "--ink"),
            width: cellCalled(curve.cell)?.classic ? 2.2 : 3,
            dash: isFirstOfItsCell(curve, curves) ? "solid" : "dot",
          },
        }));
        plot(figure, lines, {
          width: timeline.width - 16,
          height: 270,
          margin: { l: 64, r: 12, t: 8, b: 38 },
          xaxis: { ...axis, title: { text: "steps back" } },
          yaxis: {
            ...axis,
            type: "log",
            exponentformat: "power",
            title: { text: "length of the gradient", standoff: 12 },
            automargin: true,
          },
        });
        const unaffected = without_effect
          .filter((name) => name !== "activation" || activation() !== "tanh")
          .map((name) => WITHOUT_EFFECT[name]);
        return [
          figure,
          html(
            "p",
            { class: "note ends" },
            `After ${count(curves[0].lengths.length - 1, "step")}:`,
            curves.map((curve) => ending(curve, curves)),
          ),
          note(whatIsRead(run, curves[0].lengths.length)),
          note(
            `A gate keeps the gradient only as far as it is open. Its bias is ${precise(bias())} here; Keras starts the forget bias at 1 and the update bias at 0.`,
          ),
          ...remarks(
            unaffected.length > 0 && `The cell of this run ${unaffected.join(", and ")}.`,
            /\bstarts at\b/.test(run.lanes[0].text) &&
              "The slider sets a keeping gate's bias, whatever the cell says that it starts at.",
            clip() > 0 && clipping(curves),
            curves.some(({ lengths }) => !lengths.every(Boolean)) &&
              "A log axis cannot show 0 or an overflow, so a curve is not drawn there.",
          ),
        ];
      },
    );
  },
};

/** @param {Run} run @param {number} steps */
function whatIsRead(run, steps) {
  const length = run.realSteps("encoder", store.row).length;
  const whole = `this ${run.noun}'s ${count(length, run.stepNoun)}`;
  const cells = `Each has ${count(run.lanes[0].units, "unit")}, and reads`;
  if (steps < length) return `${cells} only the first ${steps} of ${whole}.`;
  return `${cells} ${whole}${steps > length ? `, repeated to fill ${steps} steps` : ""}.`;
}

/** @param {Curve[]} curves */
function clipping(curves) {
  if (curves.some(({ lengths, clipped_by }) => clipped_by === 0 || lengths.includes(null)))
    return "Clipping cannot save a gradient that has already overflowed.";
  return curves.some(({ clipped_by }) => clipped_by < 1)
    ? "Clipping shortens the whole gradient by one factor. It lowers a curve, and does not change its slope."
    : "No cell's weight gradient is that long, so nothing is clipped.";
}

/** @param {Curve} curve @param {Curve[]} all */
function isFirstOfItsCell(curve, all) {
  return curve === all.find(({ cell }) => cell === curve.cell);
}

/** @param {Curve} curve @param {Curve[]} all */
function ending(curve, all) {
  const { cell, title, state, lengths, clipped_by } = curve;
  const last = lengths.at(-1);
  const symbol = cellCalled(cell)?.classic || state === "h" ? state.toUpperCase() : state;
  const isNamed = state !== "h" || all.filter((each) => each.cell === cell).length > 1;
  const name = `${isFirstOfItsCell(curve, all) ? "━" : "┅"} ${title}${isNamed ? ` ${symbol}` : ""} `;
  return html(
    "span",
    {},
    html("b", { style: `color: var(${colourOfCell(cell) ?? "--ink"})` }, name),
    last === null || clipped_by === 0 ? "overflowed" : precise(last, 2),
    clipped_by > 0 && clipped_by < 1 && ` (clipped ×${precise(clipped_by, 2)})`,
  );
}
