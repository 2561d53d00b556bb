// What is said about a trained model, wherever it is shown.

import { html } from "lens/dom.js";
import { count } from "lens/format.js";

/** @param {string} name of the score @param {number | null} value */
export function scoreText(name, value) {
  if (value === null) return "NaN";
  return name.startsWith("bits") || name.endsWith("F1") ? value.toFixed(2) : `${(100 * value).toFixed(1)}%`;
}

/** @param {Measure} score */
export function scoreLine({ name, value, baseline, baseline_rule, examples }) {
  return html(
    "p",
    { class: "score" },
    html("b", {}, scoreText(name, value)),
    ` ${name} `,
    html(
      "small",
      {},
      `on ${count(examples, "unseen example")}. Baseline ${scoreText(name, baseline)}: ${baseline_rule}.`,
    ),
  );
}

/** Those that are empty are left out. @param {Record<string, string | Node | false>} entries */
export function facts(entries) {
  return html(
    "dl",
    { class: "facts" },
    Object.entries(entries).flatMap(([term, fact]) =>
      fact ? [html("dt", {}, term), html("dd", {}, fact)] : [],
    ),
  );
}

/** @param {Json} request @returns {string} the workbench, opened on it */
export function workbenchLink(request) {
  return `./#v=1&request=${encodeURIComponent(JSON.stringify(request))}`;
}
