// On the time axis, where the words would be: the line, the picture, the sound or the film.

import { fill, find, range, svg } from "lens/dom.js";
import { gutterLabel, overSteps, pictureOnAxis } from "lens/draw/plain.js";
import { fit, quantity } from "lens/format.js";
import { lineOf, soundOf } from "lens/media/material.js";
import {
  channelColour,
  channelLines,
  extent,
  greySquare,
  heightIn,
  spectrogram,
} from "lens/media/pictures.js";
import { samplesOf } from "lens/media/sound.js";
import { storedModel } from "lens/model/stored.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{run: Run, medium: Medium, steps: number[][], first: number}} Row its vectors, and the step of the first */
/** @typedef {{height: number, labels: SVGElement[], parts: SVGElement[]}} Strip */

const [TALL, WAVE] = [60, 30];
const EMPTY = { height: 0, labels: [], parts: [] };

/** @param {HTMLElement} element */
export function mountRaw(element) {
  keepDrawn(find(".time-axis"), ["axis", "row", "material"], (run) => {
    element.hidden = !run.medium;
    const { height, labels, parts } = run.medium ? STRIPS[run.medium.kind](rowOf(run, run.medium)) : EMPTY;
    document.documentElement.style.setProperty("--raw", `${height}px`);
    fill(
      find(".plot", element),
      height > 0 &&
        pictureOnAxis(height, `What ${run.noun} ${store.row + 1} holds at each step`, labels, parts),
    );
  });
}

/** @param {Run} run @param {Medium} medium @returns {Row} */
function rowOf(run, medium) {
  const [whole, cut] = [run.request.inputs[store.row], run.drawing.cut_off[store.row]];
  const steps = cut.at_end ? whole.slice(0, whole.length - cut.count) : whole.slice(cut.count);
  return { run, medium, steps, first: run.reply.mask[store.row].indexOf(true) };
}

/** @param {Row} row @param {number} y @param {number} height */
function across({ steps, first }, y, height) {
  return overSteps("encoder", [first, first + steps.length], y, height);
}

/** Of the row's own steps, those in view. @param {Row} row */
function inView({ run, steps, first }) {
  return range(...timeline.visibleSteps(run, "encoder"))
    .map((step) => step - first)
    .filter((at) => at in steps);
}

/** @param {Row} row @param {number} at @returns {Rect} */
function square({ first }, at) {
  const side = Math.min(TALL - 4, timeline.columnWidth - 3);
  return {
    x: timeline.centre("encoder", first + at) - side / 2,
    y: (TALL - side) / 2,
    width: side,
    height: side,
  };
}

/** The file's own, or else the model's. @param {Run} run */
function channelNames(run) {
  const own = lineOf(run)?.columns ?? [];
  return own.length ? own : (storedModel(run.request)?.features ?? []);
}

/** @type {Record<Medium["kind"], (row: Row) => Strip>} */
const STRIPS = {
  series(row) {
    const values = row.steps.map((step) => step[row.medium.column ?? 0]);
    const bounds = across(row, 16, TALL - 22);
    const y = heightIn(extent(values), bounds);
    const longest = values.reduce((most, value) => Math.max(most, quantity(value).length), 0);
    const every = Math.ceil((7 * longest + 2) / timeline.columnWidth);
    const points = inView(row).flatMap((at) => {
      const x = timeline.centre("encoder", row.first + at);
      const dot = svg("circle", { cx: x, cy: y(values[at]), r: 2.5, fill: channelColour(0) });
      const text = svg("text", { x, y: y(values[at]) - 6, class: "small middle" }, quantity(values[at]));
      return timeline.columnWidth >= 34 && at % every === 0 ? [dot, text] : [dot];
    });
    const read = { none: "each value", difference: "each change", log_difference: "each log's change" }[
      row.medium.change
    ];
    const name = fit(channelNames(row.run)[row.medium.column ?? 0] ?? "", timeline.gutter - 20);
    const note = `X is ${read}${row.medium.scaling === "none" ? "" : ", scaled"}`;
    return {
      height: TALL,
      labels: [gutterLabel(24, name, note)],
      parts: [
        channelLines(
          values.map((value) => [value]),
          bounds,
        ),
        ...points,
      ],
    };
  },
  sensors(row) {
    const pitch = (timeline.gutter - 14) / 3;
    const names = channelNames(row.run)
      .slice(0, 9)
      .map((name, at) =>
        svg(
          "text",
          {
            x: (pitch > 30 ? 14 : 6) + (at % 3) * pitch,
            y: 28 + Math.floor(at / 3) * 13,
            class: "small",
            style: `fill: ${channelColour(at)}`,
          },
          svg("title", {}, name),
          fit(name, pitch - 3, 11),
        ),
      );
    return {
      height: TALL,
      labels: [gutterLabel(13, "Channels"), ...names],
      parts: [channelLines(row.steps, across(row, 3, TALL - 6))],
    };
  },
  images(row) {
    const parts = inView(row).flatMap((at) => {
      const bounds = square(row, at);
      const pitch = bounds.height / row.medium.size;
      const unread = {
        ...bounds,
        y: bounds.y + (at + 1) * pitch,
        height: Math.max(0, bounds.height - (at + 1) * pitch),
      };
      return [
        greySquare(row.medium, row.steps.flat(), bounds),
        svg("rect", { ...unread, class: "unread" }),
        svg("rect", { ...bounds, y: bounds.y + at * pitch, height: pitch, class: "being-read" }),
      ];
    });
    return { height: TALL, labels: [gutterLabel(24, "Picture", "X is the outlined row")], parts };
  },
  video(row) {
    const parts = inView(row).map((at) => greySquare(row.medium, row.steps[at], square(row, at)));
    const { size, isolate } = row.medium;
    const note = `X is ${size} × ${size} pixels${isolate ? " of what moves" : ""}`;
    return {
      height: TALL,
      labels: [gutterLabel(24, "Frames", note)],
      parts: [svg("rect", { ...across(row, 0, TALL), class: "film" }), ...parts],
    };
  },
  audio(row) {
    const sound =
      row.steps.length === row.run.request.inputs[store.row].length && soundOf(row.run, store.row);
    const top = sound ? WAVE : 0;
    const labels = [gutterLabel(top + 20, "Log-mel", "24 bands, high pitch on top")];
    const parts = [spectrogram(row.steps, across(row, top + 2, 48))];
    return sound
      ? {
          height: top + 52,
          labels: [gutterLabel(19, "Sound"), ...labels],
          parts: [waveform(samplesOf(sound), across(row, 1, WAVE - 2)), ...parts],
        }
      : { height: 52, labels, parts };
  },
};

/** @param {Float32Array} samples @param {Rect} bounds */
function waveform(samples, bounds) {
  const [y, each] = [heightIn([-1, 1], bounds), samples.length / bounds.width];
  const columns = range(
    Math.max(0, Math.floor(-bounds.x)),
    Math.floor(Math.min(bounds.width, timeline.width - bounds.x)),
  );
  const strokes = columns.map((x) => {
    const part = samples.subarray(Math.floor(x * each), Math.ceil((x + 1) * each) + 1);
    return `M${bounds.x + x} ${y(Math.max(...part)).toFixed(1)}V${y(Math.min(...part)).toFixed(1)}`;
  });
  return svg("path", { d: strokes.join(""), class: "wave" });
}
