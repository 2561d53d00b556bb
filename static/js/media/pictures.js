// A sequence of vectors, drawn as the thing that it stands for.

import { range, svg } from "lens/dom.js";
import { painter } from "lens/draw/colour.js";

const CHANNELS = ["--unit", "--feature", "--good", "--batch", "--weight", "--backward"];
const DECIBELS = 50;

/** The colour of the nth channel. @param {number} at */
export const channelColour = (at) => `var(${CHANNELS[at % CHANNELS.length]})`;

/**
 * @param {Rect} bounds @param {[number, number]} size across and down
 * @param {(x: number, y: number) => number[]} colour
 */
function bitmap(bounds, [width, height], colour) {
  const pixels = new ImageData(width, height);
  for (const at of range(0, width * height))
    pixels.data.set([...colour(at % width, Math.floor(at / width)), 255], 4 * at);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return svg("image", { ...bounds, href: canvas.toDataURL(), preserveAspectRatio: "none" });
}

/** Brighter is a larger number, in either theme. @param {Medium} medium @param {number[]} pixels @param {Rect} bounds */
export function greySquare({ size, brightest }, pixels, bounds) {
  return bitmap(bounds, [size, size], (x, y) => {
    const share = pixels[y * size + x] / brightest;
    return [16 + 239 * share, 21 + 234 * share, 44 + 211 * share];
  });
}

/** High pitch is at the top. @param {number[][]} frames @param {Rect} bounds */
export function spectrogram(frames, bounds) {
  const [paint, bands] = [painter({ signed: false, limit: DECIBELS }), frames[0].length];
  return bitmap(bounds, [frames.length, bands], (x, y) => paint(frames[x][bands - 1 - y] + DECIBELS));
}

/** @param {number[]} values @returns {[number, number]} */
export function extent(values) {
  const known = values.filter(Number.isFinite);
  const [low, high] = [
    known.reduce((a, b) => Math.min(a, b), Infinity),
    known.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  return high > low ? [low, high] : known.length ? [low - 1, low + 1] : [0, 1];
}

/** @param {[number, number]} limits @param {Rect} bounds @returns {(value: number) => number} */
export function heightIn([low, high], { y, height }) {
  return (value) => y + height * (1 - (value - low) / (high - low));
}

/** It breaks off where a number is missing. @param {[number, number][]} points */
export function pathThrough(points) {
  const isKnown = (/** @type {number} */ at) => Number.isFinite(points[at]?.[1]);
  return points
    .map(([x, y], at) =>
      isKnown(at) ? `${isKnown(at - 1) ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}h0` : "",
    )
    .join("");
}

/** Each channel on a scale of its own, unless they are of like size. @param {number[][]} steps @param {Rect} bounds */
export function channelLines(steps, bounds) {
  const channels = steps[0].slice(0, 12).map((_, at) => steps.map((step) => step[at]));
  const whole = extent(channels.flat());
  const isAlike = channels.every(
    (values) => 100 * Math.max(...extent(values).map(Math.abs)) > whole[1] - whole[0],
  );
  const pitch = bounds.width / steps.length;
  const lines = channels.map((values, at) => {
    const y = heightIn(isAlike ? whole : extent(values), bounds);
    const d = pathThrough(values.map((value, step) => [bounds.x + (step + 0.5) * pitch, y(value)]));
    return svg("path", {
      d,
      class: steps.length > 1 ? "channel" : "channel dot",
      style: `stroke: ${channelColour(at)}`,
    });
  });
  return svg("g", {}, lines);
}

/** @param {Medium} medium @param {number[][]} steps @param {number} height */
export function thumbnail(medium, steps, height) {
  const frames = range(0, Math.min(4, steps.length)).map(
    (at, _, all) => steps[Math.round((at * (steps.length - 1)) / Math.max(1, all.length - 1))],
  );
  const width =
    { images: height, video: frames.length * (height + 2) - 2 }[String(medium.kind)] ?? 4 * height;
  const bounds = { x: 0, y: 0, width, height };
  const drawn = {
    images: () => greySquare(medium, steps.flat(), bounds),
    video: () =>
      frames.map((frame, at) =>
        greySquare(medium, frame, { ...bounds, x: at * (height + 2), width: height }),
      ),
    audio: () => spectrogram(steps, bounds),
    series: () => channelLines(steps, { ...bounds, y: 2, height: height - 4 }),
    sensors: () => channelLines(steps, { ...bounds, y: 2, height: height - 4 }),
  }[medium.kind]();
  const label = `${steps.length} steps of ${steps[0].length} numbers`;
  return svg("svg", { width, height, class: "thumbnail", role: "img", "aria-label": label }, drawn);
}
