// The states of some held-out examples, as dots that move while the model learns.

import { fill, find, findAll, html, svg } from "lens/dom.js";
import { count, percent } from "lens/format.js";
import { Colours } from "lens/states/colours.js";
import { Plane } from "lens/states/plane.js";

/** @import { Runner } from "lens/train/runner.js" */

const [NARROWEST, WIDEST, GAP] = [260, 440, 14];

/** @type {WeakMap<Runner, HTMLElement>} kept, so that the dots glide */
const figures = new WeakMap();

/** @param {HTMLElement} element @param {Runner[]} all @param {number} step */
export function drawMaps(element, all, step) {
  const runners = all.filter((runner) => runner.snapshots.some(({ map }) => map));
  element.hidden = runners.length === 0;
  const known = runners[0]?.snapshots.find(({ map }) => map)?.map;
  if (!known) return;
  const room = element.clientWidth;
  const across = Math.min(runners.length, Math.max(1, Math.floor(room / (NARROWEST + GAP))));
  const width = Math.min(WIDEST, Math.floor((room - GAP * (across - 1)) / across));
  const colours = new Colours(known.colours);
  const drawn = runners.map((runner) => figure(runner, runner.at(step)?.map ?? null, colours, width));
  if (
    drawn.some((each, at) => element.children[at] !== each) ||
    element.children.length !== drawn.length + 1
  ) {
    const what = known.is_final
      ? `The last H of each of ${count(known.points.length, "held-out example")}`
      : `H at ${count(known.points.length, "held-out step")}`;
    const words = `${what}, on the plane of its first two principal components. The colour is ${known.coloured_by.replace(/^(?!the)/, "the ")}.`;
    fill(element, drawn, html("div", {}, colours.legend(), html("p", { class: "hint" }, words)));
  }
}

/** @param {Runner} runner @param {TrainingMap | null} map @param {Colours} colours @param {number} width */
function figure(runner, map, colours, width) {
  const element =
    figures.get(runner) ??
    runner.coloured(html("figure", {}, html("figcaption"), svg("svg", { role: "img" }, svg("g"), svg("g"))));
  figures.set(runner, element);
  // One frame for every moment, so that growing shows as growing.
  const reach = (/** @type {number} */ axis) =>
    1.08 *
    Math.max(
      1e-9,
      ...runner.snapshots.map((each) =>
        Math.max(0, ...(each.map?.points ?? []).map((at) => Math.abs(at[axis]))),
      ),
    );
  const x = Math.max(reach(0), 1.4 * reach(1));
  const plane = Plane.within([-x, x, -x / 1.4, x / 1.4], width, width);
  const words = map
    ? `two directions hold ${percent(map.share)} of the variance`
    : "some states have overflowed";
  fill(find("figcaption", element), html("b", {}, runner.title), " ", html("small", {}, words));

  const picture = find("svg", element);
  const [axes, dots] = picture.children;
  picture.setAttribute("width", String(plane.width));
  picture.setAttribute("height", String(plane.height - 14));
  picture.ariaLabel = `A map of the states of ${runner.title}: ${words}.`;
  fill(axes, plane.axes("", ""));
  const points = map?.points ?? [];
  if (dots.children.length !== points.length)
    fill(
      dots,
      points.map((_, at) => svg("circle", { r: 3.5, style: `fill: ${colours.of(at)}` })),
    );
  for (const [at, dot] of findAll("circle", dots).entries())
    dot.style.translate = plane
      .pixel(points[at])
      .map((each) => `${each}px`)
      .join(" ");
  return element;
}
