// The gradient panel: dL/dH over time, and its length at each step.

import { fill, find, range, svg } from "lens/dom.js";
import { Heatmaps } from "lens/draw/heatmaps.js";
import { namedShape } from "lens/draw/shapes.js";
import { brief } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */

const [HEIGHT, TALLEST_BAR] = [70, 46];

/** @param {HTMLElement} panel */
export function mountGradient(panel) {
  const heatmaps = new Heatmaps(find(".plot", panel));
  keepDrawn(panel, ["axis", "row", "lane", "tall"], (run) => {
    const lane = run.laneOrTop(store.view.lane);
    const kind = /** @type {const} */ ("gradients");
    const strips = lane.states.map((state) => {
      const name = `${lane.name}.${state}`;
      return {
        kind,
        name,
        lane,
        row: store.row,
        title: run.symbol(kind, name),
        note: lane.title || run.about(name).title,
      };
    });
    heatmaps.draw(run, strips);
    fill(
      find(".shape-slot", panel),
      namedShape(run.tensor(kind, strips[0].name).shape, run.about(strips[0].name).axes),
    );
  });

  const norms = find(".norms", panel);
  keepDrawn(norms, ["axis", "row", "lane", "cursor"], (run) => fill(norms, drawNorms(run)));
}

/** @param {Run} run */
function drawNorms(run) {
  const { gutter, width, columnWidth } = timeline;
  const lane = run.laneOrTop(store.view.lane);
  const norms = run.drawing.gradient_norms[lane.name][store.row - run.drawing.rows[0]];
  const longest = Math.max(...norms.map((norm) => norm ?? 0)) || 1;
  const [barWidth, floor] = [Math.min(44, columnWidth * 0.8), HEIGHT - 8];

  const bars = range(...timeline.visibleSteps(run, lane.side)).map((step) => {
    const x = timeline.centre(lane.side, step);
    const height = ((norms[step] ?? longest) / longest) * TALLEST_BAR;
    const progress = run.moments.progress(run.moments.mirror(run.moments.of(lane, step)), store.view.cursor);
    const style =
      norms[step] === null
        ? "overflowed"
        : run.isReal(lane.side, store.row, step)
          ? "bar backward"
          : "bar padded";
    return svg(
      "g",
      { class: progress },
      svg("rect", { x: x - barWidth / 2, y: floor - height, width: barWidth, height, class: style }),
      columnWidth >= 36 &&
        svg("text", { x, y: floor - height - 4, class: "middle small" }, brief(norms[step])),
    );
  });
  const x = gutter > 100 ? 14 : 6;
  const window = { x: gutter, width: width - gutter, height: HEIGHT };
  return svg(
    "svg",
    {
      width,
      height: HEIGHT,
      role: "img",
      "aria-label": `Length of the gradient at each step: ${norms.slice(0, 30).map(brief).join(", ")}`,
    },
    svg("text", { x, y: 30, class: "strong" }, "‖∂L/∂H‖"),
    svg(
      "text",
      { x, y: 44, class: "tiny" },
      gutter > 100 ? `its length, up to ${brief(longest)}` : "its length",
    ),
    svg("line", { x1: gutter, x2: width - 8, y1: floor, y2: floor, class: "rule" }),
    svg("svg", { ...window, viewBox: `${gutter} 0 ${window.width} ${HEIGHT}` }, bars),
  );
}
