// All the units together: how much each gate is shut and open, and what a linear probe reads.

import { html, svg } from "lens/dom.js";
import { picture } from "lens/draw/plain.js";
import { count, percent, precise } from "lens/format.js";
import { Plane } from "lens/states/plane.js";
import { verdict } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{source: CloudSource, steps: number, gates: {name: string, shut: number[], open: number[]}[]}} Population */
/** @typedef {{name: string, source: CloudSource, measure: string, score: number, control: number, baseline: number, rows: number, points: number, true: number[], read: number[]}} Probe */

const OF = { examples: "that come with the model", random: "of random words", batch: "of this batch" };

/** @param {Run} run @param {Population} population */
export function gateUse(run, { gates, steps, source }) {
  if (gates.length === 0) return [note("This cell has no gates.")];
  const figures = gates.map(({ name, shut, open }) => {
    const plane = new Plane([-0.04, 1.04, -0.04, 1.04], 140, 140);
    const points = shut.map((share, unit) => [share, open[unit]]);
    const mostly = (/** @type {number[]} */ shares) => shares.filter((share) => share > 0.5).length;
    const summary = `${mostly(shut)} mostly shut, ${mostly(open)} mostly open`;
    const drawn = picture(
      plane.width,
      plane.height,
      `${run.about(name).title}: of ${count(shut.length, "unit")}, ${summary}.`,
      plane.axes("share shut", "share open"),
      svg("path", { d: `M${plane.pixel([0, 1])}L${plane.pixel([1, 0])}`, class: "guide" }),
      plane.dots(points, () => "var(--good)"),
    );
    const targets = points.map((at, unit) => ({
      at,
      /** @returns {[string, string]} */
      tip: () => [`unit ${unit}`, `shut at ${percent(at[0])} of the steps, and open at ${percent(at[1])}`],
    }));
    plane.listen(drawn, () => [targets]);
    const caption = html("figcaption", {}, html("b", {}, run.about(name).title), html("small", {}, summary));
    return html("figure", {}, caption, drawn);
  });
  return [
    html("h3", {}, "How each gate is used"),
    html("div", { class: "gate-use" }, figures),
    note(
      `A dot is one unit's gate, over ${count(steps, "step")} ${OF[source]}. Shut is under 0.1, and open is over 0.9. ` +
        "One near the dashed line is a switch: it is seldom in between.",
    ),
  ];
}

/** @param {Run} run @param {Probe} probe */
export function probeResult(run, probe) {
  const { measure, score, control, baseline, rows, points, source } = probe;
  const written = measure === "accuracy" ? percent : (/** @type {number} */ value) => precise(value, 2);
  const scores = /** @type {const} */ ([
    ["The probe", score],
    ["With the targets shuffled", control],
    [measure === "accuracy" ? "Always the commonest" : "Always the mean", baseline],
  ]);
  const bars = scores.flatMap(([name, value]) => [
    html("dt", {}, name),
    html("dd", {}, html("i", { style: `--share: ${Math.max(0, value)}` }), html("b", {}, written(value))),
  ]);
  return html(
    "div",
    { class: "probe" },
    probe.true.length > 0 && readAgainstTruth(probe),
    html(
      "div",
      {},
      verdict(
        score > Math.max(control, baseline) + 0.05
          ? `A weighted sum of ${run.symbol("values", probe.name)} reads it with an ${measure} of ${written(score)}.`
          : `The probe of ${run.symbol("values", probe.name)} does little or no better than its controls.`,
      ),
      html("dl", {}, bars),
      note(
        `That is over ${count(points, "state")} in ${count(rows, "row")} ${OF[source]}, each read by a probe that was fitted on other rows. ` +
          "It shows what can be read from the state, and not that the network uses it.",
      ),
    ),
  );
}

/** @param {Probe} probe */
function readAgainstTruth({ true: truth, read }) {
  const [low, high] = [Math.min(...truth, ...read), Math.max(...truth, ...read)];
  const [from, to] = [low - 0.05 * (high - low), high + 0.05 * (high - low)];
  const plane = new Plane([from, to, from, to], 170, 170);
  return picture(
    plane.width,
    plane.height,
    "What the probe read, against the target. On the dashed line they are equal.",
    plane.axes("the target", "what it reads"),
    svg("path", { d: `M${plane.pixel([from, from])}L${plane.pixel([to, to])}`, class: "guide" }),
    plane.dots(
      truth.map((each, at) => [each, read[at]]),
      () => "var(--forward)",
    ),
  );
}

/** @param {string} up @param {string} down tokens, with spaces between them */
export function countOf(up, down) {
  const each = (/** @type {string} */ text, /** @type {number} */ amount) =>
    (text.match(/\S+/g) ?? []).map((token) => [token, amount]);
  return Object.fromEntries([...each(up, 1), ...each(down, -1)]);
}

/** @param {string} text a line for each row: one value, or one for each step with commas between them */
export function ownTargets(text) {
  const value = (/** @type {string} */ part) =>
    part === "" ? null : Number.isFinite(Number(part)) ? Number(part) : part;
  return text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(",").map((part) => value(part.trim())))
    .map((values) => (values.length === 1 ? values[0] : values));
}
