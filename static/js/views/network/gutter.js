// Left of the diagram: each row's name and shape, and the weights, drawn once for all the steps.

import { clamp, svg } from "lens/dom.js";
import { weightGrid, weightShape } from "lens/draw/grid.js";
import { svgShape } from "lens/draw/shapes.js";
import { boldWidth, fit } from "lens/format.js";
import { timeline } from "lens/timeline.js";
import { hasWeights, inputBus, memoryLevel, shownStates } from "lens/views/network/rows.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Row } from "lens/views/network/rows.js" */

const THUMBNAIL = { width: 38, height: 30 };
const TINY = { width: 13, height: 10 };
const SMALL = { matrix: 16, vector: 6, height: 16, gap: 4, tail: 18 };

/** @param {Run} run @param {Row[]} rows @param {Kind} kind the weights, or their gradients */
export function drawGutter(run, rows, kind) {
  const isRoomy = timeline.gutter > 100;
  const left = isRoomy ? 14 : 4;
  /** @type {SVGElement[]} */
  const elements = [];
  /** @type {Region[]} */
  const regions = [];

  /** @param {string} name @param {number} x @param {number} y its middle */
  const weight = (name, x, y) => {
    const [down, across] = weightShape(run, name);
    const { axes } = run.about(name);
    const symbol = svg(
      "tspan",
      { class: `weight-name ${kind}` },
      `${kind === "weights" ? "" : "∂"}${run.symbol("weights", name)} `,
    );
    const shapeWidth = boldWidth(`${down}×${across}`, 9);
    const nameWidth = boldWidth(symbol.textContent ?? "", 10);
    const shape = svg(
      "tspan",
      { class: "tiny", ...(isRoomy && { x, dy: 12 }) },
      svgShape([down, across], axes.toReversed()),
    );
    elements.push(
      svg(
        "text",
        { x, y: isRoomy ? y - 2 : y + 3, class: isRoomy ? "small" : "tiny", "data-shape": name },
        symbol,
        (isRoomy || nameWidth + shapeWidth <= 54) && shape,
      ),
    );
    const start = isRoomy ? Math.max(axes.length === 1 ? 40 : 52, shapeWidth + 5) : 57;
    const most = isRoomy ? { ...THUMBNAIL, width: Math.min(THUMBNAIL.width, 98 - start) } : TINY;
    const [width, height] = [
      across === 1 ? Math.min(8, most.width / 2) : clamp(across * 9, 12, most.width),
      clamp(down * 8, 8, most.height),
    ];
    const bounds = { x: x + start, y: y - height / 2, width, height };
    // A large weight itself is fetched only once it is pointed at.
    const sample = /** @type {Kind} */ (`${kind}_sample`);
    regions.push(weightGrid(run, kind, name, bounds));
    elements.push(weightGrid(run, run.has(sample, name) ? sample : kind, name, bounds).draw(run));
  };
  /** @param {string} matrix @param {string} bias @param {number} y */
  const pair = (matrix, bias, y) => {
    const hasBias = run.has("weights", bias);
    weight(matrix, left, isRoomy || !hasBias ? y : y - 6);
    if (hasBias) weight(bias, isRoomy ? left + 104 : left, isRoomy ? y : y + 6);
    if (isRoomy)
      elements.push(
        svg("path", { d: `M${left + (hasBias ? 155 : 94)} ${y}H${timeline.gutter}`, class: "bus" }),
      );
  };
  /** Any number of weights, small and side by side. @param {Lane} lane @param {Lane["weights"]} weights @param {number} y */
  const strip = (lane, weights, y) => {
    let x = left;
    for (const [at, { name: own, shape }] of weights.entries()) {
      const name = `${lane.name}.${own}`;
      const label = fit(`${kind === "weights" ? "" : "∂"}${own}`, 48, 11);
      const width = shape.length === 2 ? SMALL.matrix : SMALL.vector;
      const pitch = Math.max(isRoomy ? width : 0, boldWidth(label, 9.5));
      const level = isRoomy ? y - 7 : y + 3;
      if (x + pitch + (at < weights.length - 1 ? SMALL.tail : 0) > timeline.gutter) {
        elements.push(svg("text", { x, y: y + 3, class: "tiny" }, `+${weights.length - at}`));
        return;
      }
      elements.push(
        svg("text", { x: x + pitch / 2, y: level, class: `least middle weight-name ${kind}` }, label),
      );
      const place = isRoomy
        ? { x: x + (pitch - width) / 2, y: y - 3, width, height: SMALL.height }
        : { x, y: y + 6, width: pitch, height: 5 };
      const grid = weightGrid(run, kind, name, place);
      regions.push(grid);
      elements.push(grid.draw(run));
      x += pitch + SMALL.gap;
    }
    if (weights.length > 0 && x < timeline.gutter)
      elements.push(svg("path", { d: `M${x} ${y}H${timeline.gutter}`, class: "bus" }));
  };
  /** @param {Row} row @param {number} y @param {string} note */
  const title = (row, y, note) => {
    const { shape } = run.tensor("values", row.name);
    const size = svgShape([shape[shape.length - 1], 1], run.about(row.name).axes.slice(-1));
    const named = svg(
      "text",
      { x: left, y, class: "small", "data-shape": row.name },
      svg("tspan", { class: "strong" }, `${run.symbol("values", row.name)} `),
      size,
    );
    if (isRoomy) named.append(svg("tspan", { class: "tiny", dx: 6 }, fit(note, 124, 9.5)));
    elements.push(named);
  };

  for (const row of rows) {
    const { lane } = row;
    if (row.role === "lane") {
      title(row, memoryLevel(row) - 22, shortTitle(lane));
      if (lane.classic) {
        pair(`${lane.name}.W_h`, `${lane.name}.b_h`, memoryLevel(row));
        pair(`${lane.name}.W_x`, `${lane.name}.b`, inputBus(row));
      } else {
        strip(
          lane,
          lane.weights.filter(({ states }) => states.length > 0),
          memoryLevel(row),
        );
        strip(
          lane,
          lane.weights.filter(({ states }) => states.length === 0),
          inputBus(row),
        );
      }
      if (shownStates(lane).length < lane.states.length) {
        const words = `${shownStates(lane).length} of ${lane.states.length} states`;
        elements.push(svg("text", { x: left, y: memoryLevel(row) - 35, class: "tiny" }, words));
      }
    } else if (row.layer) {
      const [matrix, bias] = row.layer.weights;
      title(row, row.top + row.height / 2 + 4, row.layer.title);
      if (!isRoomy)
        elements.push(
          svg(
            "text",
            { x: left, y: row.top + row.height / 2 + 15, class: "tiny" },
            fit(row.layer.title, timeline.gutter - 4, 9.5),
          ),
        );
      if (matrix) pair(matrix, bias, inputBus(row));
    } else if (row.role !== "join") {
      title(
        row,
        row.top + row.height / 2 + 4,
        row.role === "output"
          ? run.isCaptured
            ? "to your model"
            : `${run.drawing.output} output`
          : row.side === "decoder"
            ? "decoder input"
            : "input",
      );
      if (hasWeights(run, row)) pair("head.W", "head.b", inputBus(row));
    }
  }
  return { elements, regions };
}

/** @param {Lane} lane */
function shortTitle({ title, cell_title, classic }) {
  if (title.length > 20) return title.replace("forward", "→").replace("backward", "←");
  return title || (classic ? `${cell_title} state` : cell_title);
}
