// Draws the inside of any cell, laid out from its equations alone.

import { clamp, remembered, svg } from "lens/dom.js";
import { Grid, sweepsOf } from "lens/draw/grid.js";
import { wire } from "lens/draw/wire.js";
import { boldWidth, fit } from "lens/format.js";
import { store } from "lens/store.js";
import { arrange } from "lens/views/cell/arrangement.js";
import { Circuit } from "lens/views/cell/circuit.js";
import { Placement } from "lens/views/cell/placement.js";
import { drawSign, drawValue, heightOf, LABEL, SIGN, VECTOR } from "lens/views/cell/symbols.js";

/** @import { Point } from "lens/draw/wire.js" */
/** @import { Part } from "lens/views/cell/circuit.js" */
/** @import { Operations } from "lens/views/cell/operations.js" */
/** @import { Arrangement, Size } from "lens/views/cell/placement.js" */
/** @import { Drawn } from "lens/views/cell/symbols.js" */

const [MATRIX, LARGE_MATRIX, TITLE, LONGEST_TITLE] = [128, 76, 13, 84];
const THUMBNAIL = { matrix: 26, vector: 8, height: 22, plus: 11 };
const [USUAL_UNITS, MOST_STRETCH, MOST_REMEMBERED] = [4, 1.45, 50];

/** @type {Map<string, Arrangement>} */
const arrangements = new Map();

export class Schematic {
  /** @type {Region[]} */
  regions = [];

  /** @param {Operations} operations @param {number} room the width on offer */
  constructor(operations, room) {
    this.operations = operations;
    const { parts } = new Circuit(operations);
    this.sizes = parts.map((part) => this.#sizeOf(part, part.value?.shape));
    this.placement = new Placement(parts, this.sizes, this.#arrangement(parts));
    this.stretch = clamp(room / this.placement.width, 1, MOST_STRETCH);
    this.width = this.placement.width * this.stretch;
    this.height = this.placement.height;
    this.hint = parts.some(({ isOrdered }) => isOrdered)
      ? "Where the order matters, the wire from the left comes first."
      : "";

    const wires = parts.flatMap((part) => this.#wires(part));
    // Wires from one source run together for a stretch, and there the lit one has to be on top.
    const lit = wires.filter((each) => each.matches(".now"));
    this.elements = [
      ...wires.filter((each) => !each.matches(".now")),
      ...lit,
      ...parts.map((part) => this.#part(part)),
    ];
  }

  /** It is found for the usual size, so that the picture keeps its plan when the units change. @param {Part[]} parts */
  #arrangement(parts) {
    const sizes = parts.map((part) =>
      this.#sizeOf(
        part,
        part.value?.shape.map(() => USUAL_UNITS),
      ),
    );
    const key = JSON.stringify([
      sizes,
      parts.map((part) => [part.continues, part.maySwap, part.inputs.map(({ id }) => id)]),
    ]);
    if (arrangements.size > MOST_REMEMBERED) arrangements.clear();
    return remembered(arrangements, key, () => arrange(parts, sizes));
  }

  /** @param {Part} part @param {number[]} shape of its value @returns {Size} */
  #sizeOf(part, shape = []) {
    const { value, sign, fixed } = part;
    if (value) {
      const [{ width, height }, title] = [boxOf(shape), this.#title(part)];
      const label = `∂${this.operations.run.symbol("values", this.operations.locate({ name: value.name })[0])}`;
      const widths = [width, boldWidth(label) + (value.block === null ? 12 : 32), title.length * 5.6];
      const [above, below] = [height / 2 + LABEL, height / 2 + (title ? TITLE : 0)];
      return { half: width / 2 + 1, reach: Math.ceil(Math.max(...widths) / 2), above, below };
    }
    const signWidth = sign ? 2 * halfOf(sign) : 0;
    if (!fixed) return { half: signWidth / 2, reach: signWidth / 2, above: SIGN + 3, below: SIGN + 3 };
    const half =
      (signWidth +
        fixed.reduce((sum, each) => sum + thumbnailWidth(each), (fixed.length - 1) * THUMBNAIL.plus)) /
        2 +
      1;
    const reach = Math.ceil(Math.max(half, boldWidth(this.#names(fixed)) / 2));
    return { half, reach, above: THUMBNAIL.height / 2 + LABEL - 2, below: THUMBNAIL.height / 2 };
  }

  /** What its comment calls a value. @param {Part} part */
  #title({ value, inputs }) {
    if (!value || inputs.length === 0 || value.block !== null) return "";
    const { title } = this.operations.run.about(this.operations.locate(value)[0]);
    const saysNothing = title.endsWith(` ${value.name}`) || value.name.startsWith("dropped_");
    return saysNothing ? "" : fit(title.replace(/ gate$/, ""), LONGEST_TITLE, 10);
  }

  /** @param {Operand[]} fixed */
  #names(fixed) {
    return fixed.map((each) => this.operations.symbol(each)).join(", ");
  }

  /** @param {Part} part @returns {Point} */
  #middle(part) {
    return [this.placement.x[part.id] * this.stretch, this.placement.y(part)];
  }

  /** @param {Part} part */
  #style({ operations: names }) {
    const styles = [...names].map((name) => this.operations.style(name));
    return styles.find((style) => style.includes("now")) ?? styles[0];
  }

  /** Those into a part, and a state's way out. @param {Part} part */
  #wires(part) {
    const [[x, y], { half }] = [this.#middle(part), this.sizes[part.id]];
    /** @type {Point[][]} */
    const routes = this.placement.wiresInto(part).map(({ source, corners }, position) => {
      const [fromX, fromY] = this.#middle(source);
      return [
        [fromX + this.sizes[source.id].half, fromY],
        ...corners.map(([turn, level]) => /** @type {Point} */ ([turn * this.stretch, level])),
        position === 0 ? [x - half, y] : [x, y + SIGN * Math.sign(fromY - y)],
      ];
    });
    if (part.leaves)
      routes.push([
        [x + half, y],
        [this.width - 2, y],
      ]);
    const style = this.#style(part);
    return routes.map((route) =>
      svg("g", { class: style }, wire(route, "", style.includes("backward") ? "start" : "end")),
    );
  }

  /** @param {Part} part */
  #part(part) {
    const { elements, regions } = part.value ? this.#value(part, part.value) : this.#operator(part);
    this.regions.push(...regions);
    return svg("g", { class: this.#style(part), "data-operation": [...part.operations][0] }, elements);
  }

  /** @param {Part} part @param {Operand} value @returns {Drawn} */
  #value(part, value) {
    const [[x, y], { width, height }, title] = [this.#middle(part), boxOf(value.shape), this.#title(part)];
    const drawn = drawValue(this.operations, value, { x: x - width / 2, y: y - height / 2, width, height });
    if (title) drawn.elements.push(svg("text", { x, y: y + height / 2 + 11, class: "tiny middle" }, title));
    return drawn;
  }

  /** A sign, the weights that it applies, or both. @param {Part} part @returns {Drawn} */
  #operator(part) {
    const [{ sign, fixed = [] }, [x, y], { run, lane }] = [part, this.#middle(part), this.operations];
    /** @type {Drawn} */
    const drawn = { elements: [], regions: [] };
    let left = x - this.sizes[part.id].half;
    if (sign) {
      drawn.elements.push(...drawSign(sign, left + halfOf(sign), y, halfOf(sign)));
      left += 2 * halfOf(sign);
    }
    for (const [position, each] of fixed.entries()) {
      const [name, isMask] = [`${lane.name}.${each.name}`, each.role === "given"];
      const tensor = run.tensor(isMask ? "given" : "weights", name);
      const bounds = {
        x: left + 1,
        y: y - THUMBNAIL.height / 2,
        width: thumbnailWidth(each),
        height: THUMBNAIL.height,
      };
      // As everywhere on the page, weights have a row for each output.
      const [down, across] = sweepsOf(
        tensor.size,
        Number(isMask),
        each.block,
        each.shape[each.shape.length - 1],
      ).reverse();
      const index = isMask ? [store.row, 0] : tensor.size.map(() => 0);
      const grid = new Grid(isMask ? "given" : "weights", name, index, bounds, { down, across });
      drawn.regions.push(grid);
      drawn.elements.push(
        grid.draw(run, isMask ? { scale: { signed: false, limit: tensor.spread().largest || 1 } } : {}),
      );
      if (position > 0)
        drawn.elements.push(svg("text", { x: left + 1 - THUMBNAIL.plus / 2, y, class: "number" }, "+"));
      left += bounds.width + THUMBNAIL.plus;
    }
    if (fixed.length > 0) {
      const style = `small middle ${fixed[0].role === "weight" ? "weight-name" : ""}`;
      drawn.elements.push(
        svg("text", { x, y: y - THUMBNAIL.height / 2 - 4, class: style }, this.#names(fixed)),
      );
    }
    return drawn;
  }
}

/** @param {number[]} shape @returns {{width: number, height: number}} */
function boxOf([rows, columns]) {
  if (rows === undefined) return { width: VECTOR, height: 18 };
  if (columns === undefined) return { width: VECTOR, height: heightOf(rows) };
  if (rows > 6 || columns > USUAL_UNITS) return { width: LARGE_MATRIX, height: LARGE_MATRIX };
  return { width: Math.min(MATRIX, columns * VECTOR), height: heightOf(rows) };
}

/** @param {Operand} fixed */
function thumbnailWidth({ shape }) {
  return shape.length === 2 ? THUMBNAIL.matrix : THUMBNAIL.vector;
}

/** @param {string} sign */
function halfOf(sign) {
  return sign.length === 1 ? SIGN : 5 + 3 * sign.length;
}
