// The examples, and the five pictures that choose how the network is wired.

import { readoutOf, sensible } from "lens/controls/sensible.js";
import { find, findAll } from "lens/dom.js";
import { changed, setting, store } from "lens/store.js";

/** @type {Example[]} */
const examples = JSON.parse(find("#example-data").textContent ?? "");
// What a change of wiring leaves as it is.
const KEPT = [
  "cell",
  "units",
  "embed_dim",
  "layers",
  "bidirectional",
  "activation",
  "mask",
  "dropout",
  "recurrent_dropout",
  "seed",
];

export function openExample(example = examples[0]) {
  store.load(example.request, { ...example.view, example: example.id });
}

/** @returns {Record<string, undefined>} the removal of what fits only the text of the open example */
export function releasedSettings() {
  const example = examples.find(({ id }) => id === store.view.example);
  const isUntouched = (/** @type {string} */ path) =>
    setting(store.request, path) === setting(example?.request, path);
  return Object.fromEntries((example?.release ?? []).filter(isUntouched).map((path) => [path, undefined]));
}

export function mountExamples() {
  for (const example of examples) {
    const selector = example.shape ? `[data-shape="${example.shape}"]` : `[data-example="${example.id}"]`;
    find(`button${selector}`).addEventListener("click", () =>
      example.shape ? rewire(example) : openExample(example),
    );
  }
  store.on(["request", "example"], () => {
    for (const button of findAll("button[data-example]"))
      button.ariaPressed = String(button.dataset.example === store.view.example);
    for (const button of findAll("button[data-shape]"))
      button.ariaPressed = String(button.dataset.shape === shapeOf(store.request));
    find("#example-note").textContent =
      examples.find(({ id }) => id === store.view.example)?.description ?? "";
  });
}

/** @param {Json} request */
function shapeOf(request) {
  const readout = readoutOf(request);
  if (readout === "each_step") return "aligned";
  if (readout === "feedback") return "one-to-many";
  if (readout === "decoder") return "encoder-decoder";
  return request.batch?.max_len === 1 ? "one-to-one" : "many-to-one";
}

/** The model stays, and so do sentences that the user typed. @param {Example} starter */
function rewire(starter) {
  const { request, view } = store;
  const isOwnText = view.example === "" && request.texts !== undefined;
  if (isOwnText && starter.shape === shapeOf(request)) return;
  const model = Object.fromEntries(
    KEPT.filter((name) => request.model?.[name] !== undefined).map((name) => [
      `model.${name}`,
      request.model[name],
    ]),
  );
  const text = isOwnText && {
    texts: request.texts,
    targets: undefined,
    target_texts: undefined,
    "batch.tokenizer": request.batch?.tokenizer,
  };
  store.load(sensible(changed(starter.request, { ...model, ...text })), {
    folded: view.folded,
    tool: view.tool,
    example: isOwnText ? "" : starter.id,
  });
}
