// The network panel: the diagram, unfolded along the time axis or folded into one cell.

import { fill, find, findAll, html, prefersStillness, svg } from "lens/dom.js";
import { legend, scaleOf } from "lens/draw/colour.js";
import { Grid } from "lens/draw/grid.js";
import { Surface } from "lens/draw/surface.js";
import { count } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { networkCaption } from "lens/views/captions.js";
import { drawFirstStates } from "lens/views/network/branches.js";
import { drawEdges, drawHandover } from "lens/views/network/edges.js";
import { drawGutter } from "lens/views/network/gutter.js";
import { drawNode } from "lens/views/network/nodes.js";
import {
  hasWeights,
  inputBus,
  memoryBus,
  memoryLevel,
  rowsOf,
  weightedStates,
} from "lens/views/network/rows.js";
import { listsGuesses, Scene } from "lens/views/network/scene.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Row } from "lens/views/network/rows.js" */

// In narrower columns there is no room for arrows, and each row becomes one strip.
const NARROWEST_NODE = 34;
const FOLDING = { duration: 520, easing: "cubic-bezier(.5, 0, .2, 1)", fill: /** @type {const} */ ("both") };

/** @param {HTMLElement} panel */
export function mountNetwork(panel) {
  const surface = new Surface(find(".plot", panel));
  let wasFolded = store.view.folded;

  keepDrawn(panel, ["axis", "row", "cursor", "folded"], (run) => {
    const { folded } = store.view;
    const isTurning = folded !== wasFolded && !prefersStillness();
    wasFolded = folded;
    panel.classList.toggle("folded", folded);
    draw(run, surface, folded && !isTurning);
    if (!isTurning) return;
    // Every step slides onto the one cell, or out of it.
    const slides = findAll("[data-slide]", surface.picture).map((group) => {
      const frames = [
        { transform: "none" },
        { transform: `translateX(${group.dataset.slide}px)`, opacity: 0.25 },
      ];
      return group.animate(frames, {
        ...FOLDING,
        direction: folded ? "normal" : "reverse",
        fill: folded ? "both" : "none",
      });
    });
    if (folded)
      Promise.all(slides.map((slide) => slide.finished)).then(
        () => store.run && store.view.folded && draw(store.run, surface, true),
      );
  });

  keepDrawn(panel, ["row"], (run) => {
    fill(find("header p", panel), networkCaption(run, store.row));
    fill(find(".shape-slot", panel), count(run.reply.parameters, "parameter"));
    fill(
      find(".key", panel),
      legend({ signed: true, limit: 1 }, ["−", "+"]),
      run.drawing.output !== "linear" && !listsGuesses(run) && legend(scaleOf(run, "values", "y", store.row)),
      run.isScored &&
        run.drawing.output === "softmax" &&
        html("span", {}, html("b", { class: "loss" }, "▸"), " target"),
      html("span", {}, html("b", { class: "weight-name" }, "●"), " uses the weights"),
      run.drawing.free && html("span", {}, html("b", { class: "fed-back" }, "⇢"), " fed back"),
      run.hasDropout && html("span", {}, html("b", { class: "kept" }, "■□"), " dropout: kept, dropped"),
    );
  });
}

/** @param {Run} run @param {Surface} surface @param {boolean} isFolded */
function draw(run, surface, isFolded) {
  const { rows, height } = rowsOf(run);
  const scene = new Scene(run, rows, isFolded);
  // A step that the new picture keeps would stay where folding had slid it.
  if (surface.picture.dataset.folded !== String(isFolded)) surface.picture.replaceChildren();
  surface.picture.dataset.folded = String(isFolded);
  const isFinished = run.hasGradients && store.view.cursor >= run.moments.count - 1;
  const gutter = drawGutter(run, rows, isFinished ? "weight_gradients" : "weights");
  const steps = scene.pitch < NARROWEST_NODE ? drawStrips(scene) : drawSteps(scene);
  surface.show({
    width: timeline.width,
    height,
    description: `The network, ${isFolded ? "folded into one cell" : "unfolded over time"}, with the input at the bottom and the output at the top.`,
    ...gutter,
    scrolling: { gutter: timeline.gutter, ...steps },
  });
}

/** @param {Scene} scene */
function drawSteps(scene) {
  const { run } = scene;
  /** @type {Region[]} */
  const regions = [];
  /** @type {Record<string, SVGElement[]>} from the back to the front */
  const { lines, arrows, nodes } = { lines: [], arrows: [], nodes: [] };
  for (const row of scene.rows) {
    const { lane } = row;
    const steps = scene.steps(row);
    const start = row.role === "lane" && !scene.isFolded ? [timeline.startStep(run, lane)] : [];
    for (const step of [...start, ...steps]) {
      const { style } = scene.state(row, step);
      const attributes = {
        class: `step ${style}`,
        "data-row": row.name,
        "data-step": step,
        "data-slide": scene.foldedAt(row.side) - scene.node(row, step).x,
      };
      const [node, edges] = [
        drawNode(scene, row, step),
        start.includes(step) ? null : drawEdges(scene, row, step),
      ];
      nodes.push(svg("g", { ...attributes, "data-node": row.role }, node.elements));
      arrows.push(svg("g", attributes, edges?.elements));
      regions.push(...node.regions, ...(edges?.regions ?? []));
    }
    if (row.role === "lane" && lane.starts_from.length > 0) arrows.push(drawHandover(scene, row));
    if (row.starts.length > 0 && !scene.isFolded) arrows.push(drawFirstStates(scene, row));
    lines.push(...buses(scene, row, steps));
  }
  return { elements: [...lines, ...arrows, ...nodes], regions };
}

/** The dashed lines from the one copy of the weights to every step. @param {Scene} scene @param {Row} row @param {number[]} steps */
function buses(scene, row, steps) {
  const hasMemory = row.role === "lane" && weightedStates(row.lane).length > 0;
  if (steps.length === 0 || !(hasMemory || hasWeights(scene.run, row))) return [];
  const now = steps.find((step) => scene.state(row, step).style.startsWith("now"));
  return [steps[steps.length - 1], ...(now === undefined ? [] : [now])].map((step, isLit) => {
    const { x, right } = scene.node(row, step);
    const reach = scene.isFolded
      ? right + 26
      : x + (row.lane.backward ? 0.5 : -0.5) * timeline.stepWidth(row.side) + 8;
    const input = hasWeights(scene.run, row) ? `M${timeline.gutter} ${inputBus(row)}H${x}` : "";
    const memory = hasMemory ? `M${timeline.gutter} ${memoryLevel(row)}h4V${memoryBus(row)}H${reach}` : "";
    return svg("path", {
      d: input + memory,
      class: isLit ? "bus lit" : "bus",
    });
  });
}

/** @param {Scene} scene */
function drawStrips(scene) {
  const { run, sentence } = scene;
  const strips = scene.rows
    .filter((row) => row.role !== "join" && !scene.isForWholeRow(row))
    .map((row) => {
      const span = timeline.visibleSteps(run, row.side);
      const [bounds] = timeline.stretches(run, row.side, row, () => true);
      if (!bounds) return { elements: [], regions: [] };
      const sweeps = {
        down: { axis: 2, span: /** @type {Span} */ ([0, run.tensor("values", row.name).width]) },
        across: { axis: 1, span },
      };
      const grid = new Grid("values", row.name, [sentence, 0, 0], bounds, sweeps);
      /** @param {(step: number) => boolean} test @param {string} style */
      const over = (test, style) =>
        svg(
          "g",
          { class: style },
          timeline.stretches(run, row.side, row, test).map((rect) => svg("rect", { ...rect })),
        );
      const covers = [
        over((step) => scene.isPadding(row, step), "padded-steps"),
        over((step) => scene.state(row, step).style === "ahead", "veil"),
      ];
      return { elements: [grid.draw(run), ...covers], regions: [grid] };
    });
  const whole = scene.rows.filter((row) => row.role !== "join" && scene.isForWholeRow(row));
  const parts = [...strips, ...whole.map((row) => drawNode(scene, row, scene.steps(row)[0]))];
  const hint = svg(
    "text",
    { x: timeline.gutter + 4, y: 20, class: "tiny" },
    "Zoom in to see the single steps.",
  );
  return {
    elements: [hint, ...parts.flatMap((part) => part.elements)],
    regions: parts.flatMap((part) => part.regions),
  };
}
