// How a data set was read, with the controls that correct a wrong guess.

import { labelledWords } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { count } from "lens/format.js";
import { thumbnail } from "lens/media/pictures.js";
import { HEADINGS, readingControls } from "lens/train/reading-controls.js";
import { slidingWindow } from "lens/train/sliding.js";

/** @import { Upload } from "lens/train/reading-controls.js" */

const MOST_LABELS = 12;

/** @param {DatasetDetails | null} dataset @param {string} problem @param {Upload | null} upload */
export function showPreview(dataset, problem, upload) {
  const panel = find("#preview");
  const focused = panel.querySelector(":focus")?.id;
  const noun = dataset?.task === "stream" ? "line" : "example";
  const size =
    dataset && `${count(dataset.examples, noun)}${dataset.form ? `, read as ${dataset.form}` : ""}`;
  fill(
    panel,
    html("h2", {}, html("bdi", {}, upload?.name ?? dataset?.name ?? "Data"), " ", html("small", {}, size)),
    dataset?.description && html("p", {}, dataset.description),
    upload && readingControls(upload),
    problem && html("p", { class: "problem", role: "alert" }, problem),
    html(
      "ul",
      { class: "notes" },
      dataset?.notes?.map(({ message }) => html("li", {}, message)),
    ),
    dataset && [
      examples(dataset, panel.clientWidth - 32),
      labels(dataset),
      html("p", { class: "hint" }, dataset.credit),
    ],
  );
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {DatasetDetails} dataset @param {number} width */
function examples({ task, preview, medium, vectors, line }, width) {
  if (medium && line) return slidingWindow(line, medium, width);
  if (medium) {
    const figures = vectors.map((steps, at) =>
      html(
        "figure",
        {},
        thumbnail(medium, steps, 56),
        html("figcaption", {}, html("bdi", {}, preview[at][1]), " ", html("small", {}, preview[at][0])),
      ),
    );
    return html("div", { class: "gallery" }, figures);
  }
  if (task === "stream") return runningText(preview.map(([text]) => text).join(""));
  const rows = preview.map((example) => html("tr", {}, cells(task, example[0], example[1])));
  return exampleTable(headingsFor(task), rows);
}

/** @param {string} text */
export function runningText(text) {
  return html("pre", { class: "running", dir: "auto" }, text);
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
export function exampleTable(headings, rows) {
  const head = headings.map((heading) => html("th", {}, heading));
  return html("table", { class: "examples" }, html("tr", {}, head), rows);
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
