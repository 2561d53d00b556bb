// The nodes of the diagram, each with its real numbers: inputs, cells, outputs and losses.

import { range, svg } from "lens/dom.js";
import { Grid, sweepsOf, vectorGrid } from "lens/draw/grid.js";
import { brief, fit, percent } from "lens/format.js";
import { pick } from "lens/model/run.js";
import { timeline } from "lens/timeline.js";
import { CELL_LABEL, shownStates } from "lens/views/network/rows.js";

/** @import { Row } from "lens/views/network/rows.js" */
/** @import { Scene } from "lens/views/network/scene.js" */
/** @typedef {{elements: (SVGElement | false)[], regions: Region[]}} Drawn */

/** @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
export function drawNode(scene, row, step) {
  return { input: drawInput, lane: drawCell, join: drawJoin, plain: drawPlain, output: drawOutput }[row.role](
    scene,
    row,
    step,
  );
}

/** @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
function drawInput(scene, row, step) {
  const { run, sentence } = scene;
  const [node, { kind }] = [scene.node(row, step), scene.state(row, step)];
  const grid = vectorGrid(run, kind, row.name, [sentence, step], {
    x: node.left,
    y: node.top,
    width: node.width,
    height: node.height,
  });
  const word = scene.pitch >= 96 ? ` ${fit(run.word(row.side, sentence, step), scene.pitch - 64, 11)}` : "";
  const label = svg(
    "text",
    { x: node.x, y: node.bottom + 13, class: "small middle" },
    svg("tspan", { class: "symbol" }, symbol(scene, kind, row.name, step)),
    word,
  );
  return { elements: [grid.draw(run, { isPadding: scene.isPadding(row, step) }), label], regions: [grid] };
}

/** @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
function drawPlain(scene, row, step) {
  const [{ left, top, width, height }, { kind }] = [scene.node(row, step), scene.state(row, step)];
  const position = scene.isForWholeRow(row) ? [scene.sentence] : [scene.sentence, step];
  const grid = vectorGrid(scene.run, kind, row.name, position, { x: left, y: top, width, height });
  return { elements: [grid.draw(scene.run, { isPadding: scene.isPadding(row, step) })], regions: [grid] };
}

/** A step before the first stands for the starting state. @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
function drawCell(scene, row, step) {
  const { run, sentence } = scene;
  const { lane } = row;
  const [node, { kind }] = [scene.node(row, step), scene.state(row, step)];
  const isStart = step === timeline.startStep(run, lane);
  const isSkipped = lane.masked && scene.isPadding(row, step);
  const width = scene.vectorWidth(row);
  const y = node.top + CELL_LABEL + (node.height - CELL_LABEL - 5 - row.vectorHeight) / 2;
  const grids = shownStates(lane)
    .toReversed()
    .map((state, at) => {
      const bounds = { x: node.left + 4 + at * (width + 3), y, width, height: row.vectorHeight };
      const name = `${lane.name}.${state}${isStart ? "0" : ""}`;
      const position = isStart ? [sentence] : [sentence, step];
      const { size } = run.tensor(kind, name);
      const [down, across] = sweepsOf(size, position.length);
      return new Grid(kind, name, [...position, 0, 0].slice(0, size.length), bounds, { down, across });
    });
  const box = { x: node.left, y: node.top, width: node.width, height: node.height, rx: 7 };
  return {
    regions: grids,
    elements: [
      svg("rect", {
        ...box,
        class: `cell ${isStart ? "start" : isSkipped ? "padded" : ""}`,
        "data-open": !isStart && `${lane.name}/${step}`,
      }),
      !isStart && opener(`${lane.name}/${step}`, node.right - 1, node.top + 1),
      ...grids.flatMap((grid, at) => [
        grid.draw(run, { isPadding: isSkipped }),
        (width >= 22 || at === grids.length - 1) &&
          svg(
            "text",
            {
              x: width >= 22 ? grid.bounds.x + width / 2 : node.x,
              y: node.top + 12,
              class: "small middle symbol",
            },
            lane.classic || width < 22
              ? symbol(scene, kind, grid.name, step, true)
              : fit(symbol(scene, kind, grid.name, step, true), width + 3, 11),
          ),
      ]),
    ],
  };
}

/** @param {string} cell @param {number} x @param {number} y */
function opener(cell, x, y) {
  return svg(
    "g",
    { class: "opener", "data-open": cell },
    svg("title", {}, "Open this cell"),
    svg("circle", { cx: x, cy: y, r: 6.5 }),
    svg("path", { d: `M${x - 3} ${y}h6M${x} ${y - 3}v6` }),
  );
}

/** @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
function drawJoin(scene, row, step) {
  const { x, left, top, width, height } = scene.node(row, step);
  const elements = [
    svg("rect", { x: left, y: top, width, height, rx: 7, class: "cell" }),
    width >= 26 && svg("text", { x, y: top + 10.5, class: "tiny middle" }, "join"),
  ];
  return { elements, regions: [] };
}

/** @param {Scene} scene @param {Row} row @param {number} step @returns {Drawn} */
function drawOutput(scene, row, step) {
  const { run, sentence } = scene;
  const [node, { kind }] = [scene.node(row, step), scene.state(row, step)];
  const position = run.outputAt(sentence, step);
  // The way back starts at the logits, so theirs is the gradient to see.
  const name = kind === "values" ? "y" : "logits";
  const grid = vectorGrid(run, kind, name, position, {
    x: node.left,
    y: node.top,
    width: node.width,
    height: node.height,
  });
  const isListed = kind === "values" && scene.listsGuesses(row) && !scene.isPadding(row, step);
  /** @type {Drawn} */
  const drawn = isListed
    ? drawGuesses(scene, position, node)
    : scene.listsGuesses(row) && scene.isPadding(row, step)
      ? { elements: [svg("rect", { ...grid.bounds, rx: 4, class: "cell padded" })], regions: [] }
      : { elements: [grid.draw(run, { isPadding: scene.isPadding(row, step) })], regions: [grid] };
  if (scene.pitch >= 70)
    drawn.elements.push(
      svg(
        "text",
        { x: node.x + 7, y: node.bottom + 13, class: "small symbol" },
        symbol(scene, kind, name, step, true),
      ),
    );

  const isFirst = scene.isFolded || !run.outputsEachStep || step === 0;
  if (isFirst && grid.cellHeight >= 11 && run.drawing.output === "softmax") {
    const room = run.outputsEachStep ? 1.4 * scene.pitch - node.width / 2 - 8 : 90;
    for (const output of range(0, grid.rows)) {
      const y = node.top + (output + 0.5) * grid.cellHeight + 3.5;
      drawn.elements.push(
        svg(
          "text",
          { x: node.left - 12, y, class: "tiny end axis-output" },
          fit(run.outputName(output), room, 10),
        ),
      );
    }
  }
  if (!run.isScored && kind === "values" && run.drawing.output === "softmax" && !scene.isPadding(row, step)) {
    const said = pick(run.drawing.chosen, position) ?? run.topGuess(position);
    if (!(said in run.drawing.output_names) || (isListed && said === run.topGuess(position))) return drawn;
    const room = run.outputsEachStep ? scene.pitch - 3 : 140;
    drawn.elements.push(
      svg(
        "text",
        { x: node.x, y: node.top - 6, class: "small middle strong axis-output" },
        fit(run.outputName(said), room, 12.4),
      ),
    );
  }
  if (!run.isCounted(position) || !run.isScored) return drawn;

  const target = pick(run.reply.targets, position);
  if (typeof target === "number" && target < grid.rows && !isListed) {
    const y = node.top + (target + 0.5) * grid.cellHeight;
    drawn.elements.push(svg("path", { d: `M${node.left - 2} ${y}l-6 -4v8z`, class: "target" }));
  }
  // A lone loss may be wider than its column, and then grows to the left.
  const width = Math.max(Math.min(scene.pitch - 6, 70), run.outputsEachStep ? 0 : 40);
  const centre = node.x - Math.max(0, width - scene.pitch) / 2;
  const chip = new Grid("values", "step_losses", position, {
    x: centre - width / 2,
    y: node.top - 25,
    width,
    height: 17,
  });
  const label = width >= 62 ? `${run.before ? "Δ" : ""}${run.label(chip)} = ` : "";
  drawn.regions.push(chip);
  drawn.elements.push(
    svg("path", { d: `M${node.x} ${node.top}v-8`, class: "loss-stem" }),
    svg("rect", { ...chip.bounds, rx: 8.5, class: "loss-chip" }),
    svg(
      "text",
      { x: centre, y: node.top - 12.5, class: "small middle loss" },
      label + brief(run.shown("values", "step_losses").at(position)),
    ),
  );
  return drawn;
}

/** Among many outputs, nearly every share is too small to see. @param {Scene} scene @param {number[]} position @param {ReturnType<Scene["node"]>} node @returns {Drawn} */
function drawGuesses({ run }, position, node) {
  const local = [position[0] - run.drawing.rows[0], ...position.slice(1)];
  const target = run.isScored && run.isCounted(position) ? pick(run.reply.targets, position) : null;
  // A lone answer may be wider than its column, and then grows to the left.
  const width = run.outputsEachStep ? node.width : 110;
  const [x, height] = [node.right - width, node.height / 3];
  const box = { x, y: node.top, width, height: node.height };
  /** @type {Drawn} */
  const drawn = { elements: [svg("rect", { ...box, rx: 4, class: "guesses" })], regions: [] };
  for (const [rank, output] of pick(run.drawing.guesses.ids, local).entries()) {
    const share = pick(run.drawing.guesses.values, [...local, rank]);
    if (share === null) continue; // after an overflow there is no ranking
    const line = { x, y: node.top + rank * height, width, height };
    const [style, y] = [output === target ? "right" : "guess", line.y + height / 2 + 3.5];
    const hasShare = width >= 76;
    const name = fit(run.outputName(output), width - (hasShare ? 36 : 5), style === "right" ? 11.3 : 10);
    drawn.regions.push(new Grid("values", "y", [...position, output], line));
    drawn.elements.push(
      svg("rect", { ...line, width: width * share, rx: 3, class: `fill ${style}` }),
      svg("text", { x: x + 3, y, class: `tiny top-guess ${style}` }, name),
      hasShare && svg("text", { x: x + width - 3, y, class: "tiny end top-guess" }, percent(share)),
    );
  }
  return drawn;
}

/** Where space is short, ∂L/∂H is written ∂H. @param {Scene} scene @param {Kind} kind @param {string} name @param {number} step */
function symbol({ run, pitch }, kind, name, step, isTight = false) {
  const whole = run.symbol(kind, name, step);
  return isTight || pitch < 130 ? whole.replace("∂L/", "") : whole;
}
