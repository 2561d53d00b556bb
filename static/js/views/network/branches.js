// The lines into a layer that is no cell: from a window of steps, from all of them, or past other rows.

import { range, svg } from "lens/dom.js";
import { wire } from "lens/draw/wire.js";
import { fit, percent } from "lens/format.js";
import { timeline } from "lens/timeline.js";

/** @import { Point } from "lens/draw/wire.js" */
/** @import { Row } from "lens/views/network/rows.js" */
/** @import { Scene } from "lens/views/network/scene.js" */

const FAINTEST = 0.02;

/** @param {Scene} scene @param {Row} row @param {number} step @param {Row} source @returns {SVGElement[]} */
export function linesFrom(scene, row, step, source) {
  const { run } = scene;
  const [to, { head }] = [scene.node(row, step), scene.state(row, step)];
  const { reads = "same", window } = row.layer ?? {};
  const last = run.steps(source.side) - 1;
  /** @param {number} other @param {number} [strength] */
  const slanted = (other, strength) => {
    const from = scene.node(source, other);
    let d = `M${from.x} ${from.top}C${from.x} ${from.top - 24} ${to.x} ${to.bottom + 24} ${to.x} ${to.bottom}`;
    // From an encoder it rises through the empty room above it, and does not cross the decoder's cells.
    const y = to.bottom + 13;
    if (strength !== undefined && source.side !== row.side && from.x < to.x - 40)
      d = `M${from.x} ${from.top}V${y + 26}q0 -26 26 -26H${to.x - 13}q13 0 13 -13`;
    if (strength === undefined) return svg("g", { class: "wire thin" }, svg("path", { d }));
    const style = `opacity: ${0.25 + 0.75 * strength}; stroke-width: ${0.75 + 7 * strength}`;
    return svg("path", { d, class: "attending", style, "data-attended": other });
  };

  if (scene.isForWholeRow(source)) return [fromOneVector(scene, row, step, source)];
  if (scene.isFolded) return [past(scene, row, step, source, step)];
  if (window) {
    const steps = window.offsets.map((offset) => window.stride * step + offset);
    return steps.filter((each) => each >= 0 && each <= last).map((each) => slanted(each));
  }
  if (reads === "mirror") return [slanted(last - step)];
  if (reads === "attended" && source === row.sources[0]) {
    const isAtRest = !scene.moment && row.side === "decoder";
    if (step !== (isAtRest ? 0 : scene.followedStep(row.side))) return [];
    const heads = row.sources.slice(1).map(({ name }) => run.tensor("values", name));
    const shares = range(0, last + 1).map(
      (other) =>
        heads.reduce((sum, it) => sum + (it.at([scene.sentence, step, other]) ?? 0), 0) / heads.length,
    );
    const lines = shares.flatMap((share, other) => (share >= FAINTEST ? [slanted(other, share)] : []));
    const most = shares.indexOf(Math.max(...shares));
    if (most < 0 || scene.node(source, most).x > timeline.gutter) return lines;
    // Its source is scrolled out of sight.
    const words = `← “${fit(run.word(source.side, scene.sentence, most), 70)}” ${percent(shares[most])}`;
    return [
      ...lines,
      svg("text", { x: timeline.gutter + 4, y: to.bottom + 5, class: "small forward" }, words),
    ];
  }
  if (!scene.isForWholeRow(row)) return [past(scene, row, step, source, step)];

  // A backward lane's final state is the one at the first word.
  const isFirst =
    reads === "first_step" || (reads === "final" && source.role === "lane" && source.lane.backward);
  const isOfBoth = reads === "final" && source.role === "join";
  const steps =
    reads === "all"
      ? range(...timeline.visibleSteps(run, source.side, 1))
      : isOfBoth
        ? [0, last]
        : [isFirst ? 0 : last];
  return steps.map((other) => {
    const from = scene.node(source, other);
    if (from.x === to.x) return past(scene, row, step, source, other);
    const end = from.x < to.x ? to.left : to.right;
    const passed = isNext(scene, row, source) ? [] : aside(scene, row, source, other);
    const x = passed.at(-1)?.[0] ?? from.x;
    return wire([[from.x, from.top], ...passed, [x, to.y], [end, to.y]], "", head);
  });
}

/** @param {Scene} scene @param {Row} row @param {Row} source */
function isNext(scene, row, source) {
  return scene.rows.indexOf(row) === scene.rows.indexOf(source) + 1;
}

/**
 * The first corners of a line that passes other rows on their left. A longer one keeps further out.
 * @param {Scene} scene @param {Row} row @param {Row} source @param {number} step @returns {Point[]}
 */
function aside(scene, row, source, step) {
  const between = scene.rows.slice(scene.rows.indexOf(source) + 1, scene.rows.indexOf(row));
  const from = scene.node(source, step);
  const widest = Math.max(...between.map((each) => scene.node(each, step).width));
  const x = from.x - widest / 2 - Math.min(3 + 3 * between.length, 12);
  return [
    [from.x, from.top - 9],
    [x, from.top - 9],
  ];
}

/** Straight up, or round the rows between. @param {Scene} scene @param {Row} row @param {number} step @param {Row} source @param {number} other */
function past(scene, row, step, source, other) {
  const [from, to, { head }] = [scene.node(source, other), scene.node(row, step), scene.state(row, step)];
  const passed = isNext(scene, row, source) ? [] : aside(scene, row, source, other);
  const [x, y] = [passed.at(-1)?.[0] ?? from.x, to.bottom + 12];
  return wire([[from.x, from.top], ...passed, [x, y], [to.x, y], [to.x, to.bottom]], "", head);
}

/** @param {Scene} scene @param {Row} row @param {number} step @param {Row} source */
function fromOneVector(scene, row, step, source) {
  const [own] = scene.steps(source);
  return past(scene, row, step, source, own);
}

/** A first state that other layers make. @param {Scene} scene @param {Row} row of a lane */
export function drawFirstStates(scene, row) {
  const start = timeline.startStep(scene.run, row.lane);
  const [to, { style, head }] = [scene.node(row, start), scene.state(row, start)];
  const x = row.lane.backward ? to.right + 10 : to.left - 10;
  const wires = row.starts.map((source) => {
    const from = scene.node(source, scene.steps(source)[0]);
    const y = from.top - 10;
    return wire(
      [
        [from.x, from.top],
        [from.x, y],
        [x, y],
        [x, to.y],
        [row.lane.backward ? to.right : to.left, to.y],
      ],
      "handover",
      head,
    );
  });
  return svg("g", { class: style }, wires);
}
