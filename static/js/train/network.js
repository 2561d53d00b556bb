// The network that is being trained, unfolded over one example. Before training, its cells are empty.

import { range, svg } from "lens/dom.js";
import { picture, plainGrid } from "lens/draw/plain.js";
import { wire } from "lens/draw/wire.js";
import { fit, precise, visible } from "lens/format.js";

/** @import { Scale } from "lens/draw/colour.js" */

const [ANSWER, ARROW, WORDS, PADDING] = [16, 16, 16, 4];
const [NARROWEST_CELL, WIDEST] = [30, 96];
const MOST_UNITS = 32;

/**
 * @param {object} content
 * @param {string[]} content.tokens
 * @param {number} content.units
 * @param {string[]} content.answers one for each step, or only the last step's; "" if there is none yet
 * @param {number} content.width
 * @param {{states: number[][], scale: Scale}} [content.learned]
 * @param {boolean} [content.areTimes]
 */
export function unfolded({ tokens, units, answers, width, learned, areTimes = false }) {
  const rows = Math.min(units, MOST_UNITS);
  const [pitch, height] = [Math.min(WIDEST, width / tokens.length), Math.min(144, rows * 16)];
  const [top, hasCells] = [ANSWER + ARROW + PADDING, pitch >= NARROWEST_CELL];
  const [bottom, cellWidth] = [top + height + PADDING, hasCells ? Math.min(34, pitch - 20) : pitch];
  const centre = (/** @type {number} */ step) => (step + 0.5) * pitch;

  /** @param {Span} steps */
  const cell = ([first, stop]) => {
    const [x, inner] = [centre(first) - cellWidth / 2, (stop - first - 1) * pitch + cellWidth];
    const frame = {
      x: x - PADDING,
      y: top - PADDING,
      width: inner + 2 * PADDING,
      height: height + 2 * PADDING,
    };
    const bounds = { x, y: top, width: inner, height };
    if (!learned) return [svg("rect", { ...frame, rx: 7, class: "cell" }), emptyUnits(bounds, rows)];
    const { states, scale } = learned;
    const grid = plainGrid({
      rows: [0, rows],
      columns: [first, stop],
      at: (unit, step) => states[step][unit],
      bounds,
      scale,
      describe: (unit, step) => [precise(states[step][unit], 3), `unit ${unit} at “${tokens[step]}”`],
    });
    return [hasCells && svg("rect", { ...frame, rx: 7, class: "cell" }), grid];
  };
  /** @param {number} x @param {number} from */
  const up = (x, from) =>
    wire([
      [x, from],
      [x, from - ARROW + 2],
    ]);
  /** @param {number} step */
  const across = (step) => {
    const [x, y] = [centre(step) + cellWidth / 2 + PADDING, top + height / 2];
    return wire([
      [x, y],
      [x + pitch - cellWidth - 2 * PADDING, y],
    ]);
  };

  // The name of a time is no use cut short, so only every few are written.
  const every = Math.ceil((areTimes ? 6.4 * tokens[tokens.length - 1].length + 10 : 8) / pitch);
  const words = tokens.map((token, step) => {
    const place = { x: centre(step), y: bottom + ARROW + 11, class: "middle small" };
    const isWritten = step % every === every >> 1 && centre(step + every / 2 - 0.5) <= width + 1;
    return isWritten && svg("text", place, fit(visible(token), every * pitch, 11));
  });
  const said = answers.flatMap((answer, at) => {
    const x = centre(tokens.length - answers.length + at);
    const isAlone = answers.length === 1;
    if (!isAlone && !hasCells) return [];
    const text = fit(answer || "?", isAlone ? x : pitch - 2, 12);
    const isCentred = !isAlone || x + 3.8 * text.length < width;
    const place = {
      x: isCentred ? x : width,
      y: 12,
      class: `small strong axis-output ${isCentred ? "middle" : "end"}`,
    };
    return [up(x, top - PADDING), svg("text", place, text)];
  });
  const steps = range(0, tokens.length);
  return picture(
    width,
    bottom + ARROW + WORDS,
    `${learned ? "The state" : "An empty cell"} at each of: ${tokens.join(" ")}`,
    hasCells ? steps.flatMap((step) => cell([step, step + 1])) : cell([0, tokens.length]),
    hasCells && [
      ...steps.map((step) => up(centre(step), bottom + ARROW - 2)),
      ...steps.slice(0, -1).map(across),
    ],
    words,
    said,
  );
}

/** @param {Rect} bounds @param {number} rows */
function emptyUnits({ x, y, width, height }, rows) {
  const lines = range(0, rows + 1).map((row) => `M${x} ${y + (row * height) / rows}h${width}`);
  return svg("path", {
    d: `${lines.join("")}M${x} ${y}v${height}M${x + width} ${y}v${height}`,
    class: "frame faint",
  });
}
