// The settings of a run. Each follows the data set's own default until it is touched.

import { find, findAll } from "lens/dom.js";
import {
  canAttend,
  cellsToTrain,
  chosenCell,
  isCellSetting,
  isRace,
  mountCells,
  racesAttention,
  showCells,
} from "lens/train/cells.js";
import { writeLink } from "lens/train/link.js";
import { state } from "lens/train/state.js";

const touched = state.settings;
const fields = () => findAll("#recipe [data-setting]:not(#cell-switch)");

/** @param {string} path @returns {HTMLInputElement[]} */
function inputsOf(path) {
  return findAll(`#recipe [data-setting="${CSS.escape(path)}"] input`);
}

/** @param {Record<string, string>} settings as a link has them */
export function openSettings(settings) {
  touched.clear();
  for (const [path, text] of Object.entries(settings)) {
    const inputs = inputsOf(path);
    const type = inputs[0]?.type;
    if (isCellSetting(path, text)) touched.set(path, text);
    else if (type === "checkbox") touched.set(path, text === "true");
    else if (type === "number" && text && Number.isFinite(Number(text))) touched.set(path, Number(text));
    else if (type === "text" || inputs.some(({ value }) => type === "radio" && value === text))
      touched.set(path, text);
    else state.complain("A setting in this link was not understood, so it has its usual value.");
  }
  // A box with the focus is otherwise left as it is being typed.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  show();
}

/** @param {string} path */
export function valueAt(path) {
  const classroomSeconds = path === "max_seconds" ? find("#recipe").dataset.seconds : undefined;
  if (path === "rivals") return racesAttention() ? "attention" : "cells";
  return touched.get(path) ?? classroomSeconds ?? state.dataset?.recipe[path.replace("model.", "")];
}

/** @param {string} path */
function applies(path) {
  if (path === "distractors") return state.dataset?.id === "recall";
  if (path === "probe" || path === "model.embed_dim") return !state.dataset?.medium;
  if (path === "model.bidirectional") return !["generate", "stream"].includes(state.dataset?.task ?? "");
  if (path === "output_dropout") return !["classify", "forecast"].includes(state.dataset?.task ?? "");
  if (path === "model.attention") return canAttend() && !racesAttention();
  if (path === "rivals") return canAttend() && isRace();
  if (path === "model.gate_bias") return chosenCell() !== "rnn";
  return true;
}

/** @returns {Json} a request to train, but for its data set */
export function chosenRecipe() {
  /** @type {Json} */
  const request = cellsToTrain();
  for (const field of fields()) {
    const path = field.dataset.setting ?? "";
    if (touched.has(path) && applies(path) && path !== "rivals")
      (path.startsWith("model.") ? request.model : request)[path.replace("model.", "")] = touched.get(path);
  }
  return request;
}

function show() {
  showCells();
  for (const field of fields()) {
    const path = field.dataset.setting ?? "";
    field.hidden = !applies(path);
    for (const input of inputsOf(path)) {
      if (input.type === "checkbox") input.checked = valueAt(path) === true;
      else if (input.type === "radio") input.checked = input.value === valueAt(path);
      else if (input !== document.activeElement) input.value = valueAt(path) ?? "";
    }
  }
}

function changed() {
  show();
  state.announce("settings");
  writeLink();
}

export function mountRecipe() {
  const form = find("#recipe");
  mountCells(changed);
  for (const field of fields()) {
    field.addEventListener("input", (event) => {
      const { type, checked, value, valueAsNumber } = /** @type {HTMLInputElement} */ (event.target);
      const path = field.dataset.setting ?? "";
      if (value === "") touched.delete(path);
      else touched.set(path, type === "checkbox" ? checked : type === "number" ? valueAsNumber : value);
      changed();
    });
  }
  // A field that is folded away cannot show what is wrong with it.
  form.addEventListener(
    "invalid",
    (event) => /** @type {Element} */ (event.target).closest("details")?.setAttribute("open", ""),
    true,
  );
  find("#usual").addEventListener("click", () => {
    touched.clear();
    changed();
  });
  state.on("dataset", show);
}
