// The two colour scales: blue to orange through zero for signed numbers, and green for shares of 1.

import { html, svg } from "lens/dom.js";
import { brief, precise } from "lens/format.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{signed: boolean, limit: number, from?: number, isClipped?: boolean}} Scale an unsigned one runs from 0, or `from` */
/** @typedef {[number, number, number]} Rgb */

/** Evenly spaced stops. Blue against orange stays distinct for every common colour blindness. */
const STOPS = {
  light: {
    signed: ["#1a5fb4", "#8ab8ea", "#fffdf8", "#fbb871", "#c9500a"],
    share: ["#fbfff9", "#86d0a4", "#0a6b47"],
  },
  dark: {
    signed: ["#6cb6ff", "#2560a6", "#111a2c", "#a3541a", "#ffb057"],
    share: ["#0e1f22", "#1c7553", "#72e6ab"],
  },
};
const NOT_FINITE = /** @type {Rgb} */ ([214, 31, 105]);
const LEVELS = 200;
const FLAT = 0.5; // of a scale's limit

/** @type {Map<string[], Rgb[]>} */
const tables = new Map();

/** @param {boolean} signed */
export function stops(signed) {
  return STOPS[document.documentElement.dataset.theme === "dark" ? "dark" : "light"][
    signed ? "signed" : "share"
  ];
}

/** @param {Scale} scale @returns {(value: number) => Rgb} */
export function painter({ signed, limit, from = 0 }) {
  const hexes = stops(signed);
  const table = tables.get(hexes) ?? interpolated(hexes);
  tables.set(hexes, table);
  return (value) => {
    if (!Number.isFinite(value)) return NOT_FINITE;
    const share = signed ? (value / limit + 1) / 2 : (value - from) / (limit - from);
    return table[Math.round(Math.max(0, Math.min(1, share)) * LEVELS)];
  };
}

/** @param {string[]} hexes */
function interpolated(hexes) {
  const colours = hexes.map((hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
  return Array.from({ length: LEVELS + 1 }, (_, level) => {
    const position = (level / LEVELS) * (colours.length - 1);
    const below = Math.min(Math.floor(position), colours.length - 2);
    const mixed = colours[below].map((channel, at) =>
      Math.round(channel + (colours[below + 1][at] - channel) * (position - below)),
    );
    return /** @type {Rgb} */ (mixed);
  });
}

/** @param {number[]} rgb */
export function css(rgb) {
  return `rgb(${rgb.join(" ")})`;
}

/** @param {Rgb} background @returns {string} a text colour that can be read on it */
export function inkOn(background) {
  // WCAG's luminance. At 0.18, black and white both have a contrast of 4.5 or more.
  const [red, green, blue] = background.map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/**
 * Gates and probabilities run from 0 to 1. Anything else is scaled to its own largest entry, unless a few
 * outliers among thousands would then leave the rest blank.
 * @param {Run} run @param {Kind} kind @param {string} name
 * @param {number} [row] scale to this sentence alone
 * @returns {Scale}
 */
export function scaleOf(run, kind, name, row) {
  const { largest, typical, count } = run.shown(kind, name).spread(row);
  const isPlain = kind === "values" && !run.before;
  if (isPlain && (run.isGate(name) || (name === "y" && run.drawing.output !== "linear"))) {
    // Shared among many outputs, every probability is small, and on a scale up to 1 none would show.
    const isThin = name === "y" && run.drawing.output === "softmax" && run.tensor(kind, name).width > 8;
    return { signed: false, limit: isThin ? largest || 1 : Math.max(1, largest) };
  }
  if (isPlain && /^attention$|\.shares(_\d+)?$/.test(name) && !run.laneOf(name))
    return { signed: false, limit: largest || 1 };
  if (isPlain && largest > 0.5 && largest <= 1 && typical > 0.2) return { signed: true, limit: 1 };
  const isClipped = count > 1000 && 2.5 * typical < largest;
  return { signed: true, limit: (isClipped ? 2.5 * typical : largest) || 1, isClipped };
}

/**
 * Numbers that use a small part of their scale all get much the same colour.
 * @param {Run} run @param {Kind} kind @param {string} name @param {Scale} scale @param {number} [row]
 * @returns {{low: number, high: number} | null} their range, if they do
 */
export function flatRange(run, kind, name, { limit }, row) {
  const { low, high } = run.shown(kind, name).spread(row);
  return high - low < FLAT * limit ? { low, high } : null;
}

/** @param {Scale} scale @returns {[string, string]} */
function ends({ signed, limit, from, isClipped }) {
  if (from !== undefined) return [precise(from, 3), precise(limit, 3)];
  const top = limit === 1 ? "1" : brief(limit);
  return !signed ? ["0", top] : isClipped ? [`≤−${top}`, `≥${top}`] : [`−${top}`, `+${top}`];
}

/** @param {Scale} scale @param {[string, string]} [labels] */
export function legend(scale, labels = ends(scale)) {
  return ramp(stops(scale.signed), labels);
}

/** Of the signed scale from 0 up, for what is never below 0. @param {[string, string]} labels */
export function upperLegend(labels) {
  return ramp(stops(true).slice(2), labels);
}

/** @param {string[]} colours @param {[string, string]} labels */
function ramp(colours, [low, high]) {
  const style = `background: linear-gradient(to right, ${colours.join()})`;
  return html("span", { class: "legend" }, low, html("i", { style }), high);
}

/** @param {Scale} scale @param {number} x @param {number} y @param {number} width */
export function svgLegend(scale, x, y, width) {
  const paint = painter(scale);
  const swatches = Array.from({ length: 15 }, (_, at) => {
    const least = scale.signed ? -scale.limit : (scale.from ?? 0);
    const value = least + ((scale.limit - least) * at) / 14;
    return svg("rect", {
      x: x + (at * width) / 15,
      y,
      width: width / 15 + 0.5,
      height: 6,
      fill: css(paint(value)),
    });
  });
  const [low, high] =
    width >= 70 || (!scale.signed && scale.from === undefined)
      ? ends(scale)
      : [scale.signed ? `±${brief(scale.limit)}` : ends(scale).join("–"), ""];
  return svg(
    "g",
    {},
    swatches,
    svg("rect", { x, y, width, height: 6, class: "frame" }),
    svg("text", { x, y: y + 17, class: "tiny" }, low),
    svg("text", { x: x + width, y: y + 17, class: "tiny end" }, high),
  );
}
