// What is said about a trained model, wherever it is shown.

import { html } from "lens/dom.js";
import { count, quantity } from "lens/format.js";

/** @param {string} name of the score @param {number | null} value */
export function scoreText(name, value) {
  if (value === null) return "NaN";
  if (name === "RMSE") return quantity(value, 3);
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
      `on ${count(examples, "held-out example")}. Baseline ${scoreText(name, baseline)}: ${baseline_rule}.`,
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

/** Neighbours with one label go together, and “O” means none. @param {string[]} words @param {string[]} labels @param {string} gap */
export function labelledWords(words, labels, gap = " ") {
  /** @type {{kind: string, words: string[]}[]} */
  const runs = [];
  for (const [step, label] of labels.slice(0, Math.min(words.length, 200)).entries()) {
    const kind = label === "O" ? "" : label.replace(/^[BI]-/, "");
    if (runs.at(-1)?.kind !== kind || label.startsWith("B-")) runs.push({ kind, words: [] });
    runs.at(-1)?.words.push(words[step]);
  }
  return runs.flatMap(({ kind, words }) => [
    kind ? html("mark", {}, words.join(gap), html("small", {}, kind.replaceAll("_", " "))) : words.join(gap),
    " ",
  ]);
}
