// The same weights under teacher forcing and running free, side by side.

import { adjust, sensible } from "lens/controls/sensible.js";
import { html, range } from "lens/dom.js";
import { brief } from "lens/format.js";
import { fetchRun } from "lens/loader.js";
import { pick } from "lens/model/run.js";
import { changed, store } from "lens/store.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */

const MOST_STEPS = 60;

/** @type {Tool} */
export const forcing = {
  id: "forcing",
  question: "What does teacher forcing change?",
  notice:
    "Forced, each step reads the right word. Free, it reads its own last guess, so one wrong word spreads.",
  applies: (run) => Boolean(run.request.target_texts),
  open(slot) {
    /** @param {Json} question */
    const both = ({ row, ...request }) =>
      Promise.all(
        [true, false].map((teacher_forcing) =>
          fetchRun(sensible(changed(request, { teacher_forcing })), row),
        ),
      );
    slot.ask(
      both,
      () => ({ row: store.row }),
      ([forced, free], run) => [
        html("div", { class: "side-by-side" }, table(forced, forced, run), table(free, forced, run)),
        note(
          "A word read in place of the right one is ",
          html("span", { class: "wrong" }, "marked"),
          ". Steps of descent, under “What if”, teach it the answer.",
        ),
      ],
    );
  },
};

/** @param {Run} run @param {Run} forced @param {Run} shown the one in the panels */
function table(run, forced, shown) {
  const [side, { row }, { free }] = [run.outputSide, store, run.drawing];
  const steps = range(0, Math.min(run.steps(side), MOST_STEPS)).filter((step) => run.isReal(side, row, step));
  const lines = steps.map((step) => {
    const position = [row, step];
    const [read, said] = [
      run.word(side, row, step),
      free ? pick(run.drawing.chosen, position) : run.topGuess(position),
    ];
    const target = run.isCounted(position) ? pick(run.reply.targets, position) : null;
    const isAstray = step >= forced.steps(side) || read !== forced.word(side, row, step);
    return html(
      "tr",
      {},
      html("td", {}, html("bdi", { class: isAstray && "wrong" }, read)),
      html("td", {}, "→ ", html("bdi", { class: said === target && "kept strong" }, run.outputName(said))),
      html("td", {}, target !== null && html("bdi", {}, run.outputName(target))),
      html(
        "td",
        { class: "loss" },
        target !== null && brief(run.tensor("values", "step_losses").at(position)),
      ),
    );
  });
  const choose = () => adjust({ teacher_forcing: !free });
  return html(
    "table",
    { class: "listing" },
    html(
      "caption",
      {},
      html("b", {}, free ? "Running free" : "Teacher forcing"),
      shown.drawing.free === free
        ? html("small", {}, "drawn below")
        : html("button", { class: "number-link", onclick: choose }, "draw this one"),
    ),
    html(
      "tr",
      { class: "heads" },
      ["reads", "says", "should say", "loss"].map((head) => html("th", {}, head)),
    ),
    lines,
  );
}
