// The colours of a cloud of states: one for each of the commonest names, or a ramp for a number.

import { html } from "lens/dom.js";
import { fit, precise, visible } from "lens/format.js";

const [MOST_NAMES, SHADES] = [10, 12];
const OTHERS = "var(--wire)";

export class Colours {
  /** @param {Colouring} colouring */
  constructor({ names, values }) {
    this.names = names;
    this.values = values;
    // In alphabetical order, so that a name keeps its colour from the labels to the guesses.
    this.named = names.slice(0, MOST_NAMES).sort();
    this.low = values.reduce((least, value) => Math.min(least, value), Infinity);
    this.high = values.reduce((most, value) => Math.max(most, value), -Infinity);
  }

  /** @param {number} point */
  of(point) {
    const value = this.values[point];
    if (this.names.length) return this.ofName(this.names[value]) ?? OTHERS;
    const share = Math.round((SHADES * (value - this.low)) / (this.high - this.low || 1)) / SHADES;
    return `color-mix(in oklab, var(--kind-1) ${Math.round(100 * share) || 0}%, var(--kind-0))`;
  }

  /** @param {string} name */
  ofName(name) {
    return this.named.includes(name) ? `var(--kind-${this.named.indexOf(name)})` : undefined;
  }

  /** @param {number} point */
  text(point) {
    return this.names.length ? written(this.names[this.values[point]]) : precise(this.values[point], 3);
  }

  legend() {
    if (this.values.length === 0) return null;
    if (this.names.length === 0) {
      const style = "background: linear-gradient(to right in oklab, var(--kind-0), var(--kind-1))";
      return html(
        "p",
        { class: "legend" },
        precise(this.low, 3),
        html("i", { style }),
        precise(this.high, 3),
      );
    }
    const rest = this.names.length - this.named.length;
    return html(
      "p",
      { class: "swatches" },
      this.named.map((name) => swatch(this.ofName(name), fit(written(name), 120))),
      rest > 0 && swatch(OTHERS, `${rest} more`),
    );
  }
}

/** @param {string} name */
function written(name) {
  return name === "" ? "not known" : visible(name);
}

/** @param {string | undefined} colour @param {string} text */
function swatch(colour, text) {
  return html("bdi", { style: `--colour: ${colour}` }, text);
}
