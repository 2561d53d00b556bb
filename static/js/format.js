// Numbers and words as short text.

/**
 * About five characters, for a cell in a picture.
 * @param {number | null | undefined} value
 */
export function brief(value) {
  if (value == null || !Number.isFinite(value)) return special(value);
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size >= 0.0005 && size < 0.0095) return minus(value.toFixed(3).replace("0.", "."));
  if (size < 0.0005 || size >= 99_999.5) return minus(value.toExponential(0).replace("+", ""));
  return minus(value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0));
}

/** A change, with its sign. @param {number} value */
export function signed(value) {
  return (value > 0 ? "+" : "") + brief(value);
}

/** Shorter still: without the zero before the point. @param {number} value */
export function briefest(value) {
  return Math.abs(value) < 0.005 && value !== 0 ? "≈0" : brief(value).replace(/^(−?)0\./, "$1.");
}

/**
 * @param {number | null | undefined} value
 * @param {number} digits significant ones
 */
export function precise(value, digits = 4) {
  if (value == null || !Number.isFinite(value)) return special(value);
  const rounded = Number(value.toPrecision(digits));
  const isExtreme = rounded !== 0 && (Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e6);
  // A line could break after a hyphen in the exponent.
  return (isExtreme ? rounded.toExponential().replace("+", "") : String(rounded)).replaceAll("-", "−");
}

/** @param {number | null | undefined} value */
function special(value) {
  if (value === undefined) return "";
  return value === Infinity ? "∞" : value === -Infinity ? "−∞" : "NaN";
}

/** @param {string} text */
function minus(text) {
  return text.replace(/^-/, "−");
}

/** @param {number | null} share */
export function percent(share) {
  if (share == null || !Number.isFinite(share)) return "NaN";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

/** @param {number} number @param {string} [noun] */
export function count(number, noun) {
  const digits = number.toLocaleString("en");
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}

/** Joins those that apply. @param {...(string | false | null | undefined)} parts */
export function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}

/** @param {number} number */
export function subscript(number) {
  return String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
}

/**
 * A token that would be invisible gets a stand-in.
 * @param {string} token
 */
export function visible(token) {
  return token.trim() ? token : token.includes("\n") ? "↵" : "␣";
}

const graphemes = new Intl.Segmenter();

const ruler = document.createElement("canvas").getContext("2d");
/** @type {Map<string, number>} in ems */
const widths = new Map();

/** A canvas can measure without forcing a layout. @param {string} letter */
function emsOf(letter) {
  if (ruler && !widths.has(letter)) {
    if (widths.size === 0) ruler.font = `100px ${getComputedStyle(document.body).fontFamily}`;
    widths.set(letter, ruler.measureText(letter).width / 100);
  }
  return widths.get(letter) ?? 0.6;
}

/** In the page's regular type. @param {string} text */
export function widthOf(text, fontSize = 12) {
  return fontSize * [...text].reduce((sum, letter) => sum + emsOf(letter), 0);
}

/**
 * Shortens `text` to `width` pixels. For bold type, give a size that is an eighth larger.
 * @param {string} text
 * @param {number} width
 * @param {number} fontSize
 */
export function fit(text, width, fontSize = 12) {
  if (text.length < 200 && widthOf(text, fontSize) <= width) return text;
  let [kept, used] = ["", fontSize * emsOf("…")];
  for (const { segment } of graphemes.segment(text)) {
    used += fontSize * emsOf(segment);
    if (used > width && kept) return `${kept}…`;
    kept += segment;
  }
  return text;
}

/** A generous estimate of a name's width in bold type. @param {string} name */
export function boldWidth(name, fontSize = 11) {
  const ems = [...name].map((letter) =>
    /[mwMW]/.test(letter) ? 1.1 : /[fijlrt, [\]]/.test(letter) ? 0.42 : 0.74,
  );
  return fontSize * ems.reduce((sum, each) => sum + each, 0);
}

/** In a series' own units, where a million is better written out. @param {number | null} value */
export function quantity(value, digits = 4) {
  if (value === null || !(Math.abs(value) >= 1000 && Math.abs(value) < 1e12)) return precise(value, digits);
  const notation = Math.abs(value) < 1e5 ? "standard" : "compact";
  return minus(
    value.toLocaleString("en", {
      notation,
      maximumSignificantDigits: notation === "compact" ? digits : Math.max(5, digits),
    }),
  );
}
