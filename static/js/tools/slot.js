// What an open question works with: controls that live in the link, and a body that follows the run.

import { keepAsking } from "lens/asking.js";
import { clamp, fill, findAll, html } from "lens/dom.js";
import { drawnWhole } from "lens/model/supply.js";
import { store } from "lens/store.js";

/** @import { Child } from "lens/dom.js" */
/** @import { Run } from "lens/model/run.js" */
/** @import { Topic } from "lens/store.js" */

export class Slot {
  controls = html("div", { class: "tool-controls" });
  body = html("div", { class: "tool-body" });

  /** @param {HTMLElement} element @param {AbortSignal} signal aborted when the question is closed @param {(run: Run) => boolean} applies */
  constructor(element, signal, applies = () => true) {
    this.signal = signal;
    this.applies = applies;
    element.append(this.controls, this.body);
  }

  /** Calls `listener` now, and after each of `topics`. @param {Topic[]} topics @param {() => void} listener */
  on(topics, listener) {
    store.on(topics, listener, this.signal);
    listener();
  }

  /** @param {Record<string, Json>} changes */
  set(changes) {
    store.look({ options: { ...store.view.options, ...changes } });
  }

  /** @param {string} name @param {string} label @param {boolean} usual */
  toggle(name, label, usual = false) {
    const read = () => Boolean(store.view.options[name] ?? usual);
    const input = html("input", { type: "checkbox", role: "switch" });
    input.addEventListener("input", () => this.set({ [name]: input.checked }));
    this.#add(name, () => (input.checked = read()), html("label", {}, input, label));
    return read;
  }

  /** The first is the usual one. @param {string} name @param {string} label @param {Record<string, string>} choices */
  choice(name, label, choices) {
    const values = Object.keys(choices);
    const read = () => values.find((value) => value === store.view.options[name]) ?? values[0];
    const inputs = values.map((value) =>
      html("input", {
        type: "radio",
        name: `tool-${name}`,
        value,
        oninput: () => this.set({ [name]: value }),
      }),
    );
    this.#add(
      name,
      () => (inputs[values.indexOf(read())].checked = true),
      html(
        "span",
        { class: "segments", role: "radiogroup", "aria-label": label },
        inputs.map((input) => html("label", {}, input, choices[input.value])),
      ),
    );
    return read;
  }

  /** @param {string} name @param {string} label @param {number[]} notches @param {number | (() => number)} usual @param {(value: number) => string} written */
  slider(name, label, notches, usual, written = String) {
    const read = () => {
      const chosen = store.view.options[name];
      if (typeof chosen === "number") return chosen;
      return typeof usual === "number" ? usual : usual();
    };
    const input = html("input", { type: "range", max: notches.length - 1 });
    input.addEventListener("input", () => this.set({ [name]: notches[input.valueAsNumber] }));
    const shown = html("b");
    this.#add(
      name,
      () => {
        input.valueAsNumber = Math.max(
          0,
          notches.findLastIndex((notch) => notch <= read()),
        );
        shown.textContent = input.ariaValueText = written(read());
      },
      html("label", {}, label, input, shown),
    );
    return read;
  }

  /** A whole number, or undefined while the box is empty. @param {string} name @param {string} label @param {number} min @param {string} placeholder */
  whole(name, label, min, placeholder) {
    const read = () =>
      Number.isInteger(store.view.options[name]) ? clamp(store.view.options[name], min, 1e9) : undefined;
    const input = html("input", { type: "number", min, placeholder });
    const typed = () => (input.value === "" ? undefined : input.valueAsNumber);
    input.addEventListener("input", () => this.set({ [name]: typed() }));
    input.addEventListener("blur", () => (input.value = String(read() ?? "")));
    this.#add(
      name,
      () => {
        const isBeingTyped = input === document.activeElement && typed() === store.view.options[name];
        if (!isBeingTyped) input.value = String(read() ?? "");
      },
      html("label", {}, label, input),
    );
    return read;
  }

  /** @param {string} name @param {string} label @param {(run: Run) => [value: string, text: string][]} choices the first is the usual one */
  list(name, label, choices) {
    const offered = () => (store.run ? choices(store.run) : []);
    const read = () => (offered().find(([value]) => value === store.view.options[name]) ?? offered()[0])?.[0];
    const input = html("select");
    input.addEventListener("input", () => this.set({ [name]: input.value }));
    const field = html("label", {}, label, input);
    this.#add(
      name,
      () => {
        fill(
          input,
          offered().map(([value, text]) => html("option", { value, selected: value === read() }, text)),
        );
        field.hidden = offered().length < 2;
      },
      field,
    );
    return read;
  }

  /** @param {string} name @param {string} label @param {string} placeholder */
  text(name, label, placeholder, rows = 1) {
    const read = () => String(store.view.options[name] ?? "");
    const looks = { placeholder, spellcheck: "false", autocapitalize: "off", dir: "auto" };
    const input = rows > 1 ? html("textarea", { ...looks, rows }) : html("input", { ...looks, type: "text" });
    input.addEventListener("input", () => this.set({ [name]: input.value || undefined }));
    this.#add(name, () => (input.value = read()), html("label", {}, label, input));
    return read;
  }

  /** A list for the body, whose choices depend on the answer. @param {string} name @param {string} label @param {Record<string, string>} choices @param {string} chosen */
  pick(name, label, choices, chosen) {
    const input = html(
      "select",
      { oninput: (event) => this.set({ [name]: event.target.value }) },
      Object.entries(choices).map(([value, text]) =>
        html("option", { value, selected: value === chosen }, text),
      ),
    );
    return html("label", { "data-option": name }, label, input);
  }

  /** @param {string} name @param {() => unknown} show @param {HTMLElement} field */
  #add(name, show, field) {
    field.dataset.option = name;
    this.controls.append(field);
    this.on(["options", "run"], show);
  }

  /** @param {string} name @param {boolean} isOffered */
  offer(name, isOffered) {
    for (const field of findAll(`[data-option="${name}"]`, this.controls)) field.hidden = !isOffered;
  }

  /** Replaces the body, or a part of it. The keyboard stays on the control that it was on. @param {Child[]} content */
  show(content, part = this.body) {
    const controls = () => findAll("button, select, input", part);
    const focused = controls().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    fill(part, content);
    controls()[focused]?.focus({ preventScroll: true });
  }

  /**
   * Asks about the run whenever the question changes, and draws the answer.
   * @param {string | ((question: Json) => Promise<Json>)} from
   * @param {(run: Run) => Json} question what to add to the run's request, or null to ask nothing
   * @param {(answer: Json, run: Run) => Child[]} draw
   */
  ask(from, question, draw) {
    /** @type {Json} */
    let asked;
    let isWhole = true;
    const drawer = { isSeen: () => !this.signal.aborted };
    const again = keepAsking({
      topics: ["run", "row", "options", "selected", "lane", "axis", "theme", "error"],
      question: () => {
        // Options that came with a new request may not fit the run that is still drawn.
        if (store.isLoading && asked !== undefined) return asked;
        // The axis announces a new run before the question is closed for it.
        const fields = store.run && this.applies(store.run) ? question(store.run) : null;
        asked = fields && { ...store.run?.request, ...fields };
        return asked;
      },
      from,
      show: (answer, error) => {
        const { run } = store;
        if (store.isLoading && this.body.firstChild) return;
        this.body.classList.remove("waiting");
        if (error || !run || !this.applies(run)) return this.show([error && problem(error)]);
        const remark =
          run.before && note("This answer shows the numbers after the edits, not the difference.");
        isWhole = drawnWhole(drawer, () => this.show([...draw(answer, run), remark]));
        this.body.classList.toggle("waiting", !isWhole);
      },
      busy: this.body,
      signal: this.signal,
    });
    this.on(["numbers"], () => isWhole || again());
  }
}

/** @param {string} message */
export function problem(message) {
  return html("p", { class: "problem", role: "alert" }, message);
}

/** @param {...(Child | Child[])} content */
export function note(...content) {
  return html("p", { class: "note" }, ...content);
}
