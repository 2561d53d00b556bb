// Ties the template's controls to the request (data-setting) and to the view (data-view).

import { adjust, isOffered, readoutOf } from "lens/controls/sensible.js";
import { fill, find, findAll, html } from "lens/dom.js";
import { isStored } from "lens/model/stored.js";
import { setting, store } from "lens/store.js";

export function mountSettings() {
  for (const field of findAll("[data-setting]:not(#cell-switch)")) bindSetting(field);
  for (const control of /** @type {HTMLInputElement[]} */ (findAll("[data-view]"))) bindView(control);

  // A setting that is folded away should not act unseen.
  store.on(["request"], () => {
    for (const section of findAll("details.settings, #show-settings")) {
      const within = section.id === "show-settings" ? find(".rail.controls") : section;
      const used = findAll("[data-setting]", within).filter(
        (field) => !field.hidden && setting(store.request, field.dataset.setting ?? "") !== undefined,
      );
      find(".in-use", section).textContent = used.length ? `${used.length} set` : "";
    }
  });
  tuckAwayForTrained();

  for (const choice of findAll('[data-view="lane"]')) {
    store.on(["run", "lane"], () => {
      const { run } = store;
      if (!run) return;
      const current = run.laneOrTop(store.view.lane);
      fill(
        choice,
        run.lanes.map((lane) => html("option", { value: lane.name, selected: lane === current }, lane.title)),
      );
      choice.hidden = run.lanes.length === 1;
    });
  }
}

/** An untrained network is there to be changed. A trained one has few settings, and they can wait. */
function tuckAwayForTrained() {
  const button = find("#show-settings");
  /** @type {boolean | undefined} */
  let wasTrained;
  button.addEventListener("click", () => (button.ariaExpanded = String(button.ariaExpanded !== "true")));
  store.on(["request"], () => {
    const isTrained = isStored(store.request);
    if (isTrained !== wasTrained) button.ariaExpanded = String(!isTrained);
    wasTrained = isTrained;
  });
}

/** A field holds a switch, a list, radio buttons, or a number box with perhaps a slider. @param {HTMLElement} field */
function bindSetting(field) {
  const path = field.dataset.setting ?? "";
  const inputs = /** @type {HTMLInputElement[]} */ (findAll("input, select", field));
  /** @type {number[]} the values at the slider's notches */
  const notches = JSON.parse(field.dataset.notches ?? "[]");
  const usual = () =>
    path === "teacher_forcing"
      ? readoutOf(store.request) === "decoder"
      : JSON.parse(field.dataset.default ?? "null");

  /** @type {Json} what the number box stands for. While that is the setting, “1.” or “-” may stay in it. */
  let inBox;

  field.addEventListener("input", (event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    if (input.validity.badInput) return;
    /** @type {Record<string, Json>} */
    const byType = {
      checkbox: input.checked,
      range: notches[input.valueAsNumber],
      number: input.value === "" ? usual() : input.valueAsNumber,
    };
    const value = input.type in byType ? byType[input.type] : input.value;
    if (input.type === "number") inBox = value;
    const given = value === usual() ? undefined : value;
    adjust(path === "initial_state" ? { initial_state: given && { "rnn0.h": given } } : { [path]: given });
  });

  const show = () => {
    field.hidden = !isOffered(store.request, path);
    const given = setting(store.request, path);
    const value = (path === "initial_state" ? given?.["rnn0.h"] : given) ?? usual();
    const automatic = path === "batch.max_len" ? store.run?.steps("encoder") : 0;
    for (const input of inputs) {
      if (input.type === "checkbox") input.checked = value === true;
      else if (input.type === "radio") input.checked = input.value === value;
      else if (input.type === "range")
        input.valueAsNumber = Math.max(
          0,
          notches.findLastIndex((notch) => notch <= (value ?? automatic)),
        );
      else if (input.type !== "number" || input !== document.activeElement || value !== inBox)
        input.value = typeof value === "object" ? "" : value;
    }
    inBox = value;
  };
  store.on(["request", "run"], show);
  field.addEventListener("focusout", () => setTimeout(show));
}

/** @param {HTMLInputElement} control */
function bindView(control) {
  const key = /** @type {keyof View} */ (control.dataset.view);
  const isFlag = typeof store.view[key] === "boolean";
  control.addEventListener("input", () =>
    store.look({
      [key]:
        control.type === "checkbox" ? control.checked : isFlag ? control.value === "true" : control.value,
    }),
  );
  const show = () => {
    if (control.type === "checkbox") control.checked = store.view[key] === true;
    else if (control.type === "radio") control.checked = String(store.view[key]) === control.value;
  };
  store.on([key], show);
  show();
}
