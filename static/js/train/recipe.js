// The settings of a run. Each follows the data set's own default until it is touched.

import { find, findAll } from "lens/dom.js";
import { state } from "lens/train/state.js";

/** @type {Map<string, Json>} by place in the request, such as "model.units" */
const touched = new Map();

/** @param {string} path */
function valueAt(path) {
  const classroomSeconds = path === "max_seconds" ? find("#recipe").dataset.seconds : undefined;
  return touched.get(path) ?? classroomSeconds ?? state.dataset?.recipe[path.replace("model.", "")];
}

/** @param {string} path */
function applies(path) {
  if (path === "distractors") return state.dataset?.id === "recall";
  if (path === "probe" || path === "model.embed_dim") return !state.dataset?.medium;
  if (path === "model.bidirectional") return state.dataset?.task !== "generate";
  if (path === "model.gate_bias") return valueAt("model.cell") !== "rnn";
  return true;
}

/** @returns {Json} a request to train, but for its data set */
export function chosenRecipe() {
  /** @type {Json} */
  const request = { model: { cell: valueAt("model.cell") } };
  for (const [path, value] of touched) {
    if (applies(path))
      (path.startsWith("model.") ? request.model : request)[path.replace("model.", "")] = value;
  }
  return request;
}

export function mountRecipe() {
  const form = find("#recipe");
  const fields = findAll("[data-setting]", form);
  const show = () => {
    for (const field of fields) {
      const path = field.dataset.setting ?? "";
      field.hidden = !applies(path);
      for (const input of /** @type {HTMLInputElement[]} */ (findAll("input", field))) {
        if (input.type === "checkbox") input.checked = valueAt(path) === true;
        else if (input.type === "radio") input.checked = input.value === valueAt(path);
        else if (input !== document.activeElement) input.value = valueAt(path) ?? "";
      }
    }
  };
  for (const field of fields) {
    field.addEventListener("input", (event) => {
      const { type, checked, value, valueAsNumber } = /** @type {HTMLInputElement} */ (event.target);
      const path = field.dataset.setting ?? "";
      if (value === "") touched.delete(path);
      else touched.set(path, type === "checkbox" ? checked : type === "number" ? valueAsNumber : value);
      show();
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
    show();
  });
  state.on("dataset", show);
}
