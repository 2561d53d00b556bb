// How a data set was read, with the controls that correct a wrong guess.

import { labelledWords } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { count } from "lens/format.js";

/** @typedef {{name: string, hints: Record<string, string>, columns: string[], change: (name: string, value: string) => void}} Upload */

const TASKS = {
  classify: "label each text",
  tag: "label each word",
  translate: "turn one text into another",
  generate: "write more like it",
};
/** @type {Record<string, string[]>} */
const HEADINGS = {
  classify: ["Text", "Label"],
  tag: ["Words", "Labels"],
  translate: ["Text", "Answer"],
  generate: ["Text"],
};
const MOST_LABELS = 12;

/** @param {DatasetDetails | null} dataset @param {string} problem @param {Upload | null} upload */
export function showPreview(dataset, problem, upload) {
  const panel = find("#preview");
  const focused = panel.querySelector(":focus")?.id;
  const size =
    dataset && `${count(dataset.examples, "example")}${dataset.form ? `, read as ${dataset.form}` : ""}`;
  fill(
    panel,
    html("h2", {}, html("bdi", {}, upload?.name ?? dataset?.name ?? "Data"), " ", html("small", {}, size)),
    dataset?.description && html("p", {}, dataset.description),
    upload && controls(dataset, upload),
    problem && html("p", { class: "problem", role: "alert" }, problem),
    html(
      "ul",
      { class: "notes" },
      dataset?.notes?.map(({ message }) => html("li", {}, message)),
    ),
    dataset && [examples(dataset), labels(dataset), html("p", { class: "hint" }, dataset.credit)],
  );
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {DatasetDetails | null} dataset @param {Upload} upload */
function controls(dataset, { hints, columns, change }) {
  /** @param {string} name @param {string} label @param {Record<string, string>} options @param {unknown} found */
  const list = (name, label, options, found) => {
    const current = String(hints[name] || (found ?? ""));
    /** @type {HTMLSelectElement} */
    const select = html(
      "select",
      { id: `read-${name}`, onchange: () => change(name, select.value) },
      !(current in options) && html("option", { value: "" }, "guess"),
      Object.entries(options).map(([value, text]) =>
        html("option", { value, selected: value === current }, text),
      ),
    );
    return html("label", {}, label, select);
  };
  const numbered = Object.fromEntries(columns.map((name, at) => [at + 1, name.slice(0, 40)]));
  const [text, answer] = HEADINGS[hints.task || dataset?.task || "classify"];
  return html(
    "div",
    { class: "reading" },
    list("task", "Learn to", TASKS, dataset?.task),
    columns.length > 0 && [
      list("source_column", text, numbered, dataset?.source_column),
      answer && list("answer_column", answer, numbered, dataset?.answer_column),
      list("header", "First row", { true: "names the columns", false: "is an example" }, dataset?.header),
    ],
    list("tokenizer", "Read by", { words: "words", characters: "characters" }, dataset?.tokenizer),
    list(
      "encoding",
      "Encoding",
      { "utf-8": "UTF-8", "utf-16": "UTF-16", "windows-1252": "Windows-1252" },
      "utf-8",
    ),
  );
}

/** @param {DatasetDetails} dataset */
function examples({ task, preview }) {
  const headings = headingsFor(task);
  return html(
    "table",
    { class: "examples" },
    html(
      "tr",
      {},
      headings.map((heading) => html("th", {}, heading)),
    ),
    preview.map((example) => html("tr", {}, cells(task, example[0], example[1]))),
  );
}

/** @param {DatasetDetails} dataset */
function labels(dataset) {
  const counts = Object.entries(dataset.labels).sort((a, b) => b[1] - a[1]);
  return html(
    "p",
    { class: "label-counts" },
    counts
      .slice(0, MOST_LABELS)
      .map(([label, times]) =>
        html("span", {}, html("bdi", {}, label), " ", html("small", {}, count(times))),
      ),
    counts.length > MOST_LABELS && `and ${count(counts.length - MOST_LABELS)} more`,
  );
}

/** @param {string} task */
export function headingsFor(task) {
  return task === "tag" ? ["Words, with their labels"] : HEADINGS[task];
}

/** An answer as it is shown: a word's label stands beside the word. @param {string} task @param {string} source @param {string} answer */
export function shownAnswer(task, source, answer) {
  return task === "tag" ? labelledWords(source.split(" "), answer.split(" ")) : [answer];
}

/** @param {string} task @param {string} source @param {string} answer */
export function cells(task, source, answer) {
  const parts = [task !== "tag" && [source], task !== "generate" && shownAnswer(task, source, answer)];
  return parts.flatMap((part) => (part ? [html("td", { dir: "auto" }, part)] : []));
}
