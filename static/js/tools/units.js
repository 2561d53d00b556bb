// What a unit means: which ones the answer needs, each painted on text, and passages where the same ones fire.

import { post } from "lens/api.js";
import { html } from "lens/dom.js";
import { css, inkOn, legend, painter } from "lens/draw/colour.js";
import { scaleFor } from "lens/draw/plain.js";
import { count, percent, precise, visible } from "lens/format.js";
import { selected } from "lens/model/address.js";
import { unitTensors } from "lens/model/cells.js";
import { isGate } from "lens/model/edit-names.js";
import { silencing } from "lens/model/edits.js";
import { tokenizerOf } from "lens/model/stored.js";
import { store } from "lens/store.js";
import { note } from "lens/tools/slot.js";
import { editButton } from "lens/views/edit-controls.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Scale } from "lens/draw/colour.js" */
/** @import { Slot } from "lens/tools/slot.js" */
/** @typedef {{tokens: string[], values: number[], span: Span | null, likeness: number | null}} Passage */
/** @typedef {{answer: string, output: number, step: number | null, units: {unit: number, without: number, answer_without: string}[]}} Ranking */
/** @typedef {{rows: Passage[], passages: Passage[], firing: {unit: number, sign: number}[], searched: number}} Search */

const [MOST_RANKED, MOST_FIRING, MOST_TOKENS] = [6, 24, 600];

/** @type {Tool} */
export const units = {
  id: "units",
  question: "What does a unit mean?",
  notice: "One unit is painted on the text. In a trained model, some follow a thing that has a name.",
  open(slot) {
    const name = slot.list("tensor", "Paint", unitTensors);
    const unit = slot.whole("unit", "Unit", 0, "top");
    const threshold = slot.slider(
      "threshold",
      "On from",
      [0.1, 0.2, 0.3, 0.5, 0.7, 0.9],
      0.3,
      (share) => `${percent(share)} of its peak`,
    );

    /** @param {Json} question */
    const both = async ({ name, unit, span, threshold, step, ...request }) => {
      /** @type {Ranking} */
      const ranking = await post("ranking", { ...request, lane: name.split(".")[0], step });
      const painted = unit ?? ranking.units[0].unit;
      return {
        ranking,
        name,
        unit: painted,
        search: await post("units", { ...request, name, unit: painted, span, threshold }),
      };
    };
    slot.ask(
      both,
      (run) => ({
        row: store.row,
        name: name(),
        unit: unit() && Math.min(unit() ?? 0, run.laneOrTop(name()).units - 1),
        span: spanOf(run, name()),
        threshold: threshold(),
        step: selectedStep(run),
      }),
      (answer, run) => {
        slot.offer("threshold", spanOf(run, answer.name) !== undefined);
        return [...ranked(slot, run, answer), ...searched(slot, run, answer)];
      },
    );
  },
};

/** @param {Run} run */
function selectedStep(run) {
  const address = selected();
  const isOutput =
    address && ["y", "logits", "step_losses"].includes(address.name) && address.index[0] === store.row;
  return isOutput && run.outputsEachStep ? address.index[1] : undefined;
}

/** The span belongs to the sentence that it was chosen in. @param {Run} run @param {string} name @returns {Span | undefined} */
function spanOf(run, name) {
  const { span, within } = store.view.options;
  return Array.isArray(span) && within === placeOf(run, name) ? [span[0], span[1]] : undefined;
}

/** @param {Run} run @param {string} name */
function placeOf(run, name) {
  const { side } = run.laneOrTop(name);
  return `${side} ${store.row} ${run.steps(side)} ${run.sentence(store.row).slice(0, 40)}`;
}

/** @param {Slot} slot @param {Run} run @param {{ranking: Ranking, name: string, unit: number}} answer */
function ranked(slot, run, { ranking, name, unit }) {
  const written =
    run.drawing.output === "linear"
      ? precise
      : (/** @type {number} */ share) => `${precise(100 * share, 4)}%`;
  const largestFall = Math.max(0, ranking.output - ranking.units[0].without) || 1;
  const where = ranking.step === null ? "" : ` at “${run.word(run.outputSide, store.row, ranking.step)}”`;
  const buttons = ranking.units
    .slice(0, MOST_RANKED)
    .map((each) =>
      html(
        "button",
        { "aria-pressed": String(each.unit === unit), onclick: () => slot.set({ unit: each.unit }) },
        html("b", {}, `unit ${each.unit}`),
        html("i", { style: `--share: ${Math.max(0, (ranking.output - each.without) / largestFall)}` }),
        html(
          "small",
          {},
          written(each.without),
          each.answer_without !== ranking.answer && `, says “${visible(each.answer_without)}”`,
        ),
      ),
    );
  const lane = run.laneOrTop(name);
  const silence = editButton(silencing(lane, unit), "Silence it");
  // Silencing changes the ranking, and the unit on show would be whichever then came first.
  silence.addEventListener("click", () => slot.set({ unit }));
  const caveats = [
    ranking.units.length < lane.units &&
      `Only the ${ranking.units.length} of ${lane.units} units that the gradient points to were tried.`,
    run.drawing.free && "What was fed back is kept as it is here; a silenced unit may change that too.",
    run.reply.loss_curve.length > 0 &&
      "The weights are kept as they are here; a silenced unit also changes the steps of descent.",
  ].filter(Boolean);
  return [
    html(
      "h3",
      {},
      run.drawing.output === "linear"
        ? `Its largest output${where}, Y as the network gives it, is ${written(ranking.output)}. Without one unit it would be:`
        : `The top answer${where} is “${visible(ranking.answer)}”, ${written(ranking.output)}. Without one unit it would be:`,
    ),
    html("div", { class: "ranking" }, buttons),
    caveats.length > 0 && note(caveats.join(" ")),
    html(
      "h3",
      { class: "with-action" },
      `Unit ${unit} of ${run.symbol("values", name)}${lane.title && ` (${lane.title})`} on your ${run.noun}s`,
      silence,
    ),
  ];
}

/** @param {Slot} slot @param {Run} run @param {{search: Search, name: string, unit: number}} answer */
function searched(slot, run, { search, name, unit }) {
  const { rows, passages, firing } = search;
  const values = [...rows, ...passages].map((passage) => passage.values);
  const scale = isGate(name) ? { signed: false, limit: 1 } : scaleFor(values);
  const span = spanOf(run, name);
  /** A first click starts a span, a second ends it, and a third starts afresh. @param {number} at */
  const choose = (at) => {
    const isBegun = span && span[1] - span[0] === 1;
    const next = !isBegun
      ? [at, at + 1]
      : at === span[0]
        ? undefined
        : [Math.min(at, span[0]), Math.max(at + 1, span[1])];
    slot.set({ span: next, within: next && placeOf(run, name) });
  };
  const style = `painted by-${tokenizerOf(run.request)}`;
  const chips = firing
    .slice(0, MOST_FIRING)
    .map((each) =>
      html(
        "button",
        { "aria-pressed": String(each.unit === unit), onclick: () => slot.set({ unit: each.unit }) },
        `${each.sign < 0 ? "−" : "+"}${each.unit}`,
      ),
    );
  return [
    html(
      "ul",
      { class: style },
      painted({ ...rows[0], span: span ?? null }, scale, choose),
      rows.slice(1).map((row) => painted(row, scale)),
    ),
    note(
      legend(scale),
      " Click a step of the first line, and then another, to find passages like that span.",
    ),
    span &&
      html(
        "h3",
        {},
        `${count(firing.length, "unit")} ${firing.length === 1 ? "switches" : "switch"} on for this span`,
      ),
    span &&
      (firing.length
        ? html("div", { class: "pills" }, chips)
        : note("Lower the threshold, or choose a shorter span.")),
    passages.length > 0 &&
      html(
        "h3",
        {},
        span ? "Where the same units fire " : "Where this unit moves most ",
        html("small", {}, `of ${count(search.searched, "passage")}`),
      ),
    html(
      "ul",
      { class: `${style} found` },
      passages.map((passage) => painted(passage, scale)),
    ),
  ];
}

/** @param {Passage} passage @param {Scale} scale @param {(at: number) => void} [choose] */
function painted({ tokens, values, span, likeness }, scale, choose) {
  const paint = painter(scale);
  const words = tokens.slice(0, MOST_TOKENS).map((token, at) => {
    const colour = paint(values[at] ?? Number.NaN);
    const isChosen = span !== null && at >= span[0] && at < span[1];
    const looks = {
      style: `background: ${css(colour)}; color: ${inkOn(colour)}`,
      title: precise(values[at], 3),
      class: isChosen && "chosen",
    };
    return choose
      ? html(
          "button",
          { ...looks, "aria-pressed": String(isChosen), onclick: () => choose(at) },
          visible(token),
        )
      : html("bdi", looks, visible(token));
  });
  return html(
    "li",
    {},
    words,
    tokens.length > MOST_TOKENS && "…",
    likeness !== null && html("small", {}, `${percent(likeness)} alike`),
  );
}
