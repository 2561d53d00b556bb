// The batch panel's table: words → ids → padded ids. Clicking a sentence selects it everywhere.

import { fill, find, html, range } from "lens/dom.js";
import { namedShape } from "lens/draw/shapes.js";
import { count, visible } from "lens/format.js";
import { thumbnail } from "lens/media/pictures.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { batchCaption } from "lens/views/captions.js";
import { colourOfAnswer, guessAt } from "lens/views/so-far.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{word: string, id: string, style: "" | "ghost" | "padded" | "unknown", tint?: string}} Slot */

const [ROWS_A_PAGE, MOST_STEPS] = [32, 60];

/** @param {HTMLElement} panel */
export function mountBatch(panel) {
  const table = find(".stages", panel);

  keepDrawn(panel, ["row"], (run) => {
    const first = Math.floor(store.row / ROWS_A_PAGE) * ROWS_A_PAGE;
    const rows = range(first, Math.min(run.rows, first + ROWS_A_PAGE));
    const slots = rows.map((row) => slotsOf(run, row));
    // Side by side while they fit; otherwise each id goes under its word.
    const isShort =
      run.reply.ids !== null &&
      slots.every(
        (row) =>
          row.length <= 5 &&
          row.reduce((sum, { word, id }) => sum + word.length + 3 * id.length - 3, 0) <= 22,
      );
    const hadFocus = table.contains(document.activeElement);

    /** @param {number} row @param {string} text */
    const turn = (row, text) => html("button", { class: "quiet", onclick: () => store.look({ row }) }, text);
    table.classList.toggle("things", Boolean(run.medium));
    table.classList.toggle("short", isShort);
    table.classList.toggle("wrapped", run.rows <= 2);
    fill(
      table,
      !run.medium &&
        html(
          "div",
          { class: "stage-names" },
          html("span"),
          (isShort
            ? ["words", "→ ids", "→ padded ids"]
            : [run.reply.ids ? "words, and under them their padded ids" : "steps"]
          ).map((name) => html("span", {}, name)),
        ),
      first > 0 && turn(first - 1, `↑ ${count(first, `earlier ${run.noun}`)}`),
      rows.map((row, at) =>
        html(
          "button",
          {
            class: "sentence",
            "aria-pressed": String(row === store.row),
            "data-row": row,
            onclick: () => store.look({ row }),
          },
          html("span", { class: "axis-batch" }, row + 1),
          run.medium
            ? thumbnail(run.medium, run.request.inputs[row], run.medium.kind === "images" ? 64 : 36)
            : isShort
              ? sideBySide(slots[at])
              : stacked(slots[at]),
        ),
      ),
      first + rows.length < run.rows &&
        turn(first + rows.length, `↓ ${count(run.rows - first - rows.length, `more ${run.noun}`)}`),
    );
    find("header p", panel).textContent = batchCaption(run);
    if (hadFocus) find('[aria-pressed="true"]', table).focus({ preventScroll: true });
    fill(find(".shape-slot", panel), namedShape(run.tensor("values", "x").shape, run.about("x").axes));
  });
}

/** @param {Run} run @param {number} row @returns {Slot[]} */
function slotsOf(run, row) {
  const steps = run.steps("encoder");
  /** @type {Slot[]} */
  const kept = range(0, Math.min(steps, MOST_STEPS)).map((step) => ({
    word: run.word("encoder", row, step),
    id: String(run.reply.ids?.[row][step] ?? ""),
    style: !run.isReal("encoder", row, step)
      ? "padded"
      : run.isUnknown("encoder", row, step)
        ? "unknown"
        : "",
    tint: tintOf(run, row, step),
  }));
  if (steps > MOST_STEPS) kept.push({ word: `and ${count(steps - MOST_STEPS)} more`, id: "…", style: "" });

  const cut = run.drawing.cut_off[row];
  /** @type {Slot[]} */
  const ghosts = cut.tokens.map((word, at) => ({
    word: visible(word),
    id: String(cut.ids[at]),
    style: "ghost",
  }));
  if (cut.count > ghosts.length)
    ghosts[cut.at_end ? "push" : "unshift"]({
      word: `+${count(cut.count - ghosts.length)}`,
      id: "…",
      style: "ghost",
    });
  return cut.at_end ? [...kept, ...ghosts] : [...ghosts, ...kept];
}

/** The colour of the guess so far, as strong as it is sure. @param {Run} run @param {number} row @param {number} step */
function tintOf(run, row, step) {
  const guess = guessAt(run, row, step);
  if (!guess) return undefined;
  const chance = 1 / Math.max(2, run.tensor("values", "y").shape[1]);
  const strength = Math.round((100 * (guess.share - chance)) / (1 - chance));
  return `--tint: color-mix(in srgb, ${colourOfAnswer(guess.output)} ${strength}%, transparent)`;
}

/** @param {Slot[]} slots */
function sideBySide(slots) {
  /** @param {"word" | "id"} field @param {Slot["style"]} without @param {string} stage */
  const chips = (field, without, stage) =>
    html(
      "span",
      { class: "chips", "data-stage": stage },
      slots
        .filter((slot) => slot.style !== without)
        .map((slot) =>
          html(
            "bdi",
            {
              class: `chip ${field} ${slot.style}`,
              style: field === "word" && slot.tint,
              title: slot.style === "ghost" && "cut off by max_len",
            },
            slot[field],
          ),
        ),
    );
  return [chips("word", "padded", "words"), chips("id", "padded", "ids"), chips("id", "ghost", "padded")];
}

/** @param {Slot[]} slots */
function stacked(slots) {
  return html(
    "span",
    { class: "chips" },
    slots.map((slot) =>
      html(
        "span",
        { class: `chip both ${slot.style}`, style: slot.tint },
        html("bdi", {}, slot.word),
        html("small", {}, slot.id),
      ),
    ),
  );
}
