// The runs as they go: a line of progress for each, the curves, and one moment of training to look into.

import { scoreLine, scoreText } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { count } from "lens/format.js";
import { drawCurves } from "lens/train/curves.js";
import { drawLengths } from "lens/train/lengths.js";
import { drawMaps } from "lens/train/maps.js";
import { probes, samples } from "lens/train/moment.js";
import { state } from "lens/train/state.js";

/** @import { Run } from "lens/train/run.js" */
/** @import { Runner } from "lens/train/runner.js" */

export function mountBoard() {
  const [board, scrubber] = [find("#board"), /** @type {HTMLInputElement} */ (find("#snapshot"))];
  let step = Infinity; // the newest snapshot, and at the end the saved one, until the user scrubs
  /** @type {Run | null} */
  let drawn = null;
  let frame = 0;
  /** The scrubber's stops. The last is the newest, or the saved weights, whichever step they are of. */
  const stops = () => {
    const runners = drawn?.runners ?? [];
    const steps = [...new Set(runners.flatMap(({ snapshots }) => snapshots.map((each) => each.step)))];
    steps.sort((a, b) => a - b);
    if (steps.length === 0) return [];
    const isLastShown = runners.every(
      (runner) => runner.at(Infinity)?.step === runner.snapshots.at(-1)?.step,
    );
    return [...(isLastShown ? steps.slice(0, -1) : steps), Infinity];
  };

  const draw = () => {
    if (drawn !== state.run) [drawn, step] = [state.run, Infinity];
    board.hidden = !drawn;
    if (!drawn) return find("#runners").replaceChildren();
    const { runners } = drawn;
    showSummary(drawn);
    showRunners(drawn);
    const all = stops();
    find("#watching").hidden = all.length === 0;
    if (all.length === 0) return;
    scrubber.max = String(all.length - 1);
    scrubber.valueAsNumber = all.indexOf(step);
    find("#moment").textContent = scrubber.ariaValueText = momentName(runners, step);
    drawLengths(runners); // first, since it takes a share of the curves' room
    drawCurves(runners, step);
    find("#inside").classList.toggle("alone", runners.length === 1);
    drawMaps(find("#maps"), runners, step);
    fill(find("#probes"), probes(runners, step, find("#probes").clientWidth));
    fill(find("#samples"), samples(runners, step, find("#samples").clientWidth));
  };
  const redraw = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };

  state.on("run", () => (drawn === state.run ? redraw() : draw()));
  for (const type of ["resize", "themechange"]) addEventListener(type, redraw);
  scrubber.addEventListener("input", () => {
    step = stops()[scrubber.valueAsNumber];
    redraw();
  });
}

/** @param {Runner[]} runners @param {number} step */
function momentName(runners, step) {
  if (step === Infinity && runners.some(({ result }) => result)) return "As saved";
  const shown = Math.max(...runners.map((runner) => runner.at(step)?.step ?? 0));
  return shown ? `After ${count(shown, "step")}` : "Before training";
}

/** Only what has changed is written, or a screen reader would say it again. @param {string} selector @param {HTMLElement[]} parts */
function say(selector, parts) {
  const element = find(selector);
  element.hidden = parts.length === 0;
  if (element.textContent !== parts.map((part) => part.textContent).join("")) fill(element, parts);
}

/** The data, what went wrong, and who won. @param {Run} run */
function showSummary({ runners, problem, verdict }) {
  const start = runners[0]?.start;
  const sizes =
    start &&
    ` ${count(start.examples, start.task === "stream" ? "line" : "example")} to train on, ${count(start.held_out)} held out`;
  say("#trained-on", start ? [html("bdi", {}, start.data), html("small", {}, sizes)] : []);
  say("#run-problem", problem ? [html("span", {}, problem)] : []);
  say(
    "#verdict",
    verdict
      ? [
          html("b", {}, verdict.headline),
          ...verdict.reasons.map((reason) => html("p", {}, reason)),
          html("p", { class: "hint" }, verdict.basis),
        ]
      : [],
  );
}

/** @type {WeakMap<Runner, HTMLElement>} a finished line is kept, so that its link stays under the pointer */
const finished = new WeakMap();

/** @param {Run} run */
function showRunners(run) {
  const list = find("#runners");
  const runners = run.runners.filter(({ start }) => start || run.isRunning);
  list.hidden = runners.length === 0;
  while (list.children.length > runners.length) list.lastChild?.remove();
  for (const [at, runner] of runners.entries()) {
    const line = finished.get(runner) ?? runnerLine(runner, run);
    if (runner.result || runner.error) finished.set(runner, line);
    if (!list.children[at]) list.append(line);
    else if (list.children[at] !== line) list.children[at].replaceWith(line);
  }
}

/** @param {Runner} runner @param {Run} run */
function runnerLine(runner, run) {
  const { cell, title, start, snapshots, result, error } = runner;
  const last = snapshots.at(-1);
  const name = html("h3", {}, title, start && html("small", {}, count(start.parameters, "parameter")));
  const line = runner.coloured(html("li", { class: "runner", "data-cell": cell }, name));
  if (error) return fill(line, name, html("p", { class: "problem", role: "alert" }, error));
  if (result && last) {
    const saved = [
      " Saved as ",
      html("bdi", {}, `“${result.name}”`),
      `, after ${last.seconds.toFixed(1)} s.`,
    ];
    return fill(
      line,
      name,
      html(
        "div",
        { role: "status" },
        scoreLine(result.score, result.overlap),
        html("p", { class: "hint" }, result.message, saved),
      ),
      html("a", { class: "button primary", href: `./#v=1&model=${result.model}` }, "Open in the workbench"),
    );
  }
  const { max_seconds: most, max_steps: mostSteps } = start?.recipe ?? {};
  const used = last && Math.max(last.seconds / most, mostSteps ? last.step / mostSteps : 0);
  return fill(
    line,
    name,
    html(
      "div",
      {},
      run.isRunning && html("progress", { value: used, "aria-label": "Share of the run used" }),
      html("p", { class: "hint", role: !last && "status" }, status(runner, run)),
    ),
    last &&
      html(
        "p",
        { class: "score" },
        html("b", {}, scoreText(last.score)),
        ` ${last.score.name} `,
        html("small", {}, `on ${count(last.score.examples)} held out`),
      ),
  );
}

/** @param {Runner} runner @param {Run} run */
function status({ start, snapshots }, { isRunning, isStopping, place }) {
  const last = snapshots.at(-1);
  if (!isRunning) return last ? `Last heard of at step ${count(last.step)}.` : "";
  if (isStopping) return "Stopping…";
  if (place) return `Waiting for a turn: ${place === 1 ? "you are next" : `number ${place} in line`}.`;
  if (!start || !last) return "Reading the examples…";
  const { max_seconds: most, max_steps: mostSteps } = start.recipe;
  const steps = count(last.step) + (mostSteps ? ` of ${count(mostSteps)}` : "");
  return `Step ${steps}, epoch ${last.epoch.toFixed(1)}, ${last.seconds.toFixed(1)} of at most ${most} s`;
}
