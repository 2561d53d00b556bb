// Arrows along right-angled routes, with rounded corners.

import { svg } from "lens/dom.js";

/** @typedef {[x: number, y: number]} Point */

const [RADIUS, HEAD] = [7, 6];

/**
 * @param {Point[]} route
 * @param {string} style
 * @param {"end" | "start" | "none"} head a gradient runs along the same wire, to its start
 */
export function wire(route, style = "", head = "end") {
  const distinct = route.filter((point, at) => at === 0 || distance(point, route[at - 1]) > 0.5);
  const points = head === "start" ? distinct.toReversed() : distinct;
  if (points.length < 2) return svg("g");
  const [before, tip] = points.slice(-2);
  const base = head === "none" ? tip : toward(tip, before, HEAD);
  const corners = points.slice(1, -1).map((corner, at) => {
    const [from, to] = [points[at], points[at + 2]];
    const radius = Math.min(RADIUS, distance(corner, from) / 2, distance(corner, to) / 2);
    return `L${toward(corner, from, radius)}Q${corner} ${toward(corner, to, radius)}`;
  });
  const [dx, dy] = [(tip[1] - base[1]) * 0.6, (base[0] - tip[0]) * 0.6];
  return svg(
    "g",
    { class: `wire ${style}` },
    svg("path", { d: `M${points[0]}${corners.join("")}L${base}` }),
    head !== "none" &&
      svg("polygon", { points: `${tip} ${base[0] + dx},${base[1] + dy} ${base[0] - dx},${base[1] - dy}` }),
  );
}

/** @param {Point} a @param {Point} b */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** @param {Point} from @param {Point} to @param {number} length @returns {Point} */
function toward(from, to, length) {
  const share = Math.min(1, length / distance(from, to));
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}
