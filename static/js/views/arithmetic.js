// The chosen step, worked out: what it reads, each line of its cell, and the weights if they are few.

import { fill, find, html, range, svg } from "lens/dom.js";
import { Grid, matrixGrid, weightGrid, weightShape } from "lens/draw/grid.js";
import { Surface } from "lens/draw/surface.js";
import { fit } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { Operations, operandsIn } from "lens/views/cell/operations.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Named } from "lens/views/cell/operations.js" */

const [LINE, CELL, WIDEST, MATRIX] = [15, 14, 42, 48];
const [MOST_ROWS, MOST_COLUMNS] = [32, 8];

/** @param {HTMLElement} element */
export function mountArithmetic(element) {
  const surface = new Surface(find("div", element));
  keepDrawn(find("main"), ["cursor", "row", "axis"], (run) => {
    const moment = run.moments.at(store.view.cursor);
    element.hidden = !moment?.lane;
    surface.regions = [];
    if (!moment?.lane) return;
    const { lane, step, backward } = moment;
    const word = html("bdi", {}, `“${run.word(lane.side, store.row, step)}”`);
    const isSkipped = lane.masked && !run.isReal(lane.side, store.row, step);
    fill(
      find("h3", element),
      backward ? "The gradients at " : "The step at ",
      word,
      isSkipped && html("small", {}, " is masked: the states are handed on"),
      run.before && html("small", {}, ": by how much the edits changed each number"),
    );
    const sheet = new Sheet(run, find("h3", element).clientWidth || 260, backward ? "gradients" : "values");
    sheet.workOut(lane, step, isSkipped);
    if (!backward && !isSkipped && !run.before) sheet.listWeights(lane);
    const { width, height, elements, regions } = sheet;
    surface.show({ width, height, elements, regions, description: "The numbers of this step." });
  });
}

class Sheet {
  height = 0;
  /** @type {SVGElement[]} */
  elements = [];
  /** @type {Grid[]} */
  regions = [];

  /** @param {Run} run @param {number} width @param {Kind} kind */
  constructor(run, width, kind) {
    this.run = run;
    this.width = width;
    this.kind = kind;
  }

  /** @param {Lane} lane @param {number} step @param {boolean} isSkipped */
  workOut(lane, step, isSkipped) {
    const whole = new Operations(this.run, lane, step, -1);
    const carried = lane.carried.map((name) => ({ name, previous: true }));
    const states = lane.states.map((name) => ({ name }));
    const input = lane.reads_input ? [{ name: "x" }] : [];
    for (const read of isSkipped ? [...carried, ...states] : [...input, ...carried])
      this.#value(whole, read, whole.symbol(read, this.kind));
    for (const at of range(0, isSkipped ? 0 : whole.names.length)) {
      const operation = new Operations(this.run, lane, step, at);
      if (!operation.equation) continue;
      const { name, block } = operation.equation.out;
      const made = { name, block: lane.classic ? null : block };
      const [equation] = operation.caption();
      const isHeld = this.run.isHeld(`${lane.name}.${name}`, store.row, step);
      // A classic cell's equations do not say which block of a wide value they read.
      const read =
        lane.classic && operandsIn(operation.equation.expression).find((each) => each.block != null);
      const line = read && lane.gates.length > 0 ? `, line ${Number(read.block) + 1}` : "";
      const title =
        this.kind === "values" && !isHeld && !this.run.before
          ? equation + line
          : whole.symbol(made, this.kind);
      this.#value(whole, made, isHeld ? `${title}, held by an edit` : title);
    }
  }

  /** @param {Lane} lane */
  listWeights(lane) {
    for (const name of lane.weights.map((weight) => `${lane.name}.${weight.name}`)) {
      const [rows, columns] = weightShape(this.run, name);
      if (rows > MOST_ROWS || columns > MOST_COLUMNS) continue;
      this.#title(this.run.symbol("weights", name), "weight-name");
      if (this.run.tensor("weights", name).shape.length === 1)
        this.#vector("weights", name, [], [0, rows], lane);
      else this.#add(weightGrid(this.run, "weights", name, this.#place(columns, rows * CELL)));
    }
  }

  /** @param {Operations} operations @param {Named} value @param {string} title */
  #value(operations, value, title) {
    const [{ lane }, [name, steps]] = [operations, operations.locate(value)];
    if (!this.run.has(this.kind, name)) return;
    const [position, { size, width }] = [[store.row, ...steps], this.run.tensor(this.kind, name)];
    this.#title(this.run.before ? `Δ${title}` : title, "symbol");
    if (size.length - position.length === 2) {
      const columns = size[size.length - 1];
      const height = columns <= MOST_COLUMNS ? Math.min(MOST_ROWS, size[size.length - 2]) * CELL : MATRIX;
      return this.#add(matrixGrid(this.run, this.kind, name, position, this.#place(columns, height)));
    }
    const first = (value.block ?? 0) * lane.units;
    const stop = value.block == null ? width : Math.min(width, first + lane.units);
    if (first < stop)
      this.#vector(this.kind, name, position, [first, stop], value.name === "x" ? null : lane);
  }

  /** A wide value takes a line for each block. @param {Kind} kind @param {string} name @param {number[]} position @param {Span} span @param {Lane | null} lane */
  #vector(kind, name, position, [first, stop], lane) {
    const perLine = lane && (stop - first) % lane.units === 0 ? lane.units : stop - first;
    for (let start = first; start < stop; start += perLine) {
      const across = { axis: position.length, span: /** @type {Span} */ ([start, start + perLine]) };
      this.#add(new Grid(kind, name, [...position, 0], this.#place(perLine, CELL), { across }));
    }
  }

  /** @param {string} text @param {string} style */
  #title(text, style) {
    const shown = fit(text, this.width, 11.5);
    this.height += LINE + 2;
    this.elements.push(
      svg(
        "text",
        { y: this.height - 3, class: `small ${style}` },
        shown,
        shown !== text && svg("title", {}, text),
      ),
    );
  }

  /** @param {number} columns @param {number} height @returns {Rect} */
  #place(columns, height) {
    this.height += height + 1;
    return { x: 1, y: this.height - height - 1, width: Math.min(this.width - 2, columns * WIDEST), height };
  }

  /** @param {Grid} grid */
  #add(grid) {
    this.regions.push(grid);
    this.elements.push(grid.draw(this.run));
  }
}
