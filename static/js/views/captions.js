// What each panel says under its title. A sentence is written only if it is true of this run and this row.

import { range } from "lens/dom.js";
import { sentences } from "lens/format.js";
import { isStored } from "lens/model/stored.js";

/** @import { Run } from "lens/model/run.js" */

const MEDIA = {
  series: "A window slides along the line. Each of its places is one row.",
  sensors: "Each moment is a vector, with a number for each channel.",
  images: "Each row of pixels is one step.",
  audio: "Each 20 ms becomes a vector: how loud each band of pitch is.",
  video: "Each frame is shrunk, and its pixels are laid out as one vector.",
};

/** @param {Run} run */
export function batchCaption(run) {
  if (run.medium) return MEDIA[run.medium.kind];
  if (run.isCaptured) return "These are the vectors that your model gave to this layer.";
  const { tokens, mask } = run.reply;
  const fedBack = run.drawing.free && run.outputSide === "encoder" && "After the start come its own outputs.";
  if (!run.has("weights", "embedding")) {
    const given = tokens
      ? `Each ${run.stepNoun} comes with a vector of its own, so nothing is looked up.`
      : "Each step is a vector of numbers already.";
    return sentences(given, fedBack);
  }
  const start = run.request.ids ? "The ids are" : `Each ${run.stepNoun} becomes an id. The ids are`;
  const padded = mask.flat().includes(false) ? " padded to one length and" : "";
  return sentences(`${start}${padded} looked up as vectors.`, fedBack);
}

/** @param {Run} run @param {number} row */
export function networkCaption(run, row) {
  const { readout, free, layers, attention } = run.drawing;
  if (run.isCaptured) return "This is one layer of your model. Y is what it handed on.";
  const next = free ? "what it has just said" : `the right ${run.stepNoun}, whatever it has just said`;
  if (readout === "decoder" && attention !== "none")
    return `The decoder reads ${next}, and looks back at the encoder's states. The thick lines show where.`;
  if (attention !== "none")
    return "Each state gets a score. The answer is read from their blend, weighted by α.";
  if (readout === "decoder")
    return `The encoder hands its final state to the decoder, which then reads ${next}.`;
  if (readout === "feedback") return `After the start, the network reads ${next}.`;
  if (!run.drawing.is_plain) {
    const has = (/** @type {string} */ kind) => layers.some(({ reads }) => reads === kind);
    if (has("attended")) return "Each row is a layer. The slanted lines show where one step attends.";
    if (has("window")) return "Each row is a layer. A window stands over the steps that it reads.";
    return "Each row is a layer of the imported model.";
  }
  if (run.lanes.some((lane) => lane.name !== lane.layer)) {
    const apart = run.lanes.length > 2 ? "Within a layer, neither" : "Neither";
    return `Each direction has its own weights. ${apart} sees the other; their states are joined above.`;
  }
  if (run.lanes.length > 1) return "Each layer has its own weights, and reads the states of the layer below.";
  if (run.steps("encoder") === 1) return oneStep(run, row);
  if (layers.some(({ reads }) => reads === "first_step")) return "Only the first state gives the answer.";
  if (run.outputsEachStep)
    return `One cell, with one set of weights, reads the ${run.stepNoun}s one after another.`;
  const isPooled = layers.some(({ reads }) => reads === "all" || reads === "shared");
  const answer = isPooled ? "all the states together give one answer" : "only the last state gives an answer";
  const loss = run.isScored && run.isCounted([row]) ? ", so there is one loss" : "";
  return `The ${run.stepNoun}s are read in turn, but ${answer}${loss}.`;
}

/** @param {Run} run @param {number} row */
function oneStep(run, row) {
  const [{ name, cell, classic }] = run.lanes;
  if (!classic) return "There is only one step, so the cell is used once.";
  if (run.tensor("values", `${name}.h0`).spread(row).count > 0)
    return "There is only one step, but H₀ is not 0, so Wh has something to multiply.";
  return `One step from H₀ = 0 leaves Wh nothing to do${cell === "rnn" ? ": this is a Dense layer" : ""}.`;
}

/** @param {Run} run @param {Lane} lane @param {number[]} rows those drawn @param {string} part one of its values */
export function stateCaption(run, lane, rows, part) {
  const name = `${lane.name}.${part}`;
  const isMemory = lane.states.includes(part);
  const what = lane.carried.includes(part)
    ? "the memory after one more"
    : `the ${run.about(name).title} at one`;
  const order = lane.backward ? ", read from right to left" : "";
  if (run.before) return `Each column is how the edits changed ${what} ${run.stepNoun}${order}.`;

  const steps = range(0, run.steps(lane.side));
  const isPadded = rows.some((row) => steps.some((step) => !run.isReal(lane.side, row, step)));
  const isHeld = rows.some((row) => run.isHeld(name, row));
  return sentences(
    `Each column is ${what} ${run.stepNoun}${order}.`,
    isHeld && "An edit holds some of it fixed.",
    isPadded && !lane.masked && "There is no mask, so the padding is read too.",
    isPadded && lane.masked && isMemory && !isHeld && "Masked padding hands it on unchanged.",
    lane.carried.includes(part) && run.restarts(lane.side) && "At each cut it starts again from 0.",
  );
}

/** @param {Run} run */
export function outputCaption(run) {
  const { request } = run;
  const outputs = run.tensor("values", "y").shape.at(-1) ?? 0;
  const isRandom = !isStored(request) && !request.weights && !request.edits?.length;
  return sentences(
    run.isScored
      ? "The further a guess is from its target, the larger the loss."
      : "There is no target, so no guess is right or wrong.",
    isRandom && `The weights are random${run.isScored ? ", so a good guess is luck" : ""}.`,
    run.before && "Each bar is as it is after the edits, and its number is the change.",
    run.drawing.output !== "softmax" && outputs > 3 && `The first 3 of ${outputs} outputs are shown.`,
  );
}

/** @param {Run} run @param {Lane} lane @param {number} row */
export function gradientCaption(run, lane, row) {
  const norms = run.drawing.gradient_norms[`${lane.name}.h`][row - run.drawing.rows[0]];
  const subject = `How much ${run.objectiveName} would change with each state.`;
  if (run.before) return `${subject} The heatmap shows how the edits changed that.`;
  if (norms.every((/** @type {number | null} */ norm) => norm === 0))
    return `${subject} Here it is 0 at every step.`;
  if (lane.carried.length === 0)
    return `${subject} No step reads the one before, so none passes a gradient back to it.`;
  const way = lane.backward
    ? "This direction reads backward, so it flows from left to right"
    : "It flows from right to left";
  const isCut = run.cutsOn(lane.side).length > 0;
  const leftOut = run.drawing.stateful ? ", which leaves out whatever the state does beyond" : "";
  return sentences(
    subject,
    isCut ? `${way}, and stops at each cut${leftOut}.` : `${way}.`,
    run.drawing.free && "What was fed back counts as given.",
  );
}

/** @param {Run} run */
export function weightsCaption(run) {
  if (run.before) return "and how the edits changed both";
  return `${run.request.loss?.reduction === "mean" ? "averaged" : "summed"} over the whole batch`;
}
