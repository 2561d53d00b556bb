// One network in training, as far as its events have arrived.

import { colourOfCell } from "lens/model/cells.js";
import { titleOf } from "lens/train/cells.js";

const OTHER_COLOURS = ["--unit", "--output", "--backward", "--weight", "--ink", "--source", "--soft"];

/** @typedef {Started & {title: string, data: string, examples: number, held_out: number}} Start */
/** @typedef {Finished & {name: string, kept: Snapshot}} Result */

export class Runner {
  /** @type {Start | null} */
  start = null;
  /** @type {Snapshot[]} */
  snapshots = [];
  /** @type {Result | null} */
  result = null;
  error = "";

  /** @param {string} cell @param {number} place in its race */
  constructor(cell, place) {
    this.cell = cell;
    this.place = place;
    this.colour = colourOfCell(cell) ?? OTHER_COLOURS[place % OTHER_COLOURS.length];
  }

  /** Another in its race has the same cell. */
  setApart() {
    this.colour = OTHER_COLOURS[(this.place + 1) % OTHER_COLOURS.length];
  }

  get title() {
    return this.start?.title ?? (this.cell ? titleOf(this.cell) : `Network ${this.place + 1}`);
  }

  /** @template {HTMLElement} T @param {T} element */
  coloured(element) {
    element.style.setProperty("--cell", `var(${this.colour})`);
    return element;
  }

  /** @param {Json} event */
  take(event) {
    if (event.event === "start") {
      this.start = event;
      this.cell = event.recipe.cell;
      this.colour = colourOfCell(this.cell) ?? this.colour;
    } else if (event.event === "progress") this.snapshots.push(event);
    else if (event.event === "error") this.error = event.detail[0].msg;
    else {
      this.result = event;
      // Not every look is reported as it happens, and the one that was kept may be among the others.
      const others = this.snapshots.filter(({ step }) => step !== event.best_step);
      this.snapshots = [...others, event.kept].sort((a, b) => a.step - b.step);
    }
  }

  /** @param {number} step Infinity for the weights that were saved, or the newest until some are */
  at(step) {
    if (step === Infinity && this.result) return this.result.kept;
    return this.snapshots.findLast((snapshot) => snapshot.step <= step);
  }
}
