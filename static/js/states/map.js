// The map of one answer: it follows the cursor, opens what is clicked, and lets H₀ be dragged.

import { fill, html, svg, zoomOf } from "lens/dom.js";
import { picture } from "lens/draw/plain.js";
import { fit, percent, precise, visible } from "lens/format.js";
import { edits, setEdits } from "lens/model/edits.js";
import { Colours } from "lens/states/colours.js";
import { nameOf } from "lens/states/fixed.js";
import { drawFlow, drawPath, drawPoints, drawRegions, Labels } from "lens/states/marks.js";
import { openExample, openState } from "lens/states/opening.js";
import { Plane } from "lens/states/plane.js";
import { describePath } from "lens/states/words.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Target } from "lens/states/plane.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class StatePicture {
  #path = svg("g");
  #points = svg("g");
  /** @type {Target[]} */
  #pointTargets = [];
  #regionLabels;

  /** @param {Run} run @param {StateMap} map @param {string} colour @param {number} room */
  constructor(run, map, colour, room) {
    const { cloud, across, up } = map;
    this.run = run;
    this.map = map;
    this.lane = run.laneOrTop(map.name);
    this.colours = new Colours(cloud.colours[colour] ?? { names: [], values: [] });
    this.plane = Plane.within(map.frame, room, 400);
    const { plane } = this;
    const dots = cloud.x.map((x, at) => [x, cloud.y[at]]);
    const labels = new Labels(plane);
    const title = (/** @type {StateMap["up"]} */ axis, /** @type {number} */ length) =>
      fit(axis.share ? `${axis.title}, ${percent(axis.share)} of the variance` : axis.title, length + 40, 11);
    const drawn = picture(
      plane.width,
      plane.height,
      describePath(run, map),
      plane.axes(title(across, plane.box.width), title(up, plane.box.height - 30)),
      plane.dots(dots, (at) => this.colours.of(at)),
      drawRegions(labels, map.regions, this.colours),
      map.flow && drawFlow(plane, map.flow),
      this.#points,
      this.#path,
    );
    this.#regionLabels = labels.taken;
    const stops = map.path.map((stop) => this.#stopTarget(stop));
    const others = dots.map((at, point) => this.#dotTarget(at, point, colour));
    plane.listen(drawn, () => [this.#pointTargets, stops, others]);
    this.element = html("div", { class: "state-map" }, drawn, this.isDraggable && this.#handle());
    this.followCursor();
  }

  /** Only where the plane is the whole of this state does a point on it say what the state is. */
  get isDraggable() {
    const { entries, axes, across, up, path, name } = this.map;
    const isWhole = entries === 2 && axes === "units" && across.unit !== up.unit && !this.run.isMatrix(name);
    return isWhole && this.plane.holds(path[0].at) && !this.run.isCaptured;
  }

  followCursor() {
    const { run, lane, map } = this;
    const [{ cursor }, work] = [store.view, run.moments.at(store.view.cursor)];
    const isAhead = (/** @type {Stop} */ { step }) =>
      step !== null && run.moments.progress(run.moments.of(lane, step), cursor) === "ahead";
    const now = map.path.find(({ step }) => work?.lane === lane && work.step === step);
    const reached = map.path.length - map.path.filter(isAhead).length;
    const labels = new Labels(this.plane, this.#regionLabels);
    fill(this.#path, drawPath(labels, map.path, run.symbol("values", `${map.name}0`), reached, now));
  }

  /** @param {FixedPoint[]} points @param {FixedPoint | undefined} chosen @param {(at: number) => void} choose */
  showPoints(points, chosen, choose) {
    fill(this.#points, drawPoints(this.plane, points, chosen));
    this.#pointTargets = points.map((point, number) => ({
      at: point.at,
      tip: () => [`Point ${number + 1}`, nameOf(point)],
      open: () => choose(number),
    }));
  }

  /** @param {Stop} stop @returns {Target} */
  #stopTarget({ at, step, token }) {
    const { run, map } = this;
    const name = step === null ? run.symbol("values", `${map.name}0`) : run.symbol("values", map.name, step);
    return {
      at,
      tip: () => [
        step === null ? name : `${name}, after “${visible(token)}”`,
        at.map((each) => precise(each, 3)).join(", "),
      ],
      open: () => openState(run, map, store.row, step),
    };
  }

  /** @param {number[]} at @param {number} point @param {string} colour @returns {Target} */
  #dotTarget(at, point, colour) {
    const { run, map } = this;
    const { source, rows, places, texts, colours } = map.cloud;
    const [row, place] = [rows[point], places[point]];
    const token = colours.token && `, “${visible(colours.token.names[colours.token.values[point]])}”`;
    const own = source === "batch" ? run.sentence(row) : texts[row];
    const opening = {
      examples: () => openExample(run, map, row, place),
      batch: () => openState(run, map, row, run.realSteps(this.lane.side, row)[place]),
      random: undefined,
    };
    return {
      at,
      tip: () => [
        `Step ${place}${token ?? ""}`,
        source === "random" ? "of random words" : own ? fit(own, 260) : `of example ${row + 1}`,
        ...(["label", "guess"].includes(colour) ? [`${colour}: ${this.colours.text(point)}`] : []),
      ],
      open: opening[source],
    };
  }

  #handle() {
    const { plane, map, run } = this;
    const [tensor, start] = [`${map.name}0`, map.path[0].at];
    /** @param {number[]} point */
    const moveTo = (point) => {
      const own = [map.across.unit, map.up.unit].map((unit, axis) => ({
        tensor,
        index: [null, unit],
        value: Number(point[axis].toFixed(2)),
      }));
      setEdits([...edits().filter((edit) => edit.tensor !== tensor), ...own]);
    };
    const [left, top] = plane.pixel(start);
    return html("button", {
      class: "handle",
      style: `left: ${left}px; top: ${top}px`,
      "aria-label": `${run.symbol("values", tensor)}: drag it, or move it with the arrow keys`,
      onkeydown(event) {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        moveTo(start.map((value, axis) => value + 0.1 * ARROWS[event.key][axis]));
      },
      // The picture is drawn anew at each move, and may shift, so the window follows the pointer.
      onpointerdown({ clientX, clientY, target }) {
        const zoom = zoomOf(target);
        const dragging = new AbortController();
        const { signal } = dragging;
        /** @param {PointerEvent} event */
        const follow = (event) => {
          const point = plane.point([
            left + (event.clientX - clientX) / zoom,
            top + (event.clientY - clientY) / zoom,
          ]);
          if (plane.holds(point)) moveTo(point);
        };
        addEventListener("pointermove", follow, { signal });
        for (const type of ["pointerup", "pointercancel"])
          addEventListener(type, () => dragging.abort(), { signal });
      },
    });
  }
}
