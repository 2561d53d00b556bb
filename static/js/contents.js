// The list of lessons: what has been done, and where the tour goes on.

import { find, findAll, html } from "lens/dom.js";
import { progressOf } from "lens/learn/progress.js";

function show() {
  const links = /** @type {HTMLAnchorElement[]} */ (findAll("a[data-lesson]"));
  const progress = (/** @type {HTMLElement} */ link) => progressOf(link.dataset.lesson ?? "");
  for (const link of links) {
    const { step, isFinished } = progress(link);
    link.classList.toggle("finished", isFinished);
    find(".progress", link).textContent = isFinished ? "✓ done" : step ? `at step ${step + 1}` : "";
  }
  const tour = links.filter((link) => link.matches("[data-tour]"));
  const next = tour.find((link) => !progress(link).isFinished);
  const isBegun = tour.some((link) => progress(link).step || progress(link).isFinished);
  Object.assign(find("#take-tour"), {
    href: (next ?? tour[0]).href,
    textContent: !next ? "Take the tour again" : isBegun ? "Go on with the tour" : "Start the tour",
  });
}

/** @param {string} name */
function record(name) {
  const lessons = findAll("a[data-lesson]").map((link) => ({
    title: find("h3", link).textContent,
    ...progressOf(link.dataset.lesson ?? ""),
  }));
  const lines = lessons.map(({ title, step, isFinished, finishedOn }) => {
    const note = isFinished ? finishedOn && `finished on ${finishedOn}` : step > 0 && `at step ${step + 1}`;
    return `[${isFinished ? "x" : " "}] ${title}${note ? ` (${note})` : ""}`;
  });
  const done = lessons.filter(({ isFinished }) => isFinished).length;
  return [
    `RNN Lens: the lessons of ${name}`,
    `${done} of ${lessons.length} finished, as of ${new Date().toLocaleDateString("sv")}.`,
    "",
    ...lines,
    "",
    "A lesson counts as finished once its last step has given its result.",
    "This is what the learner's own browser remembers. Nothing has checked it.",
    "",
  ].join("\n");
}

find("#record").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = /** @type {HTMLInputElement} */ (find("#record input")).value.trim();
  const href = URL.createObjectURL(new Blob([record(name)], { type: "text/plain" }));
  html("a", { href, download: "rnn-lens-record.txt" }).click();
});

// Also after Back, when the page comes out of the browser's cache.
addEventListener("pageshow", show);
