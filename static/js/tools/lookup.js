// A lookup in the embedding, shown as the product that it equals: one-hot × E = X.

import { clamp, html, range, svg } from "lens/dom.js";
import { scaleOf } from "lens/draw/colour.js";
import { Grid } from "lens/draw/grid.js";
import { plainGrid } from "lens/draw/plain.js";
import { Surface } from "lens/draw/surface.js";
import { count, fit, sentences, visible } from "lens/format.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */

const MOST = { steps: 8, words: 12, features: 24 };
const [ROW, TOP, LEFT, HOT] = [19, 40, 76, 26];

/** @type {Tool} */
export const lookup = {
  id: "lookup",
  question: "How does a word become a vector?",
  notice: "An id is a label, not a size. Its single 1 picks one row of E, so the product is only a lookup.",
  applies: (run) => run.has("weights", "embedding"),
  open(slot) {
    const surface = new Surface(html("div"), slot.signal);
    const omitted = note();
    slot.show([html("div", { class: "scrolls" }, surface.element), omitted]);
    slot.on(["run", "row", "axis", "theme", "numbers"], () => {
      if (store.run && lookup.applies?.(store.run)) omitted.textContent = draw(store.run, surface);
    });
  },
};

/** @param {Run} run @param {Surface} surface @returns {string} what the picture leaves unsaid */
function draw(run, surface) {
  const [ids, [words, features]] = [
    run.reply.ids?.[store.row] ?? [],
    run.tensor("weights", "embedding").shape,
  ];
  const [inView] = timeline.visibleSteps(run, "encoder");
  const first = clamp(ids.length - MOST.steps, 0, inView);
  const steps = range(first, Math.min(ids.length, first + MOST.steps));
  const candidates = new Set([...steps.map((step) => ids[step]), ...range(0, Math.min(words, MOST.words))]);
  const shown = [...candidates].slice(0, MOST.words).sort((a, b) => a - b);
  const across = { axis: 1, span: /** @type {Span} */ ([0, Math.min(features, MOST.features)]) };
  const width = clamp(across.span[1] * 42, 42, 150);
  const [eLeft, height] = [
    LEFT + shown.length * HOT + 96,
    TOP + ROW * Math.max(shown.length, steps.length) + 4,
  ];
  const xLeft = eLeft + width + 44;

  const oneHot = plainGrid({
    rows: [0, steps.length],
    columns: [0, shown.length],
    at: (row, column) => Number(ids[steps[row]] === shown[column]),
    bounds: { x: LEFT, y: TOP, width: shown.length * HOT, height: steps.length * ROW },
    scale: { signed: false, limit: 1 },
    describe: (row) => [`“${run.word("encoder", store.row, steps[row])}” has id ${ids[steps[row]]}`],
  });
  const table = shown.map(
    (id, at) =>
      new Grid(
        "weights",
        "embedding",
        [id, 0],
        { x: eLeft, y: TOP + at * ROW, width, height: ROW },
        { across },
      ),
  );
  const vectors = steps.map(
    (step, at) =>
      new Grid(
        "values",
        "x",
        [store.row, step, 0],
        { x: xLeft, y: TOP + at * ROW, width, height: ROW },
        { across: { ...across, axis: 2 } },
      ),
  );
  const scale = scaleOf(run, "weights", "embedding");
  const names = new Map(Object.entries(run.reply.vocabulary).map(([word, id]) => [id, visible(word)]));
  /** @param {number} x @param {number} row @param {string} text @param {string} style */
  const beside = (x, row, text, style) =>
    svg("text", { x, y: TOP + row * ROW + 13, class: `small ${style}` }, fit(text, 68, 11));
  /** @param {number} x @param {string} name @param {number[]} shape */
  const title = (x, name, shape) =>
    svg("text", { x, y: 16 }, svg("tspan", { class: "strong" }, `${name} `), shape.join("×"));

  surface.show({
    width: xLeft + width + 84,
    height,
    description: "A one-hot row for each word, times the embedding, equals the words' vectors.",
    regions: [...table, ...vectors],
    elements: [
      title(LEFT, "one-hot", [ids.length, words]),
      title(eLeft, "E", [words, features]),
      title(xLeft, "X", [ids.length, features]),
      oneHot,
      ...[...table, ...vectors].map((grid) => grid.draw(run, { scale })),
      ...shown.flatMap((id, at) => [
        svg("text", { x: LEFT + (at + 0.5) * HOT, y: TOP - 5, class: "tiny middle" }, id),
        beside(eLeft - 5, at, `${id ? (names.get(id) ?? "") : "pad"} ${id}`, "end axis-word"),
      ]),
      ...steps.flatMap((step, at) => [
        beside(LEFT - 6, at, run.word("encoder", store.row, step), "end axis-time"),
        beside(xLeft + width + 6, at, run.word("encoder", store.row, step), "axis-time"),
      ]),
      svg("text", { x: LEFT + shown.length * HOT + 16, y: TOP + 16, class: "operator" }, "×"),
      svg("text", { x: xLeft - 22, y: TOP + 16, class: "operator" }, "="),
    ],
  });
  const parts = [
    steps.length < ids.length && `${steps.length} of the ${count(ids.length, "step")}`,
    shown.length < words && `${shown.length} of the ${count(words)} ids`,
    features > MOST.features && `the first ${MOST.features} features`,
  ].filter(Boolean);
  return sentences(
    parts.length > 0 && `Showing ${parts.join(", ")}.`,
    run.isHeld("x", store.row) && "Where an edit holds X, it is not the row of E.",
    run.before && "E and X show how the edits changed them, so they need not match.",
  );
}
