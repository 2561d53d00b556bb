// The cells that ship, as the server lists them, and which cell a request has.

import { isStored } from "lens/model/stored.js";

/** @import { Run } from "lens/model/run.js" */

/** Stands for a cell that somebody has written, where a name is expected. */
export const TYPED = "typed";

/** @type {ShippedCell[]} the first is the usual one */
export const shippedCells = JSON.parse(document.getElementById("cell-data")?.textContent ?? "[]");

/** @param {string} name */
export function cellCalled(name) {
  return shippedCells.find((cell) => cell.name === name);
}

/** The classic cells have these colours wherever cells are compared. @param {string} name */
export function colourOfCell(name) {
  return { rnn: "--feature", gru: "--time", lstm: "--batch" }[name];
}

/** @param {Json} request @returns {string | undefined} the equations that it brings */
export function typedText(request) {
  const { equations } = request.model ?? {};
  return typeof equations === "string" ? equations : undefined;
}

/** @param {Json} request @returns {ShippedCell | undefined} none for a typed cell or a stored model */
export function shippedCellOf(request) {
  if (isStored(request) || typedText(request) !== undefined) return undefined;
  return cellCalled(request.model?.cell ?? shippedCells[0].name);
}

/** A shipped text begins with its title and its paper, which are not true of a changed one. @param {string} text */
export function withoutHeading(text) {
  return text.replace(/^(#.*\n)+/, "").trimEnd();
}

/** @param {Lane} lane @returns {string[]} all that its text names, the states first */
export function valuesOf(lane) {
  return [...new Set([...lane.states, ...lane.values.map(({ name }) => name)])];
}

/** Those that are drawn unasked. A classic cell's two sums are left to the diagram. @param {Lane} lane */
export function mainValuesOf(lane) {
  return lane.classic ? [...new Set([...lane.states, ...lane.gates])] : valuesOf(lane);
}

/** The main values that have a number for each unit. @param {Run} run @returns {[name: string, title: string][]} */
export function unitTensors(run) {
  return run.lanes.flatMap((lane) =>
    mainValuesOf(lane).flatMap((part) => {
      const name = `${lane.name}.${part}`;
      const [, , width, columns] = run.tensor("values", name).shape;
      if (width !== lane.units || columns) return [];
      const title = `${run.symbol("values", name)}, ${run.about(name).title} ${lane.title}`;
      return [/** @type {[string, string]} */ ([name, title])];
    }),
  );
}
