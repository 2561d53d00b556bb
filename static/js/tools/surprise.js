// A text as a language model reads it: painted with its surprise or with one unit, beside simpler models.

import { post } from "lens/api.js";
import { html } from "lens/dom.js";
import { css, inkOn, legend, painter, upperLegend } from "lens/draw/colour.js";
import { scaleFor } from "lens/draw/plain.js";
import { chanceText, keepScroll, prose, shareBar } from "lens/draw/prose.js";
import { count, precise, quantity, visible } from "lens/format.js";
import { select } from "lens/model/address.js";
import { unitTensors } from "lens/model/cells.js";
import { storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";
import { remarks, verdict } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Slot } from "lens/tools/slot.js" */
/** @typedef {{token: string, probability: number}} Guess */
/** @typedef {{written: string, step: number, bits: number | null, expected: Guess | null, is_unknown: boolean, value: number | null}} Token */
/** @typedef {{title: string, bits: number | null, perplexity: number | null}} Rival */
/** @typedef {{tokens: Token[], next: Guess[], scored: number, rivals: Rival[]}} Surprise */
/** @typedef {{jobs: {title: string, name: string, unit: number, correlation: number}[], tokens: number}} Jobs */

const MOST_BITS = 10;
const SURPRISE = "surprise";

/** @type {Tool} */
export const surprise = {
  id: "surprise",
  question: "How surprised is it by this text?",
  notice: "It guesses each token from those before. The less likely it found one, the more bits that costs.",
  applies: (run) => run.drawing.is_language_model,
  open(slot) {
    const paint = slot.list("paint", "Paint", (run) => [[SURPRISE, "surprise"], ...unitTensors(run)]);
    const unit = slot.whole("unit", "Unit", 0, "0");

    /** @type {{of: string, found: Jobs} | undefined} they depend on the stored model alone */
    let known;
    /** @param {Json} question */
    const both = async (question) => {
      const { model } = question;
      const of = JSON.stringify(model);
      if (model?.id && known?.of !== of) known = { of, found: await post("jobs", { model, ids: [[1]] }) };
      return { ...(await post("surprise", question)), question, jobs: model?.id && known?.found };
    };
    slot.ask(
      both,
      (run) => {
        if (paint() === SURPRISE) return { row: store.row };
        return {
          row: store.row,
          name: paint(),
          unit: Math.min(unit() ?? 0, run.laneOrTop(paint()).units - 1),
        };
      },
      (answer, run) => {
        const { name, unit } = answer.question;
        slot.offer("unit", Boolean(name));
        return [
          html(
            "div",
            { class: "text-and-guesses" },
            html(
              "div",
              {},
              painted(slot, run, answer.tokens, name, unit),
              jobs(slot, run, answer.jobs, name, unit),
            ),
            html("div", {}, guesses(answer.next), rivals(run, answer)),
          ),
          ...conclusion(run, answer),
        ];
      },
    );
  },
};

/** @param {Slot} slot @param {Run} run @param {Token[]} tokens @param {string | undefined} name @param {number} unit */
function painted(slot, run, tokens, name, unit) {
  const values = tokens.map((token) => (name ? token.value : token.bits));
  const ofUnit = name && run.isGate(name) ? { signed: false, limit: 1 } : scaleFor(values);
  const scale = name ? ofUnit : { signed: true, limit: MOST_BITS };
  const paint = painter(scale);
  const subject = name ? `${run.symbol("values", name)}[${unit}]` : "Surprise";
  const passage = prose(run, {
    label: `The text, painted with: ${subject}`,
    pieces: tokens.map(({ written }) => written),
    looks(at) {
      const colour = paint(values[at] ?? Number.NaN);
      const isBare = !name && !tokens[at].expected;
      const style = !isBare && `background: ${css(colour)}; color: ${inkOn(colour)}`;
      return { style, class: tokens[at].is_unknown && "unknown" };
    },
    describe: (at) => description(tokens[at], name && subject),
    pick(at) {
      const { step } = tokens[at];
      /** @type {Address} */
      const address = name
        ? { kind: "values", name, index: [store.row, step, unit] }
        : { kind: "values", name: "step_losses", index: [store.row, step - 1] };
      if (run.contains(address) && (name || run.isCounted(address.index))) select(address);
    },
  });
  const key = name ? legend(scale) : upperLegend(["0", `${MOST_BITS} bits or more`]);
  const meaning = name ? `${subject}, once each ${run.stepNoun} is read.` : "";
  return [keepScroll(slot.body, passage), note(key, meaning)];
}

/** @param {Token} token @param {string | undefined} unit @returns {[string, ...string[]]} */
function description({ written, bits, expected, is_unknown, value }, unit) {
  const cost = expected ? `${precise(bits, 3)} bits, or ${chanceText(2 ** -(bits ?? NaN))}` : "not scored";
  return [
    `“${visible(written)}”: ${cost}`,
    expected
      ? `Its top guess was “${visible(expected.token)}”, ${chanceText(expected.probability)}.`
      : "Nothing comes before it to guess by.",
    ...(is_unknown ? ["It is not in the vocabulary, and is scored as the stand-in."] : []),
    ...(unit ? [`${unit} = ${precise(value, 3)}`] : []),
  ];
}

/** @param {Guess[]} next */
function guesses(next) {
  const rows = next
    .slice(0, 5)
    .map(({ token, probability }) =>
      html("tr", {}, html("th", {}, html("bdi", {}, visible(token))), html("td", {}, shareBar(probability))),
    );
  return html("table", { class: "shares next" }, html("caption", {}, "What it expects next"), rows);
}

/** @param {Run} run @param {Surprise} answer */
function rivals(run, { rivals }) {
  const worst = Math.max(...rivals.map(({ bits }) => bits ?? 0));
  const rows = rivals.map(({ title, bits, perplexity }, at) =>
    html(
      "tr",
      {},
      html("th", {}, title),
      html("td", {}, shareBar((bits ?? 0) / worst, bits?.toFixed(2) ?? "NaN", at ? "rival" : "")),
      html("td", {}, quantity(perplexity, 3)),
    ),
  );
  const heads = ["On this text", `bits a ${run.stepNoun}`, "perplexity"].map((head) => html("th", {}, head));
  return (
    rows.length > 0 && html("table", { class: "shares rivals" }, html("tr", { class: "heads" }, heads), rows)
  );
}

/** @param {Run} run @param {Surprise} answer */
function conclusion(run, { tokens, rivals, scored }) {
  const [own, ...others] = rivals;
  if (!own) return [verdict(`Type one more ${run.stepNoun}, and there is something to score.`)];
  if (own.bits === null) return [verdict("Its outputs have overflowed or are undefined.")];
  const worst = tokens.reduce((most, token) => ((token.bits ?? 0) > (most.bits ?? 0) ? token : most));
  const unknown = tokens.filter(({ is_unknown }) => is_unknown).length;
  return [
    verdict(
      `Over ${count(scored, run.stepNoun)}, it is as unsure as if it chose among ${quantity(own.perplexity, 3)} equally likely ones each time.`,
      `The greatest surprise is “${visible(worst.written)}”, at ${precise(worst.bits, 3)} bits.`,
    ),
    ...remarks(
      others.length > 1
        ? "An n-gram looks up how often each token followed the n − 1 before it, in the text that the network was trained on."
        : storedModel(run.request) &&
            "This model's file has no counts of its training text, so no n-gram stands beside it.",
      unknown > 0 &&
        `${count(unknown, run.stepNoun)} outside its vocabulary ${unknown === 1 ? "is" : "are"} underlined, and scored as the stand-in.`,
    ),
  ];
}

/** @param {Slot} slot @param {Run} run @param {Jobs | undefined} found @param {string | undefined} name @param {number} unit */
function jobs(slot, run, found, name, unit) {
  if (!found?.jobs.length) return [];
  const buttons = found.jobs.map((job) => {
    const isPainted = job.name === name && job.unit === unit;
    const onclick = () => slot.set(isPainted ? { paint: SURPRISE } : { paint: job.name, unit: job.unit });
    const which = `${run.symbol("values", job.name)}[${job.unit}], r = ${precise(job.correlation, 2)}`;
    return html("button", { "aria-pressed": String(isPainted), onclick }, `${job.title} · ${which}`);
  });
  return [
    html("h3", {}, "Units with a job"),
    html("div", { class: "pills jobs" }, buttons),
    ...remarks(
      `Each is the unit that follows its job best. The correlation r is measured on ${count(found.tokens, run.stepNoun)} that had no say in choosing it.`,
      run.request.edits?.length && "They were found before the edits.",
    ),
  ];
}
