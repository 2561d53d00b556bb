// Lets a model write, and shows at any token what it was choosing among. Another candidate can be picked.

import { adjust } from "lens/controls/sensible.js";
import { clamp, html } from "lens/dom.js";
import { chanceText, keepScroll, prose, shareBar } from "lens/draw/prose.js";
import { count, visible } from "lens/format.js";
import { storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";
import { remarks } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Slot } from "lens/tools/slot.js" */
/** @typedef {{id: number, token: string, probability: number, chance: number}} Candidate */
/** @typedef {{id: number, written: string, candidates: Candidate[], possible: number}} Choice */
/** @typedef {{start: string, choices: Choice[], has_ended: boolean, outputs: number}} Writing */

const [SLOWEST_TOKEN, WHOLE_TEXT] = [140, 3500]; // milliseconds
const LONGEST_START = 300;
const ALL = 1e6; // the notch at which top-k is off

/** @param {Run} run */
export const writes = (run) => run.drawing.is_language_model || run.drawing.readout === "decoder";

/** Running text has no end, so it is given room. @param {number} ofRunningText @param {number} otherwise */
export const usualLength = (ofRunningText, otherwise) => () =>
  storedModel(store.request)?.is_stream ? ofRunningText : otherwise;

/** @type {Tool} */
export const writing = {
  id: "writing",
  question: "What would it write?",
  notice:
    "Each token is drawn from its guesses, and read back. Click one to see what else it could have been.",
  applies: writes,
  open(slot) {
    const temperature = slot.slider(
      "temperature",
      "Temperature",
      [0, 0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.5, 2, 3],
      0.8,
      (value) => (value ? String(value) : "greedy"),
    );
    const topK = slot.slider("topK", "Top-k", [1, 2, 3, 5, 10, 20, 50, ALL], ALL, (k) =>
      k === ALL ? "off" : String(k),
    );
    const topP = slot.slider("topP", "Top-p", [0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1], 1, (p) =>
      p === 1 ? "off" : String(p),
    );
    const length = slot.slider("length", "Length", [10, 20, 40, 100, 200, 400, 1000], usualLength(200, 40));
    const seed = () => (Number.isInteger(store.view.options.seed) ? store.view.options.seed : 0);
    const again = () => slot.set({ seed: seed() + 1, begun: undefined, within: undefined });
    slot.controls.append(
      html("button", { class: "primary", id: "write-again", onclick: again }, "Write again"),
    );

    /** @type {Choice[]} */
    let shown = [];
    slot.ask(
      "writing",
      (run) => ({
        row: store.row,
        steps: length(),
        begun: begunOf(run),
        draws: {
          temperature: temperature(),
          top_k: topK() === ALL ? null : topK(),
          top_p: topP(),
          seed: seed(),
        },
      }),
      (answer, run) => {
        const { choices } = /** @type {Writing} */ (answer);
        const firstNew = choices.findIndex((choice, at) => choice.id !== shown[at]?.id);
        shown = choices;
        const at = clamp(Math.trunc(store.view.options.at) || 0, 0, choices.length - 1);
        return [
          html(
            "div",
            { class: "text-and-guesses" },
            html("div", {}, written(slot, run, answer, at, firstNew), ending(run, answer)),
            html("div", {}, distribution(slot, run, answer, at)),
          ),
          ...remarks(
            temperature() === 0 &&
              "Greedy takes the top guess each time, so writing again gives the same text.",
            begunOf(run).length > 0 &&
              `It goes on from the ${count(begunOf(run).length, run.stepNoun)} that you chose.`,
          ),
        ];
      },
    );
  },
};

/** What was picked belongs to the text and the model that it was picked for. @param {Run} run */
function placeOf({ request, reply }) {
  const ids = reply.ids?.[store.row].slice(0, 2000) ?? [];
  return `${request.model?.id} ${reply.parameters} ${ids.reduce((sum, id) => (31 * sum + id) % 1e9, 0)}`;
}

/** @param {Run} run @returns {number[]} */
function begunOf(run) {
  const { begun, within } = store.view.options;
  return Array.isArray(begun) && within === placeOf(run) ? begun : [];
}

/** @param {Slot} slot @param {Run} run @param {Writing} answer @param {number} chosen @param {number} firstNew −1 if none is */
function written(slot, run, { start, choices }, chosen, firstNew) {
  const pace = Math.min(SLOWEST_TOKEN, WHOLE_TEXT / choices.length);
  const passage = prose(run, {
    label: "What it writes",
    start: start.length > LONGEST_START ? `…${start.slice(-LONGEST_START)}` : start,
    pieces: choices.map((choice) => choice.written),
    looks(at) {
      const isNew = firstNew >= 0 && at >= firstNew;
      return {
        class: `written${at === chosen ? " chosen" : ""}${isNew ? " new" : ""}`,
        style: isNew && `animation-delay: ${Math.round((at - firstNew) * pace)}ms`,
      };
    },
    describe(at) {
      const own = choices[at].candidates.find(({ id }) => id === choices[at].id);
      return [
        `“${visible(own?.token ?? "")}”: ${chanceText(own?.probability ?? 0)}`,
        "Click to see the others.",
      ];
    },
    pick: (at) => slot.set({ at }),
  });
  return keepScroll(slot.body, passage);
}

/** @param {Run} run @param {Writing} answer */
function ending(run, { start, choices, has_ended }) {
  const said = (has_ended ? choices.slice(0, -1) : choices).map((choice) => choice.written).join("");
  const isOpenEnded = storedModel(run.request)?.is_stream;
  const keep = () => adjust({ texts: [start + said] }, { options: { ...store.view.options, at: 0 } });
  return note(
    has_ended ? "It ended by itself." : `It was stopped after ${count(choices.length, run.stepNoun)}.`,
    " ",
    isOpenEnded && html("button", { class: "number-link", onclick: keep }, "Add this to the text"),
  );
}

/** @param {Slot} slot @param {Run} run @param {Writing} answer @param {number} at */
function distribution(slot, run, { choices, outputs }, at) {
  const { id: chosen, candidates, possible } = choices[at];
  /** @param {number} id */
  const pick = (id) =>
    slot.set({ at, begun: [...choices.slice(0, at).map((each) => each.id), id], within: placeOf(run) });
  /** @param {HTMLElement | string} name @param {number} probability @param {number} chance */
  const row = (name, probability, chance) =>
    html(
      "tr",
      { class: chance === 0 && "ruled-out" },
      html("th", {}, name),
      html("td", {}, shareBar(probability, chanceText(probability), "rival")),
      html("td", {}, shareBar(chance, chance === 0 ? "cut" : chanceText(chance))),
    );
  const rows = candidates.map(({ id, token, probability, chance }) => {
    const attributes = {
      "aria-pressed": String(id === chosen),
      title: "Go on from here",
      onclick: () => pick(id),
    };
    return row(html("button", attributes, html("bdi", {}, visible(token))), probability, chance);
  });
  /** @param {"probability" | "chance"} name */
  const rest = (name) => Math.max(1e-12, 1 - candidates.reduce((sum, each) => sum + each[name], 0));
  const othersMay = possible > candidates.filter(({ chance }) => chance > 0).length;
  if (outputs > candidates.length)
    rows.push(
      row(`${count(outputs - candidates.length)} more`, rest("probability"), othersMay ? rest("chance") : 0),
    );

  /** @param {number} by @param {string} label @param {string} arrow */
  const stepper = (by, label, arrow) => {
    const onclick = () => slot.set({ at: clamp(at + by, 0, choices.length - 1) });
    return html("button", { class: "icon quiet", "aria-label": label, title: label, onclick }, arrow);
  };
  const heads = ["", "its guess", "chance to be drawn"].map((head) => html(head ? "th" : "td", {}, head));
  return [
    html(
      "h3",
      { class: "stepping" },
      stepper(-1, "The token before", "‹"),
      `Token ${at + 1} of ${choices.length}`,
      stepper(1, "The next token", "›"),
      html("small", {}, `${count(possible)} of ${count(outputs)} can be drawn`),
    ),
    html("table", { class: "shares candidates" }, html("tr", { class: "heads" }, heads), rows),
  ];
}
