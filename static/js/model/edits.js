// The what-if edits of the request: making them, undoing them, and saying what each does.

import { count, precise } from "lens/format.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

/** @returns {Json[]} */
export function edits() {
  return store.request.edits ?? [];
}

/** @param {Json[]} list */
export function setEdits(list) {
  store.change({ edits: list.length ? list : undefined });
}

/** @param {Json} edit @returns {string} the same for edits that would overwrite each other */
function aim({ tensor, index = [], swap }) {
  return JSON.stringify([tensor, index, swap]);
}

/** @param {Json} edit */
export function isMade(edit) {
  return edits().some((made) => JSON.stringify(made) === JSON.stringify(edit));
}

/** Steps of descent started from the earlier edits, so only those after the last step are replaced. @param {Json} edit */
export function makeEdit(edit) {
  const settled = edits().findLastIndex((made) => made?.steps);
  setEdits([...edits().filter((made, at) => at <= settled || aim(made ?? {}) !== aim(edit)), edit]);
}

/** @param {Json} edit */
export function toggleEdit(edit) {
  if (isMade(edit)) setEdits(edits().filter((made) => JSON.stringify(made) !== JSON.stringify(edit)));
  else makeEdit(edit);
}

/** @param {number} steps @param {{learning_rate: number, clip?: number}} how */
export function descend(steps, how) {
  const last = edits().at(-1);
  const goesOn = last?.steps && last.learning_rate === how.learning_rate && last.clip === how.clip;
  setEdits(
    goesOn ? edits().with(-1, { ...last, steps: last.steps + steps }) : [...edits(), { steps, ...how }],
  );
}

/** @param {string} tensor a weight */
export const zeroing = (tensor) => ({ tensor, value: 0 });
/** @param {Lane} lane @param {number} unit */
export const silencing = (lane, unit) => ({ tensor: `${lane.name}.h`, index: [null, null, unit], value: 0 });
/** @param {string} tensor a gate @param {boolean} isOpen */
export const holdingGate = (tensor, isOpen) => ({ tensor, value: Number(isOpen) });

/** @param {string} name of a tensor */
export function isGate(name) {
  return /\.[ifozr]$/.test(name);
}

/** @param {Run} run @param {Json} edit may come from a link, and be anything */
export function describeEdit(run, edit) {
  if (edit?.steps) return `${count(edit.steps, "step")} at rate ${edit.learning_rate ?? 0.1}`;
  if (Array.isArray(edit?.swap)) {
    const [row, step] = edit.swap;
    return `“${run.unedited?.reply.tokens?.[row]?.[step] ?? `step ${step}`}” → “${edit.word}”`;
  }
  const { tensor: name, value, scale } = edit ?? {};
  const kind = run.has("weights", name) ? "weights" : "values";
  if (!run.has(kind, name)) return String(name);
  /** @type {Json[]} */
  const index = Array.isArray(edit.index) ? edit.index : [];
  const lane = run.laneOf(name)?.title;
  const where = lane ? ` (${lane})` : "";
  if (isGate(name) && index.length === 0 && [0, 1].includes(value))
    return `${run.about(name).title} ${value ? "open" : "shut"}${where}`;
  const isOfUnit = index.length === 3 && index[0] === null && index[1] === null;
  const part =
    run.contains({ kind, name, index }) && index.every(Number.isInteger)
      ? run.label({ kind, name, index })
      : `${isOfUnit ? `unit ${index[2]} of ` : index.length ? "part of " : ""}${run.symbol(kind, name)}`;
  return `${part} ${scale === undefined ? "=" : "×"} ${precise(scale ?? value)}${where}`;
}
