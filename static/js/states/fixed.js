// The fixed points in words, and one point's eigenvalues on the unit circle.

import { html, svg } from "lens/dom.js";
import { picture } from "lens/draw/plain.js";
import { count, precise, sentences } from "lens/format.js";
import { edits, setEdits } from "lens/model/edits.js";
import { pointMark } from "lens/states/marks.js";
import { Plane } from "lens/states/plane.js";
import { stepWith } from "lens/states/words.js";
import { store } from "lens/store.js";
import { remarks, verdict } from "lens/tools/remarks.js";
import { note } from "lens/tools/slot.js";

/** @import { Slot } from "lens/tools/slot.js" */

const LONG = 20; // steps
const SCALES = [0, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5];
/** @type {Record<string, [name: string, meaning: string]>} */
const KINDS = {
  stable: ["stable point", "States nearby are drawn to it."],
  saddle: ["saddle", "States nearby come closer along some directions, and leave along others."],
  source: ["source", "All states nearby leave it."],
  marginal: [
    "marginal point",
    "Along some direction, one step leaves the size of a very small nudge as it is.",
  ],
  slow: ["slow point", "It is not fixed, but the state lingers there."],
};

/** @param {FixedPoints} found @returns {FixedPoint[]} */
export function pointsOf({ points, slow }) {
  return [...points, ...slow.map((point) => ({ ...point, kind: "slow" }))];
}

/** With its largest eigenvalue, so that a list of points can be compared. @param {FixedPoint} point */
export function nameOf({ kind, eigenvalues }) {
  return eigenvalues.length ? `${kind}, |λ| ${precise(Math.hypot(...eigenvalues[0]), 3)}` : kind;
}

/** @param {FixedPoints} found @param {Plane} plane */
export function whatWasFound(found, plane) {
  const points = pointsOf(found);
  const counts = Object.entries(KINDS).flatMap(([kind, [name]]) => {
    const many = points.filter((point) => point.kind === kind).length;
    const mark = svg("svg", { width: 16, height: 16, "aria-hidden": "true" }, pointMark(kind, [8, 8]));
    return many ? [html("span", { "data-kind": kind }, mark, count(many, name))] : [];
  });
  const outside = points.filter(({ at }) => !plane.holds(at)).length;
  return [
    counts.length
      ? html("p", { class: "point-counts" }, counts)
      : found.starts > 0 && verdict("No fixed point was found."),
    ...remarks(
      found.starts > 0 &&
        `A fixed point is a state that ${stepWith(found.word)} leaves where it is. The search had ${count(found.starts, "start")}, and may miss some.`,
      waysOut(found.points),
      outside > 0 && `${count(outside)} of them ${outside === 1 ? "lies" : "lie"} outside the map.`,
      ...found.left_out,
    ),
  ];
}

/** @param {FixedPoint[]} points */
function waysOut(points) {
  const ways = points.filter(({ kind }) => kind === "saddle").map(({ unstable }) => unstable);
  const groups = [...new Set(ways)].map(
    (each) => `${ways.filter((other) => other === each).length} with ${each}`,
  );
  return groups.length > 1 && `The saddles have different numbers of ways out: ${groups.join(", ")}.`;
}

/** @param {FixedPoint} point */
export function spectrum({ kind, eigenvalues, times, unstable, speed }) {
  if (eigenvalues.length === 0)
    return note(
      "This cell does not read its past, so one step brings every state here. It has no eigenvalues.",
    );
  const sizes = eigenvalues.map((pair) => Math.hypot(...pair));
  const reach = 1.12 * Math.max(1, sizes[0]);
  const plane = new Plane([-reach, reach, -reach, reach], 150, 150);
  const [[cx, cy], [rim]] = [plane.pixel([0, 0]), plane.pixel([1, 0])];
  const drawn = picture(
    plane.width,
    plane.height,
    `${count(sizes.length, "eigenvalue")}, of which ${unstable} outside the unit circle.`,
    svg("circle", { cx, cy, r: rim - cx, class: "unit-circle" }),
    plane.axes("real part of λ", "imaginary part"),
    plane.dots(eigenvalues, (at) => (at < unstable ? "var(--backward)" : "var(--forward)")),
  );
  const targets = eigenvalues.map((at, which) => ({
    at,
    /** @returns {[string, string]} */
    tip: () => [`|λ| = ${precise(sizes[which])}`, timeOf(sizes[which], times[which])],
  }));
  plane.listen(drawn, () => [targets]);
  const fate = times[0] === null ? "it lasts" : sizes[0] < 1 ? "it fades" : "it grows";
  const words = sentences(
    KINDS[kind][1],
    kind === "saddle" && `It has ${count(unstable, "way")} out.`,
    kind === "slow" && `One step moves it by ${precise(speed, 2)}.`,
  );
  return html(
    "div",
    { class: "spectrum" },
    drawn,
    html(
      "div",
      {},
      note(words),
      html(
        "p",
        {},
        "The largest ",
        html("b", {}, `|λ| is ${precise(sizes[0], 3)}`),
        `: ${timeOf(sizes[0], times[0])}.`,
      ),
    ),
    note(
      `While the state stays near, a gradient along that direction is multiplied by as much at each step back, and by ${precise(sizes[0] ** LONG, 2)} in ${LONG} steps: ${fate}.`,
    ),
  );
}

/** @param {number} size @param {number | null} time */
function timeOf(size, time) {
  if (time === null) return "a very small nudge keeps its size, though it may turn";
  if (size === 0) return "a nudge is gone in one step";
  return `a nudge ${size < 1 ? "shrinks to 1/e" : "grows e-fold"} in ${precise(time, 2)} steps`;
}

/** It makes a real edit, so every other picture follows. @param {Slot} slot @param {() => string | undefined} weight none hides it */
export function addScaleSlider(slot, weight) {
  const isOwn = (/** @type {Json} */ edit) => edit.tensor === weight() && !edit.index && "scale" in edit;
  const [input, shown] = [html("input", { type: "range", max: SCALES.length - 1 }), html("b")];
  input.addEventListener("input", () => {
    const scale = SCALES[input.valueAsNumber];
    setEdits([
      ...edits().filter((edit) => !isOwn(edit)),
      ...(scale === 1 ? [] : [{ tensor: weight(), scale }]),
    ]);
  });
  const field = html("label", { id: "scale-of-wh" }, "Scale of Wh", input, shown);
  slot.controls.append(field);
  slot.on(["request", "run", "options"], () => {
    const scale = edits()
      .filter(isOwn)
      .reduce((product, edit) => product * edit.scale, 1);
    field.hidden = !store.run?.has("weights", weight() ?? "") || store.run.isCaptured;
    input.valueAsNumber = Math.max(
      0,
      SCALES.findLastIndex((notch) => notch <= scale),
    );
    shown.textContent = input.ariaValueText = `×${precise(scale)}`;
  });
}
