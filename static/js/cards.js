// What is said about a trained model, wherever it is shown.

import { html } from "lens/dom.js";
import { count, quantity } from "lens/format.js";

// A score that rests on fewer says so. rnn_core/training/measuring.py has the same number.
const FEW_EXAMPLES = 100;

/** @param {string} name of a score */
const isAnError = (name) => name === "RMSE" || name.startsWith("bits");

/** @param {string} name of a score */
export function isPercentage(name) {
  return !isAnError(name) && !name.endsWith("F1");
}

/** @param {Measure} score @param {number | null} value the score's own, or another to compare with it */
export function scoreText({ name, examples, value: own }, value = own) {
  if (value === null) return "NaN";
  if (name === "RMSE") return quantity(value, 3);
  return isPercentage(name) ? `${(100 * value).toFixed(examples < FEW_EXAMPLES ? 0 : 1)}%` : value.toFixed(2);
}

/** It is green only if it beats its baseline, on enough examples. @param {Measure} score @param {Record<string, number>} overlap of a translator */
export function scoreLine(score, overlap = {}) {
  const { name, value, baseline, baseline_rule, examples } = score;
  const areFew = examples < FEW_EXAMPLES;
  const others = Object.entries(overlap).map(([title, share]) => `${title} ${(100 * share).toFixed(1)}`);
  const isGood = !areFew && (isAnError(name) ? value < baseline : value > baseline);
  return html(
    "p",
    { class: isGood ? "score good" : "score" },
    html("b", {}, scoreText(score)),
    ` ${name} `,
    html(
      "small",
      {},
      html(
        "span",
        { class: areFew && "few" },
        `on ${areFew ? "only " : ""}${count(examples, `held-out ${score.of ?? "example"}`)}.`,
      ),
      ` Baseline ${scoreText(score, baseline)}: ${baseline_rule}.`,
      others.length > 0 && ` ${others.join(", ")}.`,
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
