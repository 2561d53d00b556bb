// The trained models: the open one's card, and what it makes of each sentence.

import { facts, labelledWords, scoreLine } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { count, percent, precise, quantity, signed, visible } from "lens/format.js";
import { isStored, storedModel, tokenizerOf } from "lens/model/stored.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

const MOST_ROWS = 12;

export function mountTrained() {
  /** @type {StoredModel | undefined} */
  let shown;
  store.on(["request"], () => {
    const model = storedModel(store.request);
    document.body.classList.toggle("trained", isStored(store.request));
    find("#model-card").hidden = !model;
    find("#sentences-field").hidden = Boolean(model?.features.length);
    if (model && model !== shown) fill(find("#model-card"), card(model));
    shown = model;
  });
  store.on(["run", "row", "baseline", "numbers"], () => {
    const { run } = store;
    find("#said").hidden = !run || !isStored(run.request);
    if (run && isStored(run.request)) fill(find("#said ol"), said(run));
  });
}

/** @param {StoredModel} model */
function card({ name, architecture, parameters, description, score, overlap, data, credit, weaknesses }) {
  return [
    html(
      "h2",
      {},
      html("bdi", {}, name),
      " ",
      html("small", {}, `${architecture}, ${count(parameters, "parameter")}`),
    ),
    description && html("p", {}, description),
    score && scoreLine(score, overlap),
    facts({ Weaknesses: weaknesses, Data: data, Credit: credit }),
  ];
}

/** @param {Run} run */
function said(run) {
  const first = Math.floor(store.row / MOST_ROWS) * MOST_ROWS;
  return run.reply.predictions.slice(first, first + MOST_ROWS).map((prediction, at) => {
    const row = first + at;
    const place = { value: row + 1, "aria-current": row === store.row && "true" };
    return html("li", { ...place, onclick: () => store.look({ row }) }, answer(run, row, prediction));
  });
}

/** @param {Run} run @param {number} row @param {Json} prediction */
function answer(run, row, prediction) {
  if (run.medium?.kind === "series") return forecast(run, row, prediction);
  const gap = tokenizerOf(run.request) === "characters" ? "" : " ";
  if (
    typeof [prediction].flat(2)[0] === "number" &&
    (run.drawing.output !== "softmax" || !run.outputsEachStep)
  ) {
    const numbers = [run.outputsEachStep ? prediction.at(-1) : prediction].flat();
    return [
      html(
        "b",
        {},
        numbers
          .slice(0, 6)
          .map((each) => precise(each))
          .join(", "),
      ),
      numbers.length > 6 && ", …",
      run.outputsEachStep &&
        prediction.length > 1 &&
        html("small", {}, ` at the last of ${prediction.length} steps`),
    ];
  }
  if (Array.isArray(prediction) && run.drawing.is_language_model)
    return ["Next: ", html("b", {}, html("bdi", {}, `“${visible(String(prediction.at(-1)))}”`))];
  if (Array.isArray(prediction)) {
    const words = run
      .realSteps(run.outputSide, row)
      .map((step) => (run.reply.tokens ? run.word(run.outputSide, row, step) : ""));
    return labelledWords(words, prediction.map(String), gap);
  }
  if (run.drawing.readout === "feedback")
    return [html("span", {}, run.request.texts?.[row], gap), html("b", {}, prediction)];
  const [first, stop] = run.drawing.rows;
  const hasShare = !run.outputsEachStep && row >= first && row < stop && run.drawing.output === "softmax";
  return [
    html("b", {}, prediction || "(nothing)"),
    hasShare && ` ${percent(run.drawing.guesses.values[row - first][0])}`,
    run.drawing.output === "sigmoid" &&
      !run.outputsEachStep &&
      ` Y = ${precise(run.value({ kind: "values", name: "y", index: [row, 0] }))}`,
  ];
}

/** @param {Run} run @param {number} row @param {number[]} said */
function forecast({ request, medium }, row, said) {
  /** @param {number[]} values */
  const listed = (values) =>
    values
      .slice(0, 4)
      .map((each) => quantity(each, 6))
      .join(", ") + (values.length > 4 ? ", …" : "");
  const [last, later] = [request.inputs[row].at(-1)[medium?.column ?? 0], request.targets?.[row]];
  const beside = [
    (store.view.baseline || storedModel(request)?.origin) &&
      `${signed(said[0] - last)} on the last value, ${quantity(last, 6)}`,
    later != null && `really ${listed([later].flat())}`,
  ];
  return [html("b", {}, listed(said)), " ", html("small", {}, beside.filter(Boolean).join(" · "))];
}
