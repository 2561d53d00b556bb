// The line under the outputs: what the network says, what is and is not scored, and how the losses add up.

import { html } from "lens/dom.js";
import { count, precise, quantity } from "lens/format.js";
import { lineOf } from "lens/media/material.js";
import { timesFrom } from "lens/media/times.js";
import { pick } from "lens/model/run.js";
import { storedModel } from "lens/model/stored.js";
import { numberLink } from "lens/views/links.js";

/** @import { Child } from "lens/dom.js" */
/** @import { Run } from "lens/model/run.js" */

const [MOST_LETTERS, MOST_TERMS] = [200, 8];

/** @param {Run} run @param {number} row */
export function outcome(run, row) {
  const parts = [answer(run, row), ...scoring(run, row), ...losses(run, row)];
  return parts.filter(Boolean).map((part) => html("span", {}, part));
}

/** @param {Run} run @param {number} row @returns {Child | Child[]} */
function answer(run, row) {
  if (hasOverflowed(run, row))
    return "The outputs have overflowed or are undefined, so there is no answer to read.";
  const said = run.reply.predictions[row];
  if (run.medium?.kind === "series") {
    const scaled = run.isScored ? "Y and its target are scaled." : "Y is scaled.";
    const words =
      run.medium.scaling === "none" ? "It forecasts " : `${scaled} In the series' own units it says `;
    return [words, ...forecasts(run, row, said), "."];
  }
  if (typeof said !== "string") return null;
  const shown = said.length > MOST_LETTERS ? `${said.slice(0, MOST_LETTERS)}…` : said;
  const quoted = html("b", {}, html("bdi", {}, said ? `“${shown}”` : "nothing"));
  return [howItSpeaks(run), quoted, !said && run.outputsEachStep && ": it begins with <end>", "."];
}

/** @param {Run} run @param {number} row @param {number[]} said @returns {Child[]} */
function forecasts(run, row, said) {
  const found = !run.medium?.gives_row && lineOf(run);
  const times = found ? timesFrom(found.line.times, found.ends[row], said.length) : [];
  return said.flatMap((value, at) => [
    at > 0 && ", ",
    html("b", {}, quantity(value, 6)),
    at in times && html("bdi", { class: "when" }, ` for ${times[at]}`),
  ]);
}

/** @param {Run} run */
function howItSpeaks({ outputsEachStep, drawing, request, stepNoun }) {
  if (outputsEachStep && !drawing.free) return `Given the right ${stepNoun} at each step, it says `;
  return request.temperature > 0 ? `Drawing at temperature ${request.temperature}, it says ` : "It says ";
}

/** @param {Run} run @param {number} row */
function hasOverflowed(run, row) {
  const steps = run.outputsEachStep ? run.realSteps(run.outputSide, row) : [0];
  const local = row - run.drawing.rows[0];
  return steps.some((step) => pick(run.drawing.guesses.values, run.outputAt(local, step)).includes(null));
}

/** What the loss leaves out, or takes on trust. @param {Run} run @param {number} row */
function scoring(run, row) {
  const { cut_off, readout, unreached, chosen } = run.drawing;
  const taken = run.realSteps(run.outputSide, row).length;
  const isStream = storedModel(run.request)?.is_stream;
  const isStopped =
    chosen &&
    !isStream &&
    run.drawing.output === "softmax" &&
    run.outputName(chosen[row][taken - 1]) !== "<end>";
  const predictsNext = readout === "each_step" && run.isScored && !run.request.targets;
  const missed = unreached[row];
  return [
    isStopped && `It was stopped after ${count(taken, "step")}, before it said <end>.`,
    missed > 0 &&
      `The run ended early, so ${count(missed, "later target")} ${missed === 1 ? "goes" : "go"} unscored.`,
    isStream && predictsNext && `Nothing follows the last ${run.stepNoun}, so its guess is not scored.`,
    predictsNext &&
      !isStream &&
      cut_off[row].count > 0 &&
      cut_off[row].at_end &&
      "max_len ends this sentence early, so its last target is <end>.",
    run.request.loss?.steps && "Only the chosen steps are scored.",
    !run.isScored && `Without a target, ${run.objectiveName} stands in for the loss.`,
  ];
}

/** How this row's losses add up, and the batch's total. @param {Run} run @param {number} row @returns {(Child[] | false)[]} */
function losses(run, row) {
  /** @type {Address[]} */
  const parts = (run.outputsEachStep ? run.realSteps(run.outputSide, row) : [])
    .filter((step) => run.isCounted([row, step]))
    .map((step) => ({ kind: "values", name: "step_losses", index: [row, step] }));
  const shown = parts.length > MOST_TERMS ? [parts[0], parts[1], null, parts[parts.length - 1]] : parts;
  const sum = shown.flatMap((part, at) => [at ? " + " : "", part ? numberLink(part, run.label(part)) : "…"]);
  const subtotal = parts.reduce((total, part) => total + (run.value(part) ?? 0), 0);

  /** @type {Address} */
  const loss = { kind: "values", name: "loss", index: [] };
  const total = numberLink(loss, `L = ${precise(run.value(loss))}`);
  const isMean = run.request.loss?.reduction === "mean";
  if (run.rows === 1 && !isMean) return [parts.length > 1 ? [total, " = ", ...sum] : [total]];
  return [
    parts.length > 0 && [`This ${run.noun}: `, ...sum, ` = ${precise(subtotal)}`],
    [isMean ? "Mean over the batch: " : "Whole batch: ", total],
  ];
}
