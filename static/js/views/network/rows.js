// The rows of the network diagram, from the input at the bottom to the output at the top.

/** @import { Run } from "lens/model/run.js" */
/**
 * @typedef {object} Row
 * @property {"input" | "lane" | "join" | "plain" | "output"} role a join sets two directions side by side
 * @property {string} name the tensor that it shows
 * @property {Lane} lane the lane that it is, or with whose steps it lights up
 * @property {Side} side the time axis on which it stands
 * @property {Row[]} sources
 * @property {Row[]} starts of a lane: what its states start from
 * @property {PlainLayer} [layer] of a plain row
 * @property {number} top
 * @property {number} height
 * @property {number} vectorHeight
 */

/** Between rows, where the weights are drawn. */
export const GAP = 42;
export const CELL_LABEL = 16;
const [LOSS_ROOM, INPUT_LABEL, MOST_STATES] = [30, 18, 4];

/** @param {Run} run @returns {{rows: Row[], height: number}} the rows, lowest first */
export function rowsOf(run) {
  /** @type {Row[]} */
  const rows = [];
  /** @param {Row["role"]} role @param {string} name @param {Lane} lane @param {Row[]} sources */
  const add = (role, name, lane, sources) => {
    const [{ width }, { axes, side }] = [run.tensor("values", name), run.about(name)];
    const isTall = run.lanes.length + layers.length / 2 > 2 && axes[2] !== "attended";
    const vectorHeight = width <= 8 ? Math.max(width * 13, 16) : isTall || role === "output" ? 48 : 72;
    const height =
      role === "join" ? 14 : role === "lane" ? Math.max(60, vectorHeight + CELL_LABEL + 5) : vectorHeight;
    const own = axes.includes("time")
      ? side
      : role === "output"
        ? run.outputSide
        : (sources[0]?.side ?? lane.side);
    rows.push({ role, name, lane, side: own, sources, starts: [], top: 0, height, vectorHeight });
    return rows[rows.length - 1];
  };
  /** @param {string} name @param {Lane} lane which reads it, or runs next @returns {Row} */
  const rowOf = (name, lane) => {
    const own = run.isState(name) ? `${run.laneOf(name)?.name}.h` : name;
    return rows.find((row) => row.name === own) ?? add("input", name, lane, []);
  };

  const { order, layers, under_head } = run.drawing;
  const read = [
    under_head,
    ...layers.flatMap(({ sources }) => sources),
    ...run.lanes.map(({ source }) => source),
  ];
  let [lane] = run.lanes;
  for (const [at, output] of order.entries()) {
    const next = run.lanes.find((each) => order.indexOf(each.output) >= at) ?? lane;
    for (const layer of layers.filter((each) => each.layer === output)) {
      const sources = layer.sources.map((name) => rowOf(name, next));
      const isAhead = sources.every((source) => source.lane === next);
      add("plain", layer.output, isAhead ? next : lane, sources).layer = layer;
    }
    for (lane of run.lanes.filter((each) => each.output === output)) {
      const starts = lane.first_states.map((name) => rowOf(name, next));
      add("lane", `${lane.name}.h`, lane, [rowOf(lane.source, lane)]).starts = starts;
      if (lane.name !== lane.layer && read.includes(output)) add("join", output, lane, rows.slice(-2));
    }
  }
  add("output", "y", lane, [rowOf(under_head, lane)]);

  let y = LOSS_ROOM;
  for (const row of rows.toReversed()) {
    row.top = y;
    y +=
      row.height +
      { input: INPUT_LABEL + 16, join: 18, lane: GAP, plain: gapUnder(row), output: GAP }[row.role];
  }
  return { rows, height: y - 12 };
}

/** @param {Row} row */
function gapUnder({ layer }) {
  return layer?.weights.length || layer?.reads === "window" ? GAP : 26;
}

/** @param {Row} row @returns {number} the level of the dashed line from the weights that lead into the row */
export function inputBus(row) {
  return row.top + row.height + GAP / 2 + 2;
}

/** @param {Row} row @returns {number} the level of the weights that act on the past */
export function memoryLevel(row) {
  return row.top + row.height / 2 + 11;
}

/** @param {Row} row @returns {number} the level of its line, which passes under the cells */
export function memoryBus(row) {
  return row.top + row.height + 5;
}

/** @param {Lane} lane @returns {string[]} the states that there is room for, h first */
export function shownStates({ states }) {
  return states.slice(0, MOST_STATES);
}

/** @param {Lane} lane @returns {string[]} the states whose past meets some weight */
export function weightedStates(lane) {
  return lane.states.filter((state) => lane.weights.some(({ states }) => states.includes(state)));
}

/** Whether weights lead into the row from below. @param {Run} run @param {Row} row */
export function hasWeights(run, { role, lane, layer }) {
  if (role === "lane") return lane.weights.some(({ states }) => states.length === 0);
  return (role === "output" && run.has("weights", "head.W")) || Boolean(layer?.weights.length);
}
