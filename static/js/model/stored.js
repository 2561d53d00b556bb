// The trained models that the page knows of.

import { ApiError, send } from "lens/api.js";

/** @type {StoredModel[]} only the workbench is told of them */
export const storedModels = JSON.parse(document.getElementById("model-data")?.textContent ?? "[]");

/** One that was made after the page was opened, or is in no list. @param {string} id @returns {Promise<StoredModel>} */
export async function learnOfModel(id) {
  const model = await send("GET", `models/${encodeURIComponent(id)}`);
  if (model.id !== id) throw new ApiError("This link names no model that can be opened.", 404);
  return known(model);
}

/** Takes in what the server says of a model, in place of what it said before. @param {StoredModel} model */
export function known(model) {
  const at = storedModels.findIndex(({ id }) => id === model.id);
  storedModels[at < 0 ? storedModels.length : at] = model;
  return model;
}

/** @param {Json} request */
export function isStored(request) {
  return request.model?.id !== undefined;
}

/** @param {Json} request */
export function storedModel(request) {
  return storedModels.find(({ id }) => id === request.model?.id);
}

/**
 * A forecast opens on its last window, which looks past the end of the data.
 * @param {StoredModel} model @returns {[request: Json, view: {tool: string, row: number}]}
 */
export function opening(model) {
  const row = model.latest ? model.latest.inputs.length - 1 : 0;
  return [model.latest ?? model.example, { tool: openingTool(model), row }];
}

/** @param {StoredModel} model */
export function openingTool({ origin, is_language_model, has_attention }) {
  if (origin) return "diagnosis";
  if (has_attention) return "attention";
  return is_language_model ? "surprise" : "";
}

/** @param {Json} request @returns {string} */
export function tokenizerOf(request) {
  return (
    request.batch?.tokenizer ?? assumptionsOf(request).tokenizer ?? storedModel(request)?.tokenizer ?? "words"
  );
}

/** Of an imported model: its own, and over them the request's. @param {Json} request @returns {Json} */
export function assumptionsOf(request) {
  const changed = Object.entries(request.model?.assumptions ?? {}).filter(([, value]) => value != null);
  return { ...storedModel(request)?.assumptions, ...Object.fromEntries(changed) };
}

export const FRAME_MILLISECONDS = 20;

/** @param {Json} request @returns {Medium | null} */
export function mediumOf(request) {
  const [medium, { max_len, forecast, readout, output }] = [
    request.inputs && storedModel(request)?.medium,
    assumptionsOf(request),
  ];
  if (!medium || forecast === 0 || readout === "each_step" || (forecast && output === "softmax")) return null;
  return { ...medium, window: max_len || medium.window, column: forecast ? forecast - 1 : medium.column };
}
