// The order in which a lane's units stand when the heatmaps are drawn by likeness.

import { keepAsking } from "lens/asking.js";
import { toast } from "lens/controls/frame.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

/** With so few, each row can be read by itself. */
export const FEW_UNITS = 8;

/** @type {{name: string, order: number[]} | null} */
let found = null;

export function keepUnitsOrdered() {
  keepAsking({
    topics: ["run", "lane", "alike"],
    question() {
      const { run, view } = store;
      const lane = run?.laneOrTop(view.lane);
      return view.alike && lane && lane.units > FEW_UNITS
        ? { ...run?.request, name: `${lane.name}.h` }
        : null;
    },
    from: "population",
    show(answer, error) {
      if (error) toast(`The units keep their own order. ${error}`);
      if (JSON.stringify(answer?.order) === JSON.stringify(found?.order) && answer?.name === found?.name)
        return;
      found = answer;
      store.announce("order");
    },
  });
}

/** @param {Run} run @param {Kind} kind @param {string} name @returns {number[] | undefined} of the units that have arrived */
export function orderOf(run, kind, name) {
  const { shape, width } = run.tensor(kind, name);
  const fits = found?.name === `${run.laneOf(name)?.name}.h` && found.order.length === shape.at(-1);
  return fits ? found?.order.filter((unit) => unit < width) : undefined;
}
