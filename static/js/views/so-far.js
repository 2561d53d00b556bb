// Under each word: what a classifier would answer, were its input to end there.

import { fill, find, range, svg } from "lens/dom.js";
import { gutterLabel, overSteps, pictureOnAxis } from "lens/draw/plain.js";
import { fit, percent, widthOf } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{step: number, output: number, share: number}} Guess */

const [SWING, BARS, LEAST_NAMED] = [40, 24, 62];

/** @param {Run} run @param {number} row @param {number} step @returns {Guess | null} */
export function guessAt(run, row, step) {
  const guess = run.drawing.so_far?.[row - run.drawing.rows[0]]?.[step];
  return guess ? { step, output: guess[0], share: guess[1] } : null;
}

/** An answer has the same colour here as on the map of the states. @param {number} output */
export function colourOfAnswer(output) {
  return `var(--kind-${output % 10})`;
}

/** @param {HTMLElement} element */
export function mountSoFar(element) {
  keepDrawn(find(".time-axis"), ["axis", "row", "cursor"], (run) => {
    element.hidden = !run.drawing.so_far;
    const hasTwoAnswers = run.tensor("values", "y").shape[1] <= 2;
    const height = element.hidden ? 0 : hasTwoAnswers ? SWING : BARS;
    document.documentElement.style.setProperty("--so-far", `${height}px`);
    if (element.hidden) return;

    const guesses = range(...timeline.visibleSteps(run, "encoder")).flatMap(
      (step) => guessAt(run, store.row, step) ?? [],
    );
    const told = changesIn(guesses).map(
      ({ step, output }) => `${run.outputName(output)} from “${run.word("encoder", store.row, step)}”`,
    );
    const isSampled = run.realSteps("encoder", store.row).some((step) => !guessAt(run, store.row, step));
    const title =
      timeline.gutter > 100 ? (isSampled ? "Its guess, at some steps" : "Its guess so far") : "So far";
    const note = hasTwoAnswers ? fit(`↑ ${run.outputName(1)}, ↓ ${run.outputName(0)}`, 164, 10) : "";
    const drawn = hasTwoAnswers ? swing(run, guesses) : bars(run, guesses);
    fill(
      find(".plot", element),
      pictureOnAxis(height, `Its guess so far: ${told.join(", ")}.`, [gutterLabel(16, title, note)], drawn),
    );
  });
}

/** @param {Guess[]} guesses */
function changesIn(guesses) {
  return guesses.filter(
    ({ step, output }, at) => output !== guesses[at - 1]?.output || step > guesses[at - 1].step + 1,
  );
}

/** Up for one answer and down for the other, as far as it is sure. @param {Run} run @param {Guess[]} guesses */
function swing(run, guesses) {
  const middle = SWING / 2;
  const { x, width } = overSteps("encoder", timeline.visibleSteps(run, "encoder"), 0, 0);
  const drawn = guesses.map((guess) => {
    const height = Math.max(1, (2 * guess.share - 1) * (middle - 2));
    return bar(run, guess, guess.output ? middle - height : middle, height);
  });
  const names = named(run, guesses, ({ output }) => (output ? middle + 13 : middle - 5));
  return [svg("path", { d: `M${x} ${middle}h${width}`, class: "rule" }), ...drawn, ...names];
}

/** @param {Run} run @param {Guess[]} guesses */
function bars(run, guesses) {
  const drawn = guesses.map((guess) => {
    const height = (BARS - 4) * guess.share;
    return bar(run, guess, BARS - 3 - height, height, "behind");
  });
  return [...drawn, ...named(run, guesses, () => 15)];
}

/** @param {Run} run @param {number} step */
function progressAt(run, step) {
  const [lane] = run.lanes;
  return lane.side === "encoder" ? run.moments.progress(run.moments.of(lane, step), store.view.cursor) : "";
}

/** @param {Run} run @param {Guess} guess @param {number} y @param {number} height */
function bar(run, { step, output, share }, y, height, style = "") {
  const { x, width } = overSteps("encoder", [step, step + 1], y, height);
  const inset = width >= 20 ? 2 : 0.25;
  return svg(
    "rect",
    {
      ...{ x: x + inset, y, width: Math.max(0.5, width - 2 * inset), height, rx: inset },
      class: `so-far ${style} ${progressAt(run, step)}`,
      style: `fill: ${colourOfAnswer(output)}`,
    },
    svg("title", {}, `${run.outputName(output)} ${percent(share)}`),
  );
}

/** In narrow columns, a stretch of one answer is named once. @param {Run} run @param {Guess[]} guesses @param {(guess: Guess) => number} level */
function named(run, guesses, level) {
  const isRoomy = timeline.columnWidth >= LEAST_NAMED;
  const starts = isRoomy ? guesses : changesIn(guesses);
  const withShare = (/** @type {Guess} */ { output, share }) => `${run.outputName(output)} ${percent(share)}`;
  const hasShares =
    isRoomy && guesses.every((guess) => widthOf(withShare(guess), 11) <= timeline.columnWidth - 3);
  return starts.map((guess, at) => {
    const last = guesses.findLast(({ step }) => step < (starts[at + 1]?.step ?? Infinity)) ?? guess;
    const stop = last.step + 1;
    const { x, width } = overSteps("encoder", [guess.step, stop], 0, 0);
    const name = run.outputName(guess.output);
    const text = hasShares ? withShare(guess) : fit(name, width - 3, 11);
    const place = { x: x + width / 2, y: level(guess), "data-step": guess.step };
    const style = `small middle guess-so-far ${progressAt(run, guess.step)}`;
    return (text === name || width > 30) && svg("text", { ...place, class: style }, text);
  });
}
