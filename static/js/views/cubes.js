// The batch as a block that can be turned: one cube for each number, one sheet for each sentence.

import { clamp, find, range, svg } from "lens/dom.js";
import { css, inkOn, painter, scaleOf } from "lens/draw/colour.js";
import { Surface } from "lens/draw/surface.js";
import { briefest, count, fit, visible } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {[x: number, y: number, z: number]} Point x along time, y down the features, z back through the batch */
/** @typedef {{at: Point, index: number[] | null, word?: string}} Cube a null index is the ghost of a cut-off word */

// Two features leave room to print the numbers, if the block is a little taller.
const [HEIGHT, HEIGHT_WITH_NUMBERS] = [178, 214];
const MOST = { rows: 6, steps: 14, features: 8 };
const RESTING = { yaw: 0.5, pitch: 0.27 };
const SIDE = 0.9; // of a cube, so that a gap shows between neighbours
const DEPTH = 0.6;

/** @param {HTMLElement} element */
export function mountCubes(element) {
  const surface = new Surface(find(".plot", element));
  let turn = RESTING;
  const draw = () => store.run && drawBlock(store.run, surface, element.clientWidth, turn);
  keepDrawn(element, ["row", "axis", "material"], draw);

  /** @param {number} right @param {number} down */
  const turnBy = (right, down) => {
    turn = { yaw: turn.yaw - right, pitch: clamp(turn.pitch + down, -1.4, 1.4) };
    draw();
  };
  let [dragged, last] = [0, { x: 0, y: 0 }];
  surface.element.addEventListener("pointerdown", (event) => {
    [dragged, last] = [0, event];
    surface.element.setPointerCapture(event.pointerId);
  });
  surface.element.addEventListener("pointermove", (event) => {
    if (!surface.element.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.x - last.x, event.y - last.y);
    if (dragged > 4) turnBy((event.x - last.x) / 110, (event.y - last.y) / 110);
    last = event;
  });
  // Letting go after a turn is not a click on a cube.
  element.addEventListener("click", (event) => dragged > 4 && event.preventDefault(), { capture: true });
  find("#turn-left", element).addEventListener("click", () => turnBy(-0.3, 0));
  find("#turn-right", element).addEventListener("click", () => turnBy(0.3, 0));
  surface.element.addEventListener("dblclick", () =>
    turnBy(turn.yaw - RESTING.yaw, RESTING.pitch - turn.pitch),
  );
}

/** Where the best-lit stretch of pixels begins. A frame's first few are a dark corner. @param {number[][]} frames @param {number} count @param {number} all */
function brightestFeatures(frames, count, all) {
  const sums = range(0, all - count + 1).map((start) =>
    frames.flatMap((frame) => frame.slice(start, start + count)).reduce((a, b) => a + b),
  );
  return sums.indexOf(Math.max(...sums));
}

/** @param {Run} run @param {Surface} surface @param {number} width @param {{yaw: number, pitch: number}} turn */
function drawBlock(run, surface, width, turn) {
  const x = run.shown("values", "x");
  const [first, stop] = run.drawing.rows;
  const firstRow = first + Math.floor((store.row - first) / MOST.rows) * MOST.rows;
  const rows = range(firstRow, Math.min(stop, firstRow + MOST.rows));
  const [steps, features] = [Math.min(x.shape[1], MOST.steps), Math.min(x.width, MOST.features)];
  const lowest =
    run.medium?.kind === "video" ? brightestFeatures(run.request.inputs[store.row], features, x.width) : 0;
  // Far enough apart that, at rest, one sheet hides little of the next.
  const spacing = clamp(Math.min(steps * 2.05, features * 3.1), 2, 9);

  /** @type {Cube[]} */
  const cubes = rows.flatMap((row, sheet) => {
    const cut = run.drawing.cut_off[row];
    const ghosts = steps < x.shape[1] ? [] : cut.at_end ? cut.tokens.slice(0, 2) : cut.tokens.slice(-2);
    return range(0, features).flatMap((feature) => [
      ...range(0, steps).map(
        (step) =>
          /** @type {Cube} */ ({
            at: [step, feature, sheet * spacing],
            index: [row, step, lowest + feature],
          }),
      ),
      ...ghosts.map(
        (word, at) =>
          /** @type {Cube} */ ({
            at: [cut.at_end ? steps + at : at - ghosts.length, feature, sheet * spacing],
            index: null,
            word: feature ? "" : word,
          }),
      ),
    ]);
  });
  const [left, right] = [
    Math.min(...cubes.map(({ at }) => at[0])),
    Math.max(...cubes.map(({ at }) => at[0])) + SIDE,
  ];
  const back = (rows.length - 1) * spacing + DEPTH;
  const height = features <= 2 ? HEIGHT_WITH_NUMBERS : HEIGHT;
  const camera = aim(turn, cubes, width, height);

  const paint = painter(scaleOf(run, "values", "x"));
  const ordered = cubes.toSorted((a, b) => camera.distance(b.at) - camera.distance(a.at));
  const faces = facing(camera);
  const drawn = ordered.map((cube) => {
    const outlines = faces.map((face) =>
      face.corners.map((corner) => camera.project(moved(cube.at, corner))),
    );
    return { cube, outlines, rect: around(outlines[0]) };
  });

  const elements = drawn.map(({ cube: { index, word }, outlines, rect }) => {
    const value = index ? (x.at(index) ?? 0) : 0;
    const colour = paint(value);
    const style = !index ? "ghost" : run.isReal("encoder", index[0], index[1]) ? "" : "padded";
    const text = index
      ? rect.width >= 19 && rect.height >= 14 && briefest(value)
      : word && fit(visible(word), rect.width + 4, 10);
    return svg(
      "g",
      { class: `cube ${style} ${index?.[0] === store.row ? "chosen" : ""}`, "data-index": index?.join() },
      outlines.map((points, at) =>
        svg("polygon", {
          points: points.join(" "),
          fill: css(colour.map((channel) => Math.round(channel * faces[at].light))),
          "fill-opacity": style && faces[at].light,
        }),
      ),
      text &&
        svg(
          "text",
          { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2, class: "number", fill: inkOn(colour) },
          text,
        ),
    );
  });

  const solid = drawn.filter(({ cube }) => cube.index).toReversed();
  /** @type {Region} */
  const region = {
    kind: "values",
    name: "x",
    bounds: solid.find(({ cube }) => cube.index?.[0] === store.row)?.rect ?? solid[0].rect,
    locate: (px, py) =>
      solid.find(({ outlines }) => outlines.some((points) => isInside(points, px, py)))?.cube.index ?? null,
    cover: (spans) =>
      solid
        .filter(({ cube }) => cube.index?.every((at, axis) => at >= spans[axis][0] && at < spans[axis][1]))
        .map(({ rect }) => rect),
  };

  /** @param {number} shown @param {number} all @param {string} noun */
  const size = (shown, all, noun) => (shown < all ? `${shown} of ${count(all, noun)}` : count(all, noun));
  const bottom = features + 0.2;
  surface.show({
    width,
    height,
    description: `The batch as a block of ${x.shape.join(" by ")} numbers.`,
    regions: [region],
    elements: [
      ...elements,
      axis(
        camera,
        [0, bottom, 0],
        [steps - 0.1, bottom, 0],
        "time",
        size(steps, x.shape[1], "step"),
        [0, 14],
      ),
      axis(
        camera,
        [left - 0.3, 0, 0],
        [left - 0.3, features - 0.1, 0],
        "feature",
        size(features, x.shape[2], "feature"),
        [-6, 0],
        true,
      ),
      axis(
        camera,
        [right + 0.3, bottom, 0],
        [right + 0.3, bottom, Math.max(back, 1.5)],
        "batch",
        size(rows.length, run.rows, run.noun),
        rows.length > 2 ? [36, 18] : rows.length > 1 ? [44, 14] : [50, -6],
      ),
    ],
  });
}

/** @typedef {ReturnType<typeof aim>} Camera */

/**
 * A parallel projection, scaled so that the block fills the picture.
 * @param {{yaw: number, pitch: number}} turn @param {Cube[]} cubes @param {number} width @param {number} height
 */
function aim({ yaw, pitch }, cubes, width, height) {
  /** @param {Point} point @returns {Point} right, down and away, as the viewer sees them */
  const rotate = ([x, y, z]) => {
    const away = z * Math.cos(yaw) - x * Math.sin(yaw);
    return [
      x * Math.cos(yaw) + z * Math.sin(yaw),
      y * Math.cos(pitch) - away * Math.sin(pitch),
      away * Math.cos(pitch) + y * Math.sin(pitch),
    ];
  };
  const box = around(cubes.map(({ at }) => rotate(moved(at, [0.5, 0.5, 0.5]))));
  const scale = Math.min(38, (width - 64) / (box.width + 1.6), (height - 26) / (box.height + 1.5));
  const [dx, dy] = [
    width / 2 - (box.x + box.width / 2) * scale,
    height / 2 - 11 - (box.y + box.height / 2) * scale,
  ];
  return {
    width,
    height,
    rotate,
    distance: (/** @type {Point} */ point) => rotate(point)[2],
    project: (/** @type {Point} */ point) => {
      const [x, y] = rotate(point);
      return [Math.round((x * scale + dx) * 10) / 10, Math.round((y * scale + dy) * 10) / 10];
    },
  };
}

/** The three faces of a cube that look at the camera, the broad one first. @param {Camera} camera */
function facing(camera) {
  const sizes = [SIDE, SIDE, DEPTH];
  return [2, 1, 0].map((axis) => {
    const normal = /** @type {Point} */ (sizes.map((_, at) => Number(at === axis)));
    const level = camera.rotate(normal)[2] < 0 ? sizes[axis] : 0;
    const corners = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ].map(
      (corner) =>
        /** @type {Point} */ (
          corner.toSpliced(axis, 0, 0).map((end, at) => (at === axis ? level : end * sizes[at]))
        ),
    );
    return { corners, light: [0.76, 0.9, 1][axis] };
  });
}

/**
 * @param {Camera} camera @param {Point} from @param {Point} to @param {AxisName} name @param {string} text
 * @param {[number, number]} shift of the label from the middle
 */
function axis(camera, from, to, name, text, shift, isUpright = false) {
  const [[x1, y1], [x2, y2]] = [camera.project(from), camera.project(to)];
  const transform = `translate(${clamp((x1 + x2) / 2 + shift[0], 10, camera.width - 3.3 * text.length)} ${Math.min(camera.height - 3, (y1 + y2) / 2 + shift[1])}) rotate(${isUpright ? -90 : 0})`;
  return svg(
    "g",
    { class: `block-axis axis-${name}` },
    svg("line", { x1, y1, x2, y2 }),
    svg("circle", { cx: x2, cy: y2, r: 2.5 }),
    svg("text", { transform, class: "middle" }, text),
  );
}

/** @param {Point} point @param {Point} by @returns {Point} */
function moved(point, by) {
  return [point[0] + by[0], point[1] + by[1], point[2] + by[2]];
}

/** @param {number[][]} points @returns {Rect} */
function around(points) {
  const [xs, ys] = [points.map((point) => point[0]), points.map((point) => point[1])];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** A point is inside a convex polygon if it lies on the same side of every edge. @param {number[][]} points @param {number} x @param {number} y */
function isInside(points, x, y) {
  const sides = points.map(([ax, ay], at) => {
    const [bx, by] = points[(at + 1) % points.length];
    return Math.sign((bx - ax) * (y - ay) - (by - ay) * (x - ax));
  });
  return sides.includes(1) !== sides.includes(-1);
}
