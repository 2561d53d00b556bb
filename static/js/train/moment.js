// One moment of training: the probe sentence's states, and the answers to a few held-out examples.

import { scoreText } from "lens/cards.js";
import { html, svg } from "lens/dom.js";
import { legend } from "lens/draw/colour.js";
import { picture, plainGrid } from "lens/draw/plain.js";
import { count, fit, precise, visible } from "lens/format.js";
import { chart, errorOf, keyFor } from "lens/media/chart.js";
import { thumbnail } from "lens/media/pictures.js";
import { cells, exampleTable, headingsFor, runningText, shownAnswer } from "lens/train/preview.js";

/** @import { Scale } from "lens/draw/colour.js" */
/** @import { Runner } from "lens/train/runner.js" */

const [NARROWEST, GAP, WORDS] = [260, 14, 20];

/** @param {Runner[]} runners @param {number} step @param {number} room */
export function probes(runners, step, room) {
  const mostAcross = Math.max(1, Math.floor(room / (NARROWEST + GAP)));
  const across = Math.ceil(runners.length / Math.ceil(runners.length / mostAcross));
  const width = Math.floor((room - GAP * (across - 1)) / across);
  const figures = runners.map((runner) => {
    const snapshot = runner.at(step);
    if (!snapshot) return null;
    // Not every cell keeps its H between −1 and 1.
    const scale = {
      signed: true,
      limit: Math.ceil(Math.max(1, ...snapshot.probe_states.flat().map(Math.abs))),
    };
    const caption = html(
      "figcaption",
      {},
      html("b", {}, runner.title),
      verdict(runner.start?.task ?? "", snapshot),
      html("small", {}, standing(snapshot)),
      html("small", {}, legend(scale)),
    );
    const states = heatmap(snapshot, scale, width, Boolean(runner.start?.medium));
    return runner.coloured(html("figure", { "data-cell": runner.cell }, states, caption));
  });
  return [...figures, html("p", { class: "hint" }, "H after each step, with a row for each unit, up to 32.")];
}

/** @param {Snapshot} snapshot */
function standing({ step, score }) {
  return `Step ${count(step)}: ${scoreText(score)} ${score.name} on ${count(score.examples)} held out`;
}

/** @param {string} task @param {Snapshot} snapshot */
function verdict(task, { probe_tokens, probe_prediction }) {
  if (!probe_prediction) return [" would stop here"];
  const answer = shownAnswer(task, probe_tokens.join(" "), probe_prediction);
  if (task === "stream") return [" would go on with ", html("bdi", {}, `“${visible(probe_prediction)}”`)];
  return [task === "generate" ? " would go on with " : " says ", html("bdi", {}, answer)];
}

/** @param {Snapshot} snapshot @param {Scale} scale @param {number} room @param {boolean} areTimes */
function heatmap({ probe_tokens: tokens, probe_states: states }, scale, room, areTimes) {
  const units = states[0].length;
  const [pitch, height] = [Math.min(96, room / tokens.length), Math.min(160, units * 16)];
  const grid = plainGrid({
    rows: [0, units],
    columns: [0, tokens.length],
    at: (unit, step) => states[step][unit],
    bounds: { x: 0, y: WORDS, width: pitch * tokens.length, height },
    scale,
    describe: (unit, step) => [precise(states[step][unit], 3), `unit ${unit} at “${tokens[step]}”`],
  });
  // The name of a time is no use cut short, so only every few are written.
  const every = areTimes ? Math.ceil((6 * tokens[tokens.length - 1].length + 10) / pitch) : 1;
  const words = tokens.map(
    (token, at) =>
      at % every === every >> 1 &&
      svg(
        "text",
        { x: (at + 0.5) * pitch, y: 13, class: "middle small" },
        fit(visible(token), every * pitch, 10),
      ),
  );
  return picture(room, WORDS + height + 2, `The state at each of: ${tokens.join(" ")}`, words, grid);
}

/** @param {Runner[]} all @param {number} step @param {number} width */
export function samples(all, step, width) {
  const runners = all.filter((runner) => runner.at(step));
  const { task, samples, medium, vectors, line } = /** @type {Started} */ (runners[0].start);
  if (medium && line)
    return runners.map((runner) => forecasts(runner.title, line, medium, runner.at(step)?.backtest, width));
  if (task === "stream")
    return runners.map((runner) =>
      html(
        "figure",
        {},
        html("figcaption", {}, html("b", {}, `${runner.title} writes`)),
        runningText(runner.at(step)?.predictions[0] ?? ""),
      ),
    );
  const isFree = task === "generate";
  /** @param {string} text */
  const bare = (text) => text.toLowerCase().replace(/\s/g, "");
  const rows = (isFree ? (runners[0].at(step)?.predictions ?? []) : samples).map((_, at) =>
    html(
      "tr",
      {},
      medium
        ? [html("td", {}, thumbnail(medium, vectors[at], 32)), html("td", {}, samples[at][1])]
        : !isFree && cells(task, samples[at][0], samples[at][1]),
      runners.map((runner) => {
        const said = runner.at(step)?.predictions[at] ?? "";
        const isRight = !isFree && bare(said) === bare(samples[at][1]);
        return html(
          "td",
          { dir: "auto", class: isFree ? "" : isRight ? "right" : "wrong" },
          isFree ? "" : isRight ? "✓ " : "✗ ",
          shownAnswer(task, samples[at]?.[0], said),
        );
      }),
    ),
  );
  const headings = [
    ...(isFree ? [] : medium ? ["Held out", "Label"] : headingsFor(task)),
    ...runners.map(({ title }) => `${title} ${isFree ? "writes" : "says"}`),
  ];
  return exampleTable(headings, rows);
}

/** @param {string} title @param {Line} line @param {Medium} medium @param {Backtest | null | undefined} backtest @param {number} width */
function forecasts(title, line, medium, backtest, width) {
  const keys = [
    keyFor("actual", "measured"),
    keyFor("forecast", `${title}, one step ahead`, errorOf(backtest?.score, "value")),
    keyFor("baseline", "same as the last value", errorOf(backtest?.score, "baseline")),
    `RMSE is over the test part${medium.horizon > 1 ? `, and all ${medium.horizon} steps ahead` : ""}.`,
  ];
  return html(
    "figure",
    {},
    chart({ line, medium, width, height: 170, backtest }).element,
    html("p", { class: "line-keys" }, keys),
  );
}
