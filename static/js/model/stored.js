// The trained models that the page knows of.

/** @type {StoredModel[]} only the workbench is told of them */
export const storedModels = JSON.parse(document.getElementById("model-data")?.textContent ?? "[]");

/** @param {Json} request */
export function isStored(request) {
  return request.model?.id !== undefined;
}

/** @param {Json} request */
export function storedModel(request) {
  return storedModels.find(({ id }) => id === request.model?.id);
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
  return (request.inputs && storedModel(request)?.medium) || null;
}
