// Hides the parts of the workbench that a lesson or a teacher's link leaves out.

import { find, findAll } from "lens/dom.js";
import { recall, remember } from "lens/memory.js";
import { store } from "lens/store.js";

// The rail of controls is marked as a panel too, but is shown by its parts. A question hides itself.
const PART = '[data-part], [data-setting], [data-panel]:not(.rail, [data-panel="investigate"])';

/** @type {string[] | null} */
let only = null;

/** @param {HTMLElement} element */
function nameOf({ dataset }) {
  return dataset.part ?? dataset.setting ?? dataset.panel ?? "";
}

/** @param {string} name of a part, or option/NAME for a control of the open question */
export function partCalled(name) {
  if (name.startsWith("option/"))
    return findAll("[data-option]").find(({ dataset }) => `option/${dataset.option}` === name);
  return findAll(`${PART}, [data-panel="investigate"]`).find((element) => nameOf(element) === name);
}

export function settingNames() {
  return findAll(".rail [data-setting]").map(nameOf);
}

/** @param {string[] | null} names null for all that the view does not hide */
export function showOnly(names) {
  only = names;
  apply();
}

function apply() {
  const hidden = store.view.hidden.split(",");
  const isShown = (/** @type {string} */ name) => (only ? only.includes(name) : !hidden.includes(name));
  for (const part of findAll(PART)) part.classList.toggle("withheld", !isShown(nameOf(part)));
  const holders = findAll(`:is(.rail, #in-front) > :not(${PART}), .rail`);
  for (const holder of holders.filter((each) => each.querySelector(PART))) {
    const isEmpty = findAll(PART, holder).every((part) => !isShown(nameOf(part)));
    holder.classList.toggle("withheld", isEmpty && !holder.querySelector("#lesson"));
    if (only && holder instanceof HTMLDetailsElement) holder.open = true;
  }
  find("#show-settings").hidden = findAll(".tucked-away").every((each) => each.matches(".withheld"));
  document.body.classList.toggle("pared-down", only !== null);
  find("#show-hidden").hidden = only !== null || store.view.hidden === "";
}

export function mountParts() {
  store.on(["hidden"], apply);
  addEventListener("resize", apply); // parts move between the rails and the page
  find("#show-hidden").addEventListener("click", () => store.look({ hidden: "" }));

  find("#large").addEventListener("click", () => {
    store.look({ large: !store.view.large });
    remember("large", store.view.large);
  });
  store.on(["large"], () => {
    find("#large").ariaPressed = String(document.documentElement.classList.toggle("large", store.view.large));
    dispatchEvent(new Event("resize"));
  });
  store.look({ large: recall("large") === true });
}
