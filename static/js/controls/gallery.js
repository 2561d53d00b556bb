// The gallery of examples and trained models, and the button that names the open one.

import { examples, openExample } from "lens/controls/examples.js";
import { fill, find, findAll, html } from "lens/dom.js";
import { opening, openingTool, storedModel, storedModels } from "lens/model/stored.js";
import { store } from "lens/store.js";

/** What the page opens on. */
export function openFirst() {
  const first = storedModels.find((model) => model.built_in);
  if (first) store.load(...opening(first));
}

export function mountGallery() {
  const dialog = /** @type {HTMLDialogElement} */ (find("#gallery"));
  find("#open-gallery").addEventListener("click", () => {
    listOwnModels();
    markOpenOne();
    dialog.showModal();
  });
  dialog.addEventListener("click", (event) => {
    const { dataset } = /** @type {HTMLElement} */ (event.target).closest("button") ?? {};
    const example = examples.find(({ id }) => id === dataset?.example);
    const model = storedModels.find(({ id }) => id === dataset?.model);
    if (example || model || event.target === dialog) dialog.close();
    if (example) openExample(example);
    if (model && model !== storedModel(store.request)) openModel(model); // or what was typed would go
  });
  dialog.addEventListener("change", () => dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // from the player's keys
  addEventListener("drop", () => dialog.close());
  store.on(["request", "example", "run"], markOpenOne);
}

function markOpenOne() {
  const model = storedModel(store.request);
  const example = examples.find(({ id }) => id === store.view.example);
  find("#open-gallery b").textContent = model?.name ?? example?.title ?? "An untrained network";
  for (const button of findAll("#gallery li button")) {
    const { dataset } = button;
    button.ariaPressed = String(
      dataset.model ? dataset.model === model?.id : dataset.example === example?.id,
    );
  }
}

function listOwnModels() {
  const list = document.getElementById("own-models");
  const own = storedModels.filter((model) => !model.built_in && !model.problem);
  const buttons = own.map(({ id, name, architecture }) =>
    html(
      "button",
      { "data-model": id },
      html("b", {}, html("bdi", {}, name)),
      html("small", {}, architecture),
    ),
  );
  if (list)
    fill(
      list,
      buttons.map((button) => html("li", {}, button)),
    );
}

/** A question that the person chose stays open, and a lesson opens none but its own. @param {StoredModel} model */
function openModel(model) {
  const [{ tool }, before] = [store.view, storedModel(store.request)];
  const isChosen = tool !== "" && tool !== (before && openingTool(before));
  const [request, view] = opening(model);
  store.load(request, isChosen || document.getElementById("lesson") ? { ...view, tool } : view);
}
