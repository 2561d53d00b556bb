// The examples, and the five pictures that choose how the network is wired.

import { answersAside, rewire, shapeOf } from "lens/controls/shapes.js";
import { find, findAll } from "lens/dom.js";
import { isStored } from "lens/model/stored.js";
import { setting, store } from "lens/store.js";

/** @type {Example[]} */
export const examples = JSON.parse(find("#example-data").textContent ?? "");

/** @param {Example} example */
export function openExample(example) {
  store.load(example.request, { ...example.view, example: example.id });
}

const current = () => examples.find(({ id }) => id === store.view.example);

/** Whether a setting is still the open example's. @param {string} path */
function isUntouched(path) {
  return JSON.stringify(setting(store.request, path)) === JSON.stringify(setting(current()?.request, path));
}

/** @returns {Record<string, undefined>} the removal of what fits only the text of the open example */
export function releasedSettings() {
  return Object.fromEntries((current()?.release ?? []).filter(isUntouched).map((path) => [path, undefined]));
}

export function mountExamples() {
  for (const example of examples.filter(({ shape }) => shape))
    find(`button[data-shape="${example.shape}"]`).addEventListener("click", () => chooseShape(example));
  store.on(["request", "example"], () => {
    for (const button of findAll("button[data-shape]"))
      button.ariaPressed = String(button.dataset.shape === shapeOf(store.request));
    const example = current();
    find("#example-note").textContent =
      example && (example.describes ?? []).every(isUntouched) ? example.description : "";
  });
  store.on(["request", "aside"], showAside);
}

/** @param {Example} starter */
function chooseShape(starter) {
  const { request, view } = store;
  const isOwnText = view.example === "" && request.texts !== undefined;
  if (isOwnText && starter.shape === shapeOf(request)) return;
  // A trained model has one wiring, so a seeded one takes its place.
  const first = isStored(request) ? { model: undefined } : releasedSettings();
  rewire(starter, first, isOwnText && !(isStored(request) && request.inputs));
}

function showAside() {
  const settings = Object.keys(store.view.aside).flatMap((path) => {
    const field = findAll("[data-setting]").find(({ dataset }) => dataset.setting === path);
    return field ? [`“${find("label[for], span", field).textContent}”`] : [];
  });
  const names = [
    ...answersAside().map((kind) => `your ${kind}`),
    ...(store.view.aside.inputs ? ["your vectors"] : []),
    ...settings,
  ];
  Object.assign(find("#aside"), {
    hidden: names.length === 0,
    textContent: `Kept until the network can use them: ${names.join(", ")}.`,
  });
}
