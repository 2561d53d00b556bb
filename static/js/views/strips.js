// A panel's values over time: vectors as heatmaps, and matrices as a small picture at each step.

import { find } from "lens/dom.js";
import { Heatmaps } from "lens/draw/heatmaps.js";
import { Matrices } from "lens/draw/matrices.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Strip } from "lens/draw/heatmaps.js" */

/** @param {HTMLElement} panel @returns {(run: Run, strips: Strip[]) => void} */
export function stripsIn(panel) {
  const [heatmaps, matrices] = [new Heatmaps(find(".plot", panel)), new Matrices(find(".matrices", panel))];
  /** @type {{run: Run, strips: Strip[]} | null} */
  let shown = null;
  // A heatmap only moves its veil with the cursor. A matrix has other numbers to show.
  store.on(["cursor", "selected"], () => {
    if (shown?.run === store.run && shown.strips.length) matrices.draw(shown.run, shown.strips);
  });
  return (run, strips) => {
    shown = { run, strips: strips.filter(({ name }) => run.isMatrix(name)) };
    matrices.draw(run, shown.strips);
    heatmaps.draw(
      run,
      strips.filter(({ name }) => !run.isMatrix(name)),
    );
    panel.querySelector(".own-range")?.toggleAttribute("hidden", !heatmaps.hasFlat);
  };
}

/** @param {Run} run @param {Strip[]} strips @returns {string} what did not arrive of a large run, or "" */
export function unitsShown(run, strips) {
  const tensors = strips.map(({ kind, name }) => run.tensor(kind, name));
  const cut = tensors.find(({ width, shape }) => width < shape[shape.length - 1]);
  return cut ? `the first ${cut.width} units` : "";
}
