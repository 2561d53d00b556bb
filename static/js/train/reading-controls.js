// The controls that correct a wrong guess about a file.

import { html } from "lens/dom.js";
import { QUESTIONS } from "lens/reading.js";

/**
 * @typedef {object} Upload
 * @property {string} name
 * @property {Record<string, string>} hints
 * @property {DatasetDetails | null} last the latest reading of this file that worked
 * @property {string[]} columns
 * @property {string} faulty the field that a refusal blames
 * @property {(name: string, value: string) => void} change
 */

/** @type {Record<string, string>} */
const KINDS = {
  text: "text",
  series: "a series over time",
  sensors: "labelled measurements",
  rows: "a labelled series in each row",
  images: "pictures",
  audio: "sounds",
  video: "clips",
};
const TASKS = {
  classify: "label each text",
  tag: "label each word",
  translate: "turn one text into another",
  generate: "write more lines like these",
  stream: "carry on the running text",
};
/** @type {Record<string, string[]>} */
export const HEADINGS = {
  classify: ["Text", "Label"],
  tag: ["Words", "Labels"],
  translate: ["Text", "Answer"],
  generate: ["Text"],
  stream: ["Text"],
};
const SCALINGS = { "z-score": "z-score", "min-max": "min-max", none: "none" };
const CHANGES = {
  none: "the values",
  difference: "their differences",
  log_difference: "their log differences",
};

/** @param {Upload} upload */
export function readingControls({ hints, last, columns, faulty, change }) {
  /** @param {string} name @param {string} label @param {Record<string, string>} options @param {unknown} [found] */
  const list = (name, label, options, found) => {
    const current = String(hints[name] || (found ?? ""));
    /** @type {HTMLSelectElement} */
    const select = html(
      "select",
      { id: `read-${name}`, onchange: () => change(name, select.value) },
      !(current in options) && html("option", { value: "" }, name === faulty ? "choose…" : "guess"),
      Object.entries(options).map(([value, text]) =>
        html("option", { value, selected: value === current }, text),
      ),
    );
    return html("label", { class: name === faulty && "faulty", "data-setting": name }, label, select);
  };
  /** @param {"window" | "horizon" | "size"} name @param {string} label */
  const number = (name, label) => {
    const value = hints[name] || last?.medium?.[name];
    /** @type {HTMLInputElement} */
    const input = html("input", {
      id: `read-${name}`,
      type: "number",
      min: 1,
      value,
      onchange: () => change(name, input.value),
    });
    return html("label", { class: name === faulty && "faulty", "data-setting": name }, label, input);
  };
  const numbered = Object.fromEntries(columns.map((name, at) => [at + 1, name.slice(0, 40)]));
  const numeric = last?.numeric_columns ?? [];
  const chosen = hints.columns?.split(",").map(Number) ?? last?.chosen_columns ?? [];
  /** @param {string} label @param {number[]} among */
  const ticks = (label, among) => {
    /** @param {number} column */
    const toggle = (column) =>
      change(
        "columns",
        String(chosen.includes(column) ? chosen.filter((each) => each !== column) : [...chosen, column]),
      );
    const boxes = among.map((column) =>
      html(
        "label",
        {},
        html("input", {
          id: `read-column-${column}`,
          type: "checkbox",
          checked: chosen.includes(column),
          onchange: () => toggle(column),
        }),
        numbered[column],
      ),
    );
    return (
      among.length > 0 && html("div", { class: "ticks", role: "group", "aria-label": label }, label, boxes)
    );
  };
  const isFolders = last?.form === "folders of files";
  /** @param {string} kept */
  const framing = (kept) => [
    isFolders && number("size", "Pixels a side"),
    list("isolate", "Keep", { true: kept, false: "the whole picture" }, last?.medium?.isolate),
  ];

  const [text, answer] = HEADINGS[hints.task || last?.task || ""] ?? HEADINGS.classify;
  const isAboutNumbers =
    ["day_first", "decimal", "window", "columns", "file"].includes(faulty) && !hints.task;
  const kind = hints.kind || (last ? (last.read_as ?? "text") : isAboutNumbers ? "" : "text");
  /** @type {Record<string, () => (HTMLElement | false | "")[]>} */
  const byKind = {
    text: () => [
      list("task", "Learn to", TASKS, last?.task),
      columns.length > 0 && list("source_column", text, numbered, last?.source_column),
      columns.length > 0 && answer && list("answer_column", answer, numbered, last?.answer_column),
      columns.length > 0 &&
        list("header", "First row", { true: "names the columns", false: "is an example" }, last?.header),
      list(
        "tokenizer",
        "Read by",
        { words: "words", subwords: "sub-words", characters: "characters" },
        last?.tokenizer,
      ),
    ],
    series: () => [
      numeric.length > 0 &&
        list(
          "forecast",
          "Forecast",
          Object.fromEntries(numeric.map((column) => [column, numbered[column]])),
          chosen[0],
        ),
      ticks(
        "Also read",
        numeric.filter((column) => column !== chosen[0]),
      ),
      number("window", "Window"),
      number("horizon", "Steps ahead"),
      list("change", "Read", CHANGES, last?.medium?.change),
      list("scaling", "Scaling", SCALINGS, last?.medium?.scaling),
    ],
    sensors: () => [
      list("answer_column", "Label", numbered, last?.answer_column),
      ticks(
        "Channels",
        numeric.filter((column) => column !== last?.answer_column),
      ),
      number("window", "Window"),
      list("scaling", "Scaling", SCALINGS, last?.medium?.scaling),
    ],
    rows: () => [
      columns.length > 0 && list("answer_column", "Label", numbered, last?.answer_column),
      list("scaling", "Scaling", SCALINGS, last?.medium?.scaling),
    ],
    images: () => [
      !isFolders && list("answer_column", "Label", numbered, last?.answer_column),
      ...framing("only the ink, centred"),
    ],
    video: () => framing("only what moves"),
  };
  const questions = Object.entries(QUESTIONS).filter(
    ([name]) => hints[name] || name === faulty || (name === "encoding" && last?.encoding),
  );
  const levels = last?.notes?.some(({ code }) => code === "levels");
  const reading = html(
    "div",
    { class: "reading" },
    list("kind", "It holds", KINDS, kind),
    byKind[kind]?.() ?? (faulty === "window" && number("window", "Window")),
    levels && list("answer_column", "Labels from", { 1: "the outer folders", 2: "those inside them" }, 1),
    questions.map(([name, { label, choices }]) =>
      list(name, label, choices, name === "encoding" ? last?.encoding : ""),
    ),
  );
  return html("div", {}, reading, !hints.kind && doubt(last?.candidates ?? [], change));
}

/** @param {NonNullable<DatasetDetails["candidates"]>} candidates @param {Upload["change"]} change */
function doubt(candidates, change) {
  const buttons = candidates.map(({ kind, evidence }, at) =>
    html(
      "button",
      { "aria-pressed": String(at === 0), onclick: () => change("kind", kind) },
      html("b", {}, KINDS[kind]),
      html("small", {}, `since ${evidence}`),
    ),
  );
  return (
    candidates.length > 1 &&
    html(
      "div",
      { id: "doubt", role: "group" },
      html("b", {}, "Which is it? The first is shown below."),
      buttons,
    )
  );
}
