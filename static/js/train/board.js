// The runs as they go: a line of progress for each, the curves, and one moment of training to look into.

import { scoreLine, scoreText, workbenchLink } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { count } from "lens/format.js";
import { drawCurves } from "lens/train/curves.js";
import { probes, samples } from "lens/train/moment.js";
import { state } from "lens/train/state.js";

/** @import { Runner } from "lens/train/runner.js" */

export function mountBoard() {
  const [board, scrubber] = [find("#board"), /** @type {HTMLInputElement} */ (find("#snapshot"))];
  let step = Infinity; // follows the newest snapshot until the user scrubs
  /** @type {Runner[]} */
  let drawn = [];
  let frame = 0;
  const steps = () =>
    [...new Set(drawn.flatMap((runner) => runner.snapshots.map((each) => each.step)))].sort((a, b) => a - b);

  const draw = () => {
    if (drawn !== state.runners) [drawn, step] = [state.runners, Infinity];
    board.hidden = drawn.length === 0;
    find("#invitation").hidden = !board.hidden;
    showRunners(drawn);
    const all = steps();
    find("#watching").hidden = all.length === 0;
    if (all.length === 0) return;
    const now = Math.min(step, all[all.length - 1]);
    scrubber.max = String(all.length - 1);
    scrubber.valueAsNumber = all.indexOf(now);
    find("#moment").textContent = scrubber.ariaValueText = now
      ? `After ${count(now, "step")}`
      : "Before training";
    drawCurves(drawn, step);
    fill(find("#probes"), probes(drawn, now, find("#probes").clientWidth));
    fill(find("#samples"), samples(drawn, now, find("#samples").clientWidth));
  };
  const redraw = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };

  state.on("runners", () => (drawn === state.runners ? redraw() : draw()));
  for (const type of ["resize", "themechange"]) addEventListener(type, redraw);
  scrubber.addEventListener("input", () => {
    step = scrubber.value === scrubber.max ? Infinity : steps()[scrubber.valueAsNumber];
    redraw();
  });
}

/** @type {WeakMap<Runner, HTMLElement>} a finished line is kept, so that its link stays under the pointer */
const finished = new WeakMap();

/** @param {Runner[]} runners */
function showRunners(runners) {
  const list = find("#runners");
  while (list.children.length > runners.length) list.lastChild?.remove();
  for (const [at, runner] of runners.entries()) {
    const line = finished.get(runner) ?? runnerLine(runner);
    if (!runner.isRunning) finished.set(runner, line);
    if (!list.children[at]) list.append(line);
    else if (list.children[at] !== line) list.children[at].replaceWith(line);
  }
}

/** @param {Runner} runner */
function runnerLine({ cell, start, snapshots, result, example, error, isStopping, place }) {
  const last = snapshots.at(-1);
  const name = html(
    "h3",
    {},
    cell.toUpperCase(),
    start && html("small", {}, count(start.parameters, "parameter")),
  );
  const line = html("li", { class: `runner ${cell}` }, name);
  if (error) return fill(line, name, html("p", { class: "problem", role: "alert" }, error));
  if (result && last) {
    const kept = `${result.message} The weights of step ${count(result.best_step)} are saved, after ${last.seconds.toFixed(1)} s.`;
    const target = state.runners.length > 1 && "_blank"; // leaving would lose the rest of a race
    return fill(
      line,
      name,
      html("div", { role: "status" }, scoreLine(result.score), html("p", { class: "hint" }, kept)),
      html("a", { class: "button primary", href: workbenchLink(example), target }, "Open in the workbench"),
    );
  }
  const { max_seconds: most, max_steps: mostSteps } = start?.recipe ?? {};
  const used = last && Math.max(last.seconds / most, mostSteps ? last.step / mostSteps : 0);
  const status = last
    ? `Step ${count(last.step)}${mostSteps ? ` of ${count(mostSteps)}` : ""}, epoch ${last.epoch.toFixed(1)}, ${last.seconds.toFixed(1)} of at most ${most} s`
    : place
      ? `Waiting for a turn: ${place === 1 ? "you are next" : `number ${place} in line`}.`
      : "Reading the examples…";
  return fill(
    line,
    name,
    html(
      "div",
      {},
      html("progress", { value: used, "aria-label": "Share of the run used" }),
      html("p", { class: "hint", role: !last && "status" }, isStopping ? "Stopping…" : status),
    ),
    last &&
      html(
        "p",
        { class: "score" },
        html("b", {}, scoreText(last.score.name, last.score.value)),
        ` ${last.score.name}`,
      ),
  );
}
