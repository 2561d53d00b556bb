// What the map shows, and what it cannot.

import { html } from "lens/dom.js";
import { count, percent, precise, sentences, visible } from "lens/format.js";
import { shrinkOf } from "lens/states/marks.js";

/** @import { Run } from "lens/model/run.js" */

const MOST_LISTED = 200;

/** @param {number[]} point */
const written = (point) => `(${point.map((each) => precise(each, 3)).join(", ")})`;

/** @param {Run} run @param {StateMap} map */
export function describePath(run, { name, across, up, path }) {
  return (
    `The path of ${run.symbol("values", name)}, with ${across.title} across and ${up.title} up. In ` +
    `${count(path.length - 1, "step")} it goes from ${written(path[0].at)} to ${written(path[path.length - 1].at)}.`
  );
}

/** @param {Run} run @param {StateMap} map */
export function pathTable(run, { name, across, up, path }) {
  const cells = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ texts) =>
    html(
      "tr",
      {},
      texts.map((text) => html(tag, {}, text)),
    );
  const rows = path
    .slice(0, MOST_LISTED)
    .map(({ step, token, at }) =>
      cells("td", [
        step === null ? run.symbol("values", `${name}0`) : visible(token),
        ...at.map((each) => precise(each)),
      ]),
    );
  return html(
    "table",
    { class: "listing" },
    path.length > MOST_LISTED && html("caption", {}, `The first ${MOST_LISTED} of ${count(path.length)}`),
    html("thead", { class: "heads" }, cells("th", ["after", across.title, up.title])),
    html("tbody", {}, rows),
  );
}

/** @param {Run} run @param {StateMap} map */
export function whatTheCloudIs(run, { cloud: { source, rows } }) {
  const many = new Set(rows).size;
  if (many === 0) return "There are no dots, since every state has overflowed or is undefined.";
  return {
    examples: `The dots are its states in ${count(many, "example")} that come with the model, and need not be like its training data. Click one to read it.`,
    random: `The dots are its states in ${count(many, "row")} of random words.`,
    batch: `The dots are its states in this batch, so the map moves when a ${run.noun} changes.`,
  }[source];
}

/** @param {Run} run @param {StateMap} map */
export function whatThePlaneHolds(run, { name, entries, across, up, regions, path }) {
  const [symbol, held] = [run.symbol("values", name), across.share + up.share];
  const isWhole = entries === 1 || (entries === 2 && up.title !== "no second direction");
  const lost = path.filter(
    ({ at }) => !at.every(Number.isFinite) || at.some((each) => Math.abs(each) >= 1e30),
  );
  return sentences(
    isWhole && `${symbol} has ${count(entries, "number")}, so the map is all of it.`,
    !isWhole && `${symbol} has ${count(entries)} numbers, and the map shows two directions among them.`,
    !isWhole && held > 0 && `These hold ${percent(held)} of the variance of the dots.`,
    !isWhole && held > 0 && held < 0.7 && "So two points that are near here may be far apart.",
    regions.length > 0 && "The regions are what the head answers for a state there, exactly.",
    lost.length > 0 && `The path leaves out ${count(lost.length, "state")} that overflowed or are undefined.`,
  );
}

/** @param {string | null} word */
export function stepWith(word) {
  return word === null ? "one step with an input of zeros" : `one step that reads “${visible(word)}”`;
}

/** @param {Flow} flow */
export function whatTheArrowsAre(flow) {
  const shrink = shrinkOf(flow);
  return sentences(
    `An arrow shows where ${stepWith(flow.word)} takes the state${shrink > 1 ? `, at 1/${precise(shrink, 2)} of its length` : ""}.`,
    flow.is_exact
      ? "This is exact."
      : "This is a slice: the rest of the state is set to what fits the dots best there, so the path need not follow the arrows.",
  );
}
