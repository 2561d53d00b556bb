// What is drawn on the map: the head's regions, the arrows of one step, a row's path and the fixed points.

import { svg } from "lens/dom.js";
import { boldWidth, fit, visible } from "lens/format.js";

/** @import { Colours } from "lens/states/colours.js" */
/** @import { Plane } from "lens/states/plane.js" */

const [MOST_LABELS, MOST_STOPS] = [60, 300];
/** Where a label is tried, as shares of its size from the dot. */
const AROUND = [
  [0, -1],
  [0, 0],
  [-1, -1],
  [-1, 0],
  [-0.5, -1.3],
  [-0.5, 0.3],
];

/** Keeps labels inside the plane and off one another. */
export class Labels {
  /** @param {Plane} plane @param {Rect[]} taken */
  constructor(plane, taken = []) {
    this.plane = plane;
    this.taken = [...taken];
  }

  /** @param {string} words @param {number[]} beside a pixel @param {string} style @returns {SVGElement | null} none if there is no room */
  place(words, [x, y], style, around = AROUND) {
    const text = fit(words, 110);
    const [width, height, { box }] = [boldWidth(text, 12), 15, this.plane];
    for (const [across, down] of around) {
      const rect = { x: x + across * width + 12 * (across + 0.5), y: y + down * height, width, height };
      const isInside =
        rect.x >= box.x &&
        rect.y >= box.y &&
        rect.x + width <= box.x + box.width &&
        rect.y + height <= box.y + box.height;
      if (!isInside || this.taken.some((other) => overlap(rect, other))) continue;
      this.taken.push(rect);
      const anchor = across === 0 ? "" : across === -1 ? " end" : " middle";
      return svg("text", { x: rect.x - across * width, y: rect.y + 12, class: style + anchor }, text);
    }
    return null;
  }
}

/** @param {Rect} a @param {Rect} b */
function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** @param {Labels} labels @param {StateMap["regions"]} regions @param {Colours} colours */
export function drawRegions(labels, regions, colours) {
  const parts = regions.flatMap(({ answer, corners }) => {
    const pixels = corners.map((corner) => labels.plane.pixel(corner));
    const [x, y] = [0, 1].map((axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length);
    // Toward its top corner, since the middle is where the dots are.
    const top = Math.min(...pixels.map((pixel) => pixel[1]));
    const isWideAtTheTop = pixels.filter((pixel) => pixel[1] === top).length > 1;
    const middleOfTop = pixels.filter((pixel) => pixel[1] === top).reduce((sum, [at]) => sum + at / 2, 0);
    return [
      svg("polygon", { points: pixels.join(" "), style: `fill: ${colours.ofName(answer) ?? "none"}` }),
      labels.place(visible(answer), isWideAtTheTop ? [middleOfTop, top + 10] : [x, y], "answer", [
        [-0.5, -0.5],
      ]),
    ];
  });
  return svg("g", { class: "regions" }, parts);
}

/** @param {number[]} from @param {number[]} to pixels @param {number} size @param {number} along where its tip is, from 0 to 1 */
function arrowhead([x0, y0], [x1, y1], size, along = 1) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const [x, y] = [x0 + along * (x1 - x0), y0 + along * (y1 - y0)];
  const barb = (/** @type {number} */ turn) =>
    `${(x - size * Math.cos(angle + turn)).toFixed(1)} ${(y - size * Math.sin(angle + turn)).toFixed(1)}`;
  return `M${barb(0.5)}L${x.toFixed(1)} ${y.toFixed(1)}L${barb(-0.5)}`;
}

/** By how much the arrows are shortened, so that none reaches past its neighbour. @param {Flow} flow */
export function shrinkOf({ starts, ends }) {
  const lengths = starts.map(([x, y], at) =>
    ends[at].includes(null) ? 0 : Math.hypot(Number(ends[at][0]) - x, Number(ends[at][1]) - y),
  );
  return Math.max(1, Math.ceil(Math.max(...lengths) / (1.3 * (starts[1][0] - starts[0][0]))));
}

/** @param {Plane} plane @param {Flow} flow */
export function drawFlow(plane, flow) {
  const shrink = shrinkOf(flow);
  const arrows = flow.starts.map((start, at) => {
    if (flow.ends[at].includes(null)) return "";
    const end = start.map((from, axis) => from + (Number(flow.ends[at][axis]) - from) / shrink);
    const [from, to] = [plane.pixel(start), plane.pixel(end)];
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    return `M${from}L${to}${arrowhead(from, to, Math.min(5, length / 2))}`;
  });
  return svg("path", { d: arrows.join(""), class: "flow" });
}

/**
 * @param {Labels} labels
 * @param {Stop[]} stops
 * @param {string} firstName of the state before any word
 * @param {number} reached how many stops the cursor has come past
 * @param {Stop | undefined} now
 */
export function drawPath(labels, stops, firstName, reached, now) {
  const { plane } = labels;
  const shown = stops
    .map((stop, at) => ({ stop, isAhead: at >= reached, pixel: plane.pixel(stop.at), move: 0 }))
    .filter(({ stop }) => plane.holds(stop.at));
  const lines = { done: "", ahead: "" };
  for (const [at, each] of shown.entries()) {
    const from = shown[at - 1]?.pixel ?? each.pixel;
    each.move = Math.hypot(each.pixel[0] - from[0], each.pixel[1] - from[1]);
    lines[each.isAhead ? "ahead" : "done"] +=
      `M${from}L${each.pixel}${each.move > 22 ? arrowhead(from, each.pixel, 6, 0.6) : ""}`;
  }
  const dotted = shown.filter(({ stop }) => shown.length <= MOST_STOPS || stop === now);
  const dots = dotted.map(({ stop, isAhead, pixel: [cx, cy] }) =>
    svg("circle", {
      cx,
      cy,
      r: stop === now ? 6.5 : shown.length > MOST_LABELS ? 2 : 3.5,
      class: stop === now ? "now" : isAhead ? "ahead" : stop.step === null && "first",
      "data-step": stop.step ?? -1,
    }),
  );
  if (shown.length <= MOST_LABELS)
    labels.taken.push(...shown.map(({ pixel: [x, y] }) => ({ x: x - 3, y: y - 3, width: 6, height: 6 })));
  // Where there is not room for all, the words that move the state most come first.
  const rank = (/** @type {(typeof shown)[0]} */ each) =>
    each.stop === now ? 1e6 : each === shown[0] || each === shown.at(-1) ? 1e5 : each.move;
  const words = shown
    .filter(({ isAhead }) => !isAhead)
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, MOST_LABELS)
    .map(({ stop, pixel }) =>
      labels.place(stop.step === null ? firstName : visible(stop.token), pixel, "stop"),
    );
  return svg(
    "g",
    { class: "path" },
    svg("path", { d: lines.ahead, class: "ahead" }),
    svg("path", { d: lines.done }),
    dots,
    words,
  );
}

/** @type {Record<string, string>} around 0, 0 */
const SHAPES = {
  stable: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  saddle: "m-4.5-4.5l9 9m0-9l-9 9",
  source: "m-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0",
  marginal: "m-4.5-4.5h9v9h-9z",
  slow: "m0-6l6 6l-6 6l-6-6z",
};

/** @param {string} kind @param {number[]} pixel */
export function pointMark(kind, pixel) {
  return svg("path", { d: `M${pixel}${SHAPES[kind]}`, class: `point ${kind}` });
}

/** @param {Plane} plane @param {FixedPoint[]} points @param {FixedPoint | undefined} chosen */
export function drawPoints(plane, points, chosen) {
  const marks = points
    .filter(({ at }) => plane.holds(at))
    .map(({ kind, at }) => pointMark(kind, plane.pixel(at)));
  const [cx, cy] = chosen && plane.holds(chosen.at) ? plane.pixel(chosen.at) : [];
  return svg(
    "g",
    { class: "points" },
    marks.reverse(),
    cx !== undefined && svg("circle", { cx, cy, r: 11, class: "ring" }),
  );
}
