// One moment of training: the probe sentence's states, and the answers to a few held-out examples.

import { scoreText } from "lens/cards.js";
import { html } from "lens/dom.js";
import { legend } from "lens/draw/colour.js";
import { count, visible } from "lens/format.js";
import { chart, errorOf, keyFor } from "lens/media/chart.js";
import { thumbnail } from "lens/media/pictures.js";
import { unfolded } from "lens/train/network.js";
import { cells, exampleTable, headingsFor, runningText, shownAnswer } from "lens/train/preview.js";

/** @import { Runner } from "lens/train/runner.js" */

const [NARROWEST, GAP] = [260, 14];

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
    const states = unfolded({
      tokens: snapshot.probe_tokens,
      units: snapshot.probe_states[0].length,
      answers: answersOf(runner.start, snapshot),
      width,
      learned: { states: snapshot.probe_states, scale },
      areTimes: Boolean(runner.start?.medium),
    });
    return runner.coloured(html("figure", { "data-cell": runner.cell }, states, caption));
  });
  return [
    ...figures,
    html("p", { class: "hint" }, "Each cell holds H after one step, with a row for each unit, up to 32."),
  ];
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

/** @param {Started | null | undefined} start @param {Snapshot} snapshot @returns {string[]} */
function answersOf(start, { probe_tokens: tokens, probe_prediction: said }) {
  const each = said.split(" ");
  if (start?.task === "tag" && each.length === tokens.length) return each;
  return [said ? visible(said) : "<end>"];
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
