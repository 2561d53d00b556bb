// Where a run's vectors came from: the whole series, or the sound. A request holds only the vectors.

import { messageOf, send } from "lens/api.js";
import { recall, remember } from "lens/memory.js";
import { assumptionsOf, mediumOf, storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

/** @type {Map<string, Material[]>} by model, the newest first */
const known = new Map();

/** Fetches what each model carries, once it is opened. */
export function followMaterial() {
  store.on(["request"], async () => {
    const id = store.request.model?.id;
    const kind = mediumOf(store.request)?.kind;
    if (known.has(id) || !kind) return;
    const kept = recall("material");
    known.set(id, kept?.id === id ? [kept.material] : []);
    if ((kind !== "series" && kind !== "audio") || storedModel(store.request)?.origin) return;
    const own = await send("GET", `models/${id}/inputs`).catch(messageOf);
    if (typeof own !== "string") known.get(id)?.push(own);
    store.announce("material");
  });
}

/** @param {string} id @param {Material} material */
export function addMaterial(id, material) {
  known.set(id, [material, ...(known.get(id) ?? [])]);
  store.announce("material");
}

/** The latest also outlasts a reload. @param {string} id @param {Material} material */
export function keepMaterial(id, material) {
  const own = { ...material, assumed: JSON.stringify(assumptionsOf(store.request)) };
  remember("material", { id, material: own });
  addMaterial(id, own);
}

/** The series that was last given to a model, as a file again. @param {string} id */
export function keptTable(id) {
  const kept = recall("material");
  /** @type {Partial<Material>} */
  const { line, columns = [] } = (kept?.id === id && kept.material) || {};
  if (!line) return null;
  const hasDates = !line.times[0].startsWith("#");
  const rows = line.times.map((time, row) => ({
    ...(hasDates && { time }),
    ...Object.fromEntries(columns.map((name, at) => [name, line.columns[at][row]])),
  }));
  return new Blob([JSON.stringify(rows)]);
}

/** Only what this run's pictures draw. @param {Run} run @returns {Material | null} */
export function materialOf(run) {
  if (!run.medium) return null;
  /** @type {number[][][]} */
  const inputs = run.request.inputs;
  const sounds = inputs.map((_, row) => soundOf(run, row) ?? "");
  const { line = null, backtest = null, columns = [] } = lineOf(run) ?? {};
  if (!line && !sounds.some(Boolean)) return null;
  return { inputs, sounds, line, backtest, columns, texts: null, targets: null, notes: [] };
}

/** @param {Run} run @param {number} row @returns {string | undefined} a WAV file, in base64 */
export function soundOf({ request }, row) {
  const frames = String(request.inputs[row]);
  return known
    .get(request.model.id)
    ?.flatMap(({ sounds, inputs }) => sounds.filter((_, at) => String(inputs[at]) === frames))[0];
}

/** The line that the run's windows were cut from, and the row after each. @param {Run} run */
export function lineOf({ request, medium }) {
  const column = medium?.column ?? 0;
  for (const { line, backtest, columns, assumed } of known.get(request.model?.id) ?? []) {
    if (!line || !request.texts) continue;
    /** @type {number[]} */
    const ends = request.texts.map(
      (/** @type {string[]} */ times) => line.times.indexOf(times[times.length - 1]) + 1,
    );
    if (ends.every((end, row) => line.columns[column][end - 1] === request.inputs[row].at(-1)[column])) {
      const isCurrent = !assumed || assumed === JSON.stringify(assumptionsOf(request));
      return { line, backtest: isCurrent ? backtest : null, ends, columns };
    }
  }
  return null;
}

/** The window that ends before `end`. @param {Line} line @param {Medium} medium @param {number} end */
export function windowAt(
  { times, columns, filled, starts = [] },
  { window, horizon, column = 0, gives_row },
  end,
) {
  const start = Math.max(0, end - window);
  const later = columns[column].slice(end, end + horizon);
  const isMeasured =
    !gives_row &&
    later.length === horizon &&
    !filled.some((row) => row >= end && row < end + horizon) &&
    !starts.some((row) => row > start && row < end + horizon);
  return {
    times: times.slice(start, end),
    values: times.slice(start, end).map((_, at) => columns.map((each) => each[start + at])),
    later: isMeasured ? later : null,
  };
}
