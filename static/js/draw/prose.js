// Tokens as a paragraph that wraps, and the few likeliest of a distribution as bars.

import { html } from "lens/dom.js";
import { hideTip, showTip } from "lens/draw/tip.js";
import { percent } from "lens/format.js";
import { tokenizerOf } from "lens/model/stored.js";

/** @import { Attributes, Child } from "lens/dom.js" */
/** @import { Run } from "lens/model/run.js" */

/**
 * @param {Run} run
 * @param {object} content
 * @param {string} content.label
 * @param {string} [content.start] stands before the tokens, unmarked
 * @param {string[]} content.pieces each token as it is written
 * @param {(at: number) => Attributes} content.looks
 * @param {(at: number) => [string, ...string[]]} content.describe for the tip
 * @param {(at: number) => void} content.pick
 */
export function prose(run, { label, start = "", pieces, looks, describe, pick }) {
  const isOfCharacters = tokenizerOf(run.request) === "characters";
  const spans = pieces.flatMap((piece, at) => {
    const gap = !isOfCharacters && piece.startsWith(" ") ? " " : "";
    const token = html("span", { ...looks(at), "data-at": at }, piece.slice(gap.length).replace("\n", "↵"));
    token.classList.toggle("line-end", piece === "\n");
    return [gap, token, piece === "\n" && "\n"];
  });
  /** @param {Event} event */
  const under = ({ target }) => (target instanceof HTMLElement && target.dataset.at ? target : null);
  const style = isOfCharacters ? "painted of-characters" : "painted";
  const paragraph = html("p", { class: style, dir: "auto" }, html("b", {}, start), spans);
  paragraph.addEventListener("pointerleave", hideTip);
  paragraph.addEventListener("pointerover", (event) => {
    const token = under(event);
    if (token) showTip(token.getBoundingClientRect(), ...describe(Number(token.dataset.at)));
    else hideTip();
  });
  paragraph.addEventListener("click", (event) => {
    const token = under(event);
    hideTip();
    if (token) pick(Number(token.dataset.at));
  });
  return html("div", { class: "passage", role: "group", "aria-label": label, tabindex: 0 }, paragraph);
}

/** A long text keeps its place when it is drawn anew. @param {HTMLElement} body @param {HTMLElement} passage */
export function keepScroll(body, passage) {
  const top = body.querySelector(".passage")?.scrollTop;
  if (top) queueMicrotask(() => passage.scrollTo({ top }));
  return passage;
}

/** @param {number} share of the bar that is filled @param {Child} text @param {string} style */
export function shareBar(share, text = chanceText(share), style = "") {
  return html("span", { class: `share ${style}`, style: `--share: ${Math.min(1, share || 0)}` }, text);
}

/** What is possible is never written as 0, nor what is uncertain as 100%. @param {number} share */
export function chanceText(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share < 1 && share >= 0.995 ? ">99%" : percent(share);
}
