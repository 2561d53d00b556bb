// The list of lessons: what has been done, and where the tour goes on.

import { find, findAll } from "lens/dom.js";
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

// Also after Back, when the page comes out of the browser's cache.
addEventListener("pageshow", show);
