// Controls that make what-if edits, for the inspector and for the what-if question.

import { html } from "lens/dom.js";
import { visible } from "lens/format.js";
import { isMade, makeEdit, toggleEdit } from "lens/model/edits.js";

/** @import { Run } from "lens/model/run.js" */

const MOST_WORDS = 500;

/** Pressed while the edit is made. @param {Json} edit @param {string} text */
export function editButton(edit, text) {
  return html("button", { "aria-pressed": String(isMade(edit)), onclick: () => toggleEdit(edit) }, text);
}

/** @param {Run} run @param {number} row @param {number[]} steps those on offer */
export function swapForm(run, row, steps) {
  const words = Object.keys(run.reply.vocabulary)
    .filter((word) => run.reply.vocabulary[word] > 0)
    .slice(0, MOST_WORDS);
  const given = steps.filter(
    (step) => run.outputSide === "decoder" || step < (run.drawing.prompt_lengths?.[row] ?? Infinity),
  );
  if (!run.has("weights", "embedding") || words.length < 2 || given.length === 0) return null;
  const other = words.findLast((word) => visible(word) !== run.word("encoder", row, given[0]));
  const step = html(
    "select",
    { "aria-label": "The word to replace" },
    given.map((at) => html("option", { value: at }, run.word("encoder", row, at))),
  );
  const word = html(
    "select",
    { "aria-label": "The word to read in its place" },
    words.map((each) => html("option", { value: each, selected: each === other }, visible(each))),
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    makeEdit({ swap: [row, Number(step.value)], word: word.value });
  };
  return html("form", { onsubmit }, step, "→", word, html("button", {}, "Swap"));
}
