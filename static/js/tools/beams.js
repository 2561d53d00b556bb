// Beam search as a tree, with a column for each step, above the greedy answer.

import { html, svg } from "lens/dom.js";
import { picture } from "lens/draw/plain.js";
import { chanceText } from "lens/draw/prose.js";
import { brief, count, fit, precise, visible } from "lens/format.js";
import { tokenizerOf } from "lens/model/stored.js";
import { store } from "lens/store.js";
import { remarks, verdict } from "lens/tools/remarks.js";
import { usualLength, writes } from "lens/tools/writing.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{token: string, parent: number | null, score: number, is_kept: boolean, is_best: boolean, is_carried: boolean}} Twig */
/** @typedef {{text: string, tokens: string[], scores: number[], probability: number, has_ended: boolean}} Found */
/** @typedef {{start: string, steps: Twig[][], candidates: number[], answers: Found[], greedy: Found}} Tree */

const [LEFT, TOP, ROW, NODE, LINK] = [72, 34, 38, 33, 26];

/** @type {Tool} */
export const beams = {
  id: "beams",
  question: "Is there a likelier answer?",
  notice: "Beam search keeps the few likeliest beginnings at each step. Greedy decoding keeps only one.",
  applies: writes,
  open(slot) {
    const width = slot.slider("width", "Beams", [1, 2, 3, 4, 5, 8], 3);
    const length = slot.slider("length", "Steps at most", [4, 6, 8, 12, 20, 40], usualLength(12, 40));
    slot.ask(
      "beams",
      () => ({ row: store.row, width: width(), steps: length() }),
      (tree, run) => [
        html(
          "div",
          { class: "scrolls", tabindex: 0, role: "group", "aria-label": "The tree" },
          drawn(tree, run, slot.body.clientWidth),
        ),
        ...remarks(
          "Under each token is the log of the probability of the whole beginning.",
          "The dashed ones are the best of those that were pruned.",
        ),
        answers(tree),
        conclusion(tree),
      ],
    );
  },
};

/** @param {Tree} tree @param {Run} run @param {number} room */
function drawn({ start, steps, candidates, greedy }, run, room) {
  const columns = Math.max(steps.length, greedy.tokens.length);
  const narrowest = tokenizerOf(run.request) === "characters" ? 64 : 92;
  const pitch = Math.max(narrowest, Math.min(130, Math.floor((room - LEFT - 12) / columns)));
  const rows = Math.max(...steps.map((twigs) => twigs.length));
  const kept = Math.max(...steps.map((twigs) => twigs.filter(({ is_kept }) => is_kept).length));
  /** @param {number} step */
  const left = (step) => LEFT + LINK + step * pitch;
  /** The pruned stand a little apart, and the greedy answer further. @param {number} rank */
  const middle = (rank) => TOP + NODE / 2 + rank * ROW + (rank >= rows ? 20 : rank >= kept ? 6 : 0);

  /** @param {number} step @param {number} from @param {number} to @param {string} style */
  const link = (step, from, to, style) => {
    const [x, bend] = [left(step) - LINK, left(step) - LINK / 2];
    const d = `M${x} ${middle(from)}C${bend} ${middle(from)} ${bend} ${middle(to)} ${left(step)} ${middle(to)}`;
    return svg("path", { d, class: `limb ${style}` });
  };
  /** @param {number} step @param {number} rank @param {string} token @param {number} score @param {string} style */
  const node = (step, rank, token, score, style) => {
    const [x, y, width] = [left(step), middle(rank), pitch - LINK];
    return svg(
      "g",
      { class: `twig ${style}`, "data-step": step },
      svg("title", {}, `${visible(token)}: ${chanceText(Math.exp(score))} for the whole beginning`),
      svg("rect", { x, y: y - NODE / 2, width, height: NODE, rx: 6 }),
      svg("text", { x: x + width / 2, y: y - 3, class: "middle token" }, fit(visible(token), width - 2, 11)),
      svg("text", { x: x + width / 2, y: y + 12, class: "middle tiny" }, brief(score)),
    );
  };

  const twigs = steps.flatMap((twigs, step) =>
    twigs.flatMap(({ token, parent, score, is_kept, is_best, is_carried }, rank) => {
      const style = is_best ? "best" : is_kept ? "alive" : "pruned";
      return [
        link(step, parent ?? 0, rank, style),
        node(step, rank, is_carried ? "ended" : token, score, is_carried ? `${style} carried` : style),
      ];
    }),
  );
  const straight = greedy.tokens.flatMap((token, step) => [
    link(step, rows, rows, "greedy"),
    node(step, rows, token, greedy.scores[step], "greedy"),
  ]);
  const heads = Array.from({ length: columns }, (_, step) => {
    const x = left(step) + (pitch - LINK) / 2;
    return svg(
      "g",
      {},
      svg("text", { x, y: 12, class: "middle small axis-time" }, `step ${step + 1}`),
      candidates[step] && svg("text", { x, y: 25, class: "middle tiny" }, `of ${count(candidates[step])}`),
    );
  });
  /** @param {number} rank @param {string} text @param {string} style */
  const label = (rank, text, style = "strong") =>
    svg("text", { x: 14, y: middle(rank) + 4, class: `small ${style}` }, text);
  const root = start ? `…${[...start].slice(-7).join("").replaceAll("\n", "↵")}` : "<start>";
  return picture(
    left(columns),
    middle(rows) + NODE / 2 + 4,
    `A beam search of ${count(steps.length, "step")}. Its answers are listed below.`,
    heads,
    label(0, fit(root, LEFT - 12, 11), ""),
    kept > 1 && label(1, "kept"),
    rows > kept && label(kept, "pruned"),
    label(rows, "greedy"),
    twigs,
    straight,
  );
}

/** @param {number} probability */
const written = (probability) =>
  probability < 0.001 ? precise(probability, 2) : `${precise(100 * probability, 3)}%`;

/** @param {Found} one @param {Found} other */
const isSame = (one, other) => one.tokens.join("\0") === other.tokens.join("\0");

/** @param {Tree} tree */
function answers({ answers, greedy }) {
  /** @param {string} title @param {Found} found */
  const row = (title, { text, probability, has_ended }) =>
    html(
      "tr",
      {},
      html("th", {}, title),
      html("td", {}, html("bdi", {}, text.replaceAll("\n", "↵") || "(nothing)"), !has_ended && " …"),
      html("td", {}, written(probability)),
    );
  return html(
    "table",
    { class: "listing found-answers" },
    answers.map((found, at) => row(`Beam ${at + 1}`, found)),
    row("Greedy", greedy),
  );
}

/** @param {Tree} tree */
function conclusion({ answers: [best], greedy }) {
  if (isSame(best, greedy)) return verdict("Here the search ends on the greedy answer.");
  const gain = Math.exp((best.scores.at(-1) ?? 0) - (greedy.scores.at(-1) ?? 0));
  const parting = best.tokens.findIndex((token, at) => token !== greedy.tokens[at]);
  const fork = `They part at step ${parting + 1}, where greedy takes “${visible(greedy.tokens[parting])}”.`;
  if (gain < 1)
    return verdict(`The search pruned the greedy answer on the way, and ends on a less likely one. ${fork}`);
  return verdict(
    `The search finds an answer ${precise(gain, 3)} times as likely as the greedy one. ${fork}`,
    best.tokens.length < greedy.tokens.length && "It is also shorter, and every token costs probability.",
    "Likelier is not always more right.",
  );
}
