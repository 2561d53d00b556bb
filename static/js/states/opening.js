// Opens a point of the map in the inspector.

import { messageOf, post } from "lens/api.js";
import { toast } from "lens/controls/frame.js";
import { adjust } from "lens/controls/sensible.js";
import { select } from "lens/model/address.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

/** Of its entries, the one that counts most across the map. @param {Run} run @param {StateMap} map @param {number} row @param {number | null} step */
export function openState(run, { name, across: { unit } }, row, step) {
  const columns = run.tensor("values", name).shape.at(-1) ?? 1;
  const entry = run.isMatrix(name) ? [Math.floor(unit / columns), unit % columns] : [unit];
  if (step === null) return select({ kind: "values", name: `${name}0`, index: [row, ...entry] });
  select({ kind: "values", name, index: [row, step, ...entry] });
  store.look({ cursor: run.moments.of(run.laneOrTop(name), step) });
}

/** One of the model's examples joins the batch. @param {Run} run @param {StateMap} map @param {number} example @param {number} place among its real steps */
export async function openExample(run, map, example, place) {
  const { request } = run;
  if (request.ids || request.decoder_ids || request.target_texts)
    return toast("An example can join only a batch that has no ids and no answers typed for it.");
  try {
    const { texts, inputs } = await post("example", { ...request, name: map.name, example });
    if (store.request !== request) return;
    const [field, [added]] = inputs ? ["inputs", inputs] : ["texts", texts];
    /** @type {Json[]} */
    const rows = request[field] ?? [];
    const found = rows.findIndex((each) => JSON.stringify(each) === JSON.stringify(added));
    const row = found < 0 ? rows.length : found;
    const open = (/** @type {Run} */ shown) => {
      const step = shown.realSteps(shown.laneOrTop(map.name).side, row)[place];
      if (step !== undefined) openState(shown, map, row, step);
    };
    if (found >= 0) return open(run);
    adjust(
      {
        inputs: inputs ? [...rows, added] : undefined,
        texts: texts && request.texts ? [...request.texts, ...texts] : undefined,
        targets: request.targets && [...request.targets, null],
      },
      { row, cursor: -1 },
    );
    const waiting = new AbortController();
    const arrive = () => {
      waiting.abort();
      if (store.run && store.isDrawn && row < store.run.rows) open(store.run);
    };
    store.on(["run", "error"], arrive, waiting.signal);
  } catch (error) {
    toast(messageOf(error));
  }
}
