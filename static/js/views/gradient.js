// The gradient panel: the gradient of each state over time, and the length of H's at each step.

import { clamp, fill, find, range, svg } from "lens/dom.js";
import { gutterLabel, pictureOnAxis, scaleFor, stepBar } from "lens/draw/plain.js";
import { namedShape } from "lens/draw/shapes.js";
import { brief } from "lens/format.js";
import { valuesOf } from "lens/model/cells.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { gradientCaption, weightsCaption } from "lens/views/captions.js";
import { stripsIn, unitsShown } from "lens/views/strips.js";

/** @import { Run } from "lens/model/run.js" */

const [HEIGHT, TALLEST_BAR] = [70, 46];

/** @param {HTMLElement} panel */
export function mountGradient(panel) {
  const draw = stripsIn(panel);
  keepDrawn(panel, ["axis", "row", "lane", "tall", "order", "everyGradient"], (run) => {
    const lane = run.laneOrTop(store.view.lane);
    const kind = /** @type {const} */ ("gradients");
    const strips = (store.view.everyGradient ? valuesOf(lane) : lane.states).map((value) => {
      const name = `${lane.name}.${value}`;
      return {
        kind,
        name,
        lane,
        row: store.row,
        title: run.symbol(kind, name),
        note: lane.title || run.about(name).title,
      };
    });
    draw(run, strips);
    const [{ shape }, shown] = [run.tensor(kind, strips[0].name), unitsShown(run, strips)];
    fill(
      find(".shape-slot", panel),
      namedShape(shape, run.about(strips[0].name).axes),
      shown && ` (showing ${shown})`,
    );
    find(".every", panel).hidden = lane.values.length === lane.states.length;
    fill(find("header p", panel), gradientCaption(run, lane, store.row));
    fill(find(".off-axis small", panel), weightsCaption(run));
  });

  const norms = find(".norms", panel);
  keepDrawn(norms, ["axis", "row", "lane", "cursor"], (run) => fill(norms, drawNorms(run)));
}

/** @param {Run} run */
function drawNorms(run) {
  const lane = run.laneOrTop(store.view.lane);
  const [norms, first] = ["h", "h0"].map(
    (name) => run.drawing.gradient_norms[`${lane.name}.${name}`][store.row - run.drawing.rows[0]],
  );
  const { limit } = scaleFor([norms, first]);
  const floor = HEIGHT - 8;
  const measure = run.before ? "after the edits" : "its length";

  const bars = [timeline.startStep(run, lane), ...range(...timeline.visibleSteps(run, lane.side))].map(
    (step) => {
      const moment = run.moments.of(lane, clamp(step, 0, norms.length - 1));
      const style = run.isReal(lane.side, store.row, step) === false ? "padded" : "backward";
      return svg(
        "g",
        { class: run.moments.progress(run.moments.mirror(moment), store.view.cursor) },
        stepBar(lane.side, step, step in norms ? norms[step] : first, {
          floor,
          tallest: TALLEST_BAR,
          limit,
          style,
        }),
      );
    },
  );
  return pictureOnAxis(
    HEIGHT,
    `Length of the gradient at each step: ${norms.slice(0, 30).map(brief).join(", ")}`,
    [gutterLabel(30, "‖∂L/∂H‖", norms.some(Boolean) ? `${measure}, up to ${brief(limit)}` : measure)],
    [svg("path", { d: `M0 ${floor}H${timeline.width - 8}`, class: "rule" }), ...bars],
  );
}
