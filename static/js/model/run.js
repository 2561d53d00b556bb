// One reply from the server, with the look-ups that every view needs. It computes no RNN mathematics.

import { remembered } from "lens/dom.js";
import { subscript, visible } from "lens/format.js";
import { Moments } from "lens/model/moments.js";
import { mediumOf, tokenizerOf } from "lens/model/stored.js";
import { Supply } from "lens/model/supply.js";

/** @import { Tensor } from "lens/model/tensor.js" */

const NOUNS = { series: "window", sensors: "window", images: "picture", audio: "clip", video: "clip" };
/** @type {Record<string, string>} for the loss, where there is no target */
const STAND_INS = {
  top_logit: "the top score",
  sum_of_outputs: "the sum of the outputs",
  received: "your loss",
};

export class Run {
  /** @type {Map<string, Tensor>} */
  #changes = new Map();
  /** @type {Set<string>} */
  #unknown;
  /** @type {Run | null} the same run without its edits */
  unedited = null;
  /** @type {Run | null} `unedited`, while the difference is shown */
  before = null;

  /** @param {Json} request @param {Reply} reply */
  constructor(request, reply) {
    this.request = request;
    this.reply = reply;
    this.drawing = reply.drawing;
    this.supply = new Supply(request, reply.drawing);
    this.lanes = reply.drawing.lanes;
    this.rows = reply.mask.length;
    this.medium = mediumOf(request);
    /** What one row of the batch is called. */
    this.noun = this.medium ? NOUNS[this.medium.kind] : reply.tokens ? "sentence" : "sequence";
    const token = { characters: "character", subwords: "sub-word" }[tokenizerOf(request)] ?? "word";
    this.stepNoun = this.noun === "sentence" ? token : "step";
    /** @type {Side} the batch that the outputs stand over */
    this.outputSide = reply.drawing.output_side;
    this.outputsEachStep = this.about("y").axes.includes("time");
    /** Whether it is one layer of somebody's program. */
    this.isCaptured = ["received", "none"].includes(reply.objective);
    this.hasGradients = reply.objective !== "none";
    this.isScored = reply.targets !== null;
    /** What the gradients are of. */
    this.objectiveName = STAND_INS[reply.objective] ?? "the loss";
    this.#unknown = new Set(reply.unknown_words);
    this.moments = new Moments(this);
  }

  /** @param {Run | null} unedited @param {boolean} showsDifference */
  compareWith(unedited, showsDifference) {
    this.unedited = unedited;
    this.before = showsDifference ? unedited : null;
  }

  /** @param {Kind} kind @param {string} name */
  has(kind, name) {
    return Object.hasOwn(this.drawing.tensors, kind) && Object.hasOwn(this.drawing.tensors[kind], name);
  }

  /** @param {Address} address */
  contains({ kind, name, index }) {
    const shape = this.has(kind, name) && this.tensor(kind, name).shape;
    return !!shape && shape.length === index.length && index.every((at, axis) => at >= 0 && at < shape[axis]);
  }

  /** @param {Kind} kind @param {string} name */
  tensor(kind, name) {
    return this.supply.tensor(kind, name);
  }

  /**
   * What the pictures draw: the tensor itself, or how the edits have changed it.
   * @param {Kind} kind @param {string} name
   */
  shown(kind, name) {
    const { before } = this;
    if (!before || kind === "given") return this.tensor(kind, name);
    return remembered(this.#changes, `${kind}/${name}`, () =>
      this.tensor(kind, name).minus(before.tensor(kind, name)),
    );
  }

  /** @param {Address} address */
  value({ kind, name, index }) {
    return this.tensor(kind, name).at(index);
  }

  /** @param {string} name */
  about(name) {
    return this.drawing.about[name];
  }

  /** @param {string} name of a lane, or of one of its tensors */
  laneOf(name) {
    return this.lanes.find((lane) => lane.name === name.split(".")[0]);
  }

  /** @param {string} name of a tensor @returns {Lane["values"][number] | undefined} if a cell's text names it */
  #inCell(name) {
    const [lane, own] = [this.laneOf(name), name.split(".")[1]];
    return lane?.values.find((value) => value.name === own);
  }

  /** @param {string} name */
  isGate(name) {
    return Boolean(this.#inCell(name)?.gate);
  }

  /** Whether it is an unnamed step on the way to a value, such as h~1. @param {string} name */
  isPart(name) {
    return name.includes("~");
  }

  /** A state also has a first value, NAME0. @param {string} name */
  isState(name) {
    return Boolean(this.laneOf(name)?.states.includes(name.split(".")[1]));
  }

  /** Whether a value is a matrix at each step. @param {string} name */
  isMatrix(name) {
    return this.about(name).axes.length === 4;
  }

  /** @param {string} name @returns {Lane} that lane, or else the one nearest to the output */
  laneOrTop(name) {
    return this.laneOf(name) ?? this.lanes.findLast((lane) => !lane.backward) ?? this.lanes[0];
  }

  /** @param {Side} side */
  steps(side) {
    return this.#mask(side)[0].length;
  }

  /** @param {Side} side @param {number} row @param {number} step */
  isReal(side, row, step) {
    return this.#mask(side)[row][step];
  }

  /** @param {Side} side @param {number} row @returns {number[]} those that are not padding */
  realSteps(side, row) {
    return this.#mask(side)[row].flatMap((isReal, step) => (isReal ? [step] : []));
  }

  /** The axis with columns of its own over which this one lies. @param {Side} side @returns {Side} */
  rootOf(side) {
    const parent = this.drawing.axes[side]?.over?.parent;
    return parent ? this.rootOf(parent) : side;
  }

  /** @param {Side} side */
  cutsOn(side) {
    return this.drawing.cuts.filter((cut) => cut < this.steps(side));
  }

  /** Whether the state starts again from zero at some cut. @param {Side} side */
  restarts(side) {
    return !this.drawing.stateful && this.cutsOn(side).length > 0;
  }

  /** Whether an edit fixes any of a tensor. @param {string} name @param {...number} position a row, and perhaps a step */
  isHeld(name, ...position) {
    return this.drawing.holds.some(
      (hold) =>
        hold.name === name && position.every((at, axis) => at >= hold.box[axis][0] && at < hold.box[axis][1]),
    );
  }

  /** Whether an edit fixes any value that a row's pass makes. @param {number} row */
  hasHolds(row) {
    return this.drawing.holds.some(({ name }) => this.isHeld(name, row));
  }

  get hasDropout() {
    return Object.keys(this.drawing.tensors.given).some((name) => name.includes(".keep_"));
  }

  /** @param {Side} side */
  #mask(side) {
    return (
      this.drawing.axes[side]?.mask ?? ((side === "decoder" && this.reply.decoder_mask) || this.reply.mask)
    );
  }

  /** @param {Side} side @param {number} row @param {number} step */
  word(side, row, step) {
    return this.isReal(side, row, step) ? visible(this.token(side, row, step)) : "pad";
  }

  /** As the API spells it. @param {Side} side @param {number} row @param {number} step */
  token(side, row, step) {
    const own = side === "decoder" ? this.reply.decoder_tokens : this.reply.tokens;
    const tokens = side in this.drawing.axes ? this.drawing.axes[side].words : own;
    return tokens ? tokens[row][step] : `step ${step}`;
  }

  /** Whether the model has no vector of its own for this word. @param {Side} side @param {number} row @param {number} step */
  isUnknown(side, row, step) {
    return side === "encoder" && this.#unknown.has(this.reply.tokens?.[row][step] ?? "");
  }

  /** @param {number} row */
  sentence(row) {
    const words = this.reply.tokens?.[row].filter((_, step) => this.reply.mask[row][step]);
    if (this.medium) return `${this.noun} ${row + 1}, ${words?.[0]} to ${words?.at(-1)}`;
    return words?.slice(0, 40).join(tokenizerOf(this.request) === "characters" ? "" : " ") ?? `row ${row}`;
  }

  /** @param {number} output */
  outputName(output) {
    return visible(this.drawing.output_names[output] ?? `#${output}`);
  }

  /** @param {number} row @param {number} step @returns {number[]} where the output for that step is */
  outputAt(row, step) {
    return this.outputsEachStep ? [row, step] : [row];
  }

  /** @param {number[]} position @returns {number} the output with the highest score there */
  topGuess([row, ...step]) {
    return pick(this.drawing.guesses.ids, [row - this.drawing.rows[0], ...step, 0]);
  }

  /** @param {number[]} position */
  isCounted(position) {
    return Boolean(pick(this.drawing.tables.counted, position));
  }

  /**
   * Such as "H₃" or "∂L/∂H₃".
   * @param {Kind} kind @param {string} name @param {number} [step]
   */
  symbol(kind, name, step) {
    const about = this.about(name);
    const hasStep = step !== undefined && about.axes.includes("time");
    const isStart = name.endsWith("0") && this.isState(name.slice(0, -1));
    const stem = isStart ? about.symbol.replace(/0$/, "₀") : about.symbol;
    const symbol = stem + (hasStep ? subscript(step + about.first_step) : "");
    return kind.endsWith("gradients") ? `∂L/∂${symbol}` : symbol;
  }

  /**
   * Such as "H₃[2]". The page's vectors are columns, so its weights are the transposes of the API's.
   * @param {Address} address
   */
  label({ kind, name, index }) {
    const { axes } = this.about(name);
    const entry = index.filter((_, axis) => axes[axis] !== "batch" && axes[axis] !== "time");
    if (kind.startsWith("weight") && axes[0] !== "word") entry.reverse();
    return this.symbol(kind, name, index[1]) + (entry.length ? `[${entry.join(",")}]` : "");
  }

  /**
   * Where a number is, in words.
   * @param {Address} address
   */
  place({ name, index }) {
    const { axes, side, title } = this.about(name);
    const parts = [title, this.laneOf(name)?.title];
    if (axes.includes("time")) parts.push(`at “${this.word(side, index[0], index[1])}”`);
    if (axes[2] === "attended")
      parts.push(`for “${this.word(this.about(name).attended, index[0], index[2])}”`);
    if (axes.at(-1) === "output") parts.push(`for ${this.outputName(index[index.length - 1])}`);
    if (axes[0] === "batch" && this.rows > 1) parts.push(`${this.noun} ${index[0] + 1}`);
    return parts.filter(Boolean).join(", ");
  }
}

/** @param {Json} nested @param {number[]} index @returns {Json} */
export function pick(nested, index) {
  return index.reduce((inner, at) => inner?.[at], nested);
}
