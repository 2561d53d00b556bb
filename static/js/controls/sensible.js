// Which settings make sense together. One that does not is neither offered nor sent: it is set aside in
// the view, and comes back when it applies again.

import { toast } from "lens/controls/frame.js";
import { shippedCellOf } from "lens/model/cells.js";
import { revise } from "lens/model/following.js";
import { assumptionsOf, isStored, storedModel } from "lens/model/stored.js";
import { changed, setting, store } from "lens/store.js";

/** @param {Json} request */
export function readoutOf(request) {
  const { readout } = assumptionsOf(request);
  if (readout) return readout === "each_step" ? readout : "final";
  return storedModel(request)?.readout ?? request.model?.readout ?? "each_step";
}

/** @param {Json} request */
export function generates(request) {
  return ["feedback", "decoder"].includes(readoutOf(request));
}

/** @param {Json} request */
function runsFree(request) {
  const isForced =
    request.teacher_forcing ??
    (readoutOf(request) === "decoder" && Boolean(request.target_texts ?? request.decoder_ids));
  return generates(request) && !isForced;
}

/** @param {Json} request */
const feedsBack = (request) => readoutOf(request) === "feedback";

/** In place of its words. Those given for each step of a longer batch do not fit one to one. @param {Json} request */
function canReadVectors(request) {
  const isTooLong = request.batch?.max_len === 1 && request.inputs?.[0]?.length > 1;
  return isStored(request) || !(feedsBack(request) || isTooLong);
}

/** @type {Record<string, (request: Json) => unknown>} in order: a later rule may rest on an earlier one */
const APPLIES = {
  inputs: (request) => !request.texts || canReadVectors(request),
  "model.output": (request) => !generates(request) || (feedsBack(request) && request.inputs),
  "model.embed_dim": (request) => !request.inputs || readoutOf(request) === "decoder",
  "model.pad_embedding": (request) => !request.inputs,
  "model.activation": (request) => shippedCellOf(request)?.classic,
  "model.bidirectional": (request) => !feedsBack(request),
  "model.attention": (request) => ["final", "last_step", "decoder"].includes(readoutOf(request)),
  "model.outputs": (request) => !feedsBack(request),
  "batch.padding": (request) => !feedsBack(request),
  "loss.steps": (request) => !["final", "last_step"].includes(readoutOf(request)),
  target_texts: generates,
  teacher_forcing: (request) => generates(request) && (request.target_texts ?? request.decoder_ids),
  temperature: (request) => runsFree(request) && !(feedsBack(request) && request.inputs),
  max_steps: runsFree,
  stateful: (request) => request.loss?.chunk || request.loss?.cuts?.length,
  training: (request) => request.model?.dropout || request.model?.recurrent_dropout,
};

// Vectors that were typed for each position of the padded batch fix that batch's layout.
const FIXED_BY_VECTORS = ["batch.max_len", "batch.padding", "batch.truncating", "batch.tokenizer"];
// After these, a weight or a state given for the old model no longer fits.
const RESHAPING = [
  "cell",
  "equations",
  "units",
  "embed_dim",
  "layers",
  "bidirectional",
  "attention",
  "outputs",
  "vocab_size",
  "readout",
].map((name) => `model.${name}`);

/** @param {Json} request @param {string} path */
export function isOffered(request, path) {
  if (storedModel(request)?.captured) return false;
  if (storedModel(request)?.origin && path.startsWith("batch.")) return false;
  if (isStored(request) && /^model\.|tokenizer/.test(path))
    return path === "model.seed" && request.temperature > 0;
  if (path === "model.readout")
    return (
      ["final", "last_step"].includes(readoutOf(request)) && (request.model?.attention ?? "none") === "none"
    );
  if (
    path === "batch.tokenizer" &&
    !request.texts?.some((/** @type {Json} */ text) => typeof text === "string")
  )
    return false;
  if (request.inputs && request.texts && FIXED_BY_VECTORS.includes(path)) return false;
  return !(path in APPLIES) || Boolean(APPLIES[path](request));
}

/** @param {Json} request @returns {Json} without the settings that do not apply to it */
export function sensible(request) {
  return Object.entries(APPLIES).reduce(
    (kept, [path, applies]) => (applies(kept) ? kept : changed(kept, { [path]: undefined })),
    request,
  );
}

/**
 * Changes settings as a control does. Edits follow, and whatever cannot be kept is named.
 * @param {Record<string, Json>} changes @param {Partial<View>} [view]
 */
export function adjust(changes, view = {}) {
  const { request } = store;
  const aside = { ...(view.aside ?? store.view.aside) };
  const waiting = Object.keys(APPLIES).filter((path) => path in aside);
  const restored = Object.fromEntries(waiting.map((path) => [path, aside[path]]));
  const wanted = changed(request, { ...restored, ...unfitting(request, changes), ...changes });
  const next = sensible(wanted);
  for (const path of Object.keys(APPLIES))
    aside[path] = setting(next, path) === undefined ? setting(wanted, path) : undefined;
  const kept = Object.entries(aside).filter(([, value]) => value !== undefined);
  const isOwn = store.view.example === "" && !isStored(request);
  const lost = givenNumbers(request).filter((name) => isOwn && !givenNumbers(wanted).includes(name));
  revise(next, { ...store.view, ...view, aside: Object.fromEntries(kept) });
  if (lost.length)
    toast(
      `The ${lost.join(" and ")} no longer fit, and were taken off. The browser's Back brings them back.`,
    );
}

/** @param {Json} request @param {Record<string, Json>} changes @returns {Record<string, Json>} the removal of arrays that were shaped for the old model */
function unfitting(request, changes) {
  // The two ways to read out a whole sentence have the same weights.
  const size = (/** @type {Json} */ value) => (value === "last_step" ? "final" : value);
  const differs = (/** @type {string} */ path) => size(changes[path]) !== size(setting(request, path));
  if (!RESHAPING.some((path) => path in changes && differs(path))) return {};
  const fill = request.initial_state?.["rnn0.h"];
  return { weights: undefined, initial_state: typeof fill === "number" ? { "rnn0.h": fill } : undefined };
}

/** What a request gives as numbers, which no control can bring back. @param {Json} request */
function givenNumbers(request) {
  const given = {
    "given weights": request.weights,
    "given first states": Object.values(request.initial_state ?? {}).some(Array.isArray),
    vectors: request.inputs,
    ids: request.ids ?? request.decoder_ids,
    "numeric targets": request.targets?.flat(2).some((/** @type {Json} */ each) => typeof each === "number"),
  };
  return Object.entries(given).flatMap(([name, isGiven]) => (isGiven ? [name] : []));
}
