// Brings a run's numbers as they are looked at. What a panel on screen misses is fetched, and what it
// used is asked for with the next run. Weights are kept from one run to the next.

import { ApiError, messageWhileRetrying, post, retryAfter } from "lens/api.js";
import { toast } from "lens/controls/frame.js";
import { remembered } from "lens/dom.js";
import { Tensor } from "lens/model/tensor.js";
import { store } from "lens/store.js";

/** @typedef {Record<string, number | null>} Wanted by KIND/NAME, one row or all */
/** @typedef {{wanted?: Wanted, steps?: Record<string, Span>}} Order */
/** @typedef {{isSeen(): boolean, catchUp?(): void}} Drawer a panel */

const MOST_KEPT = 100;
/** Of a row with more numbers than this, only the steps that are looked at are asked for. */
const LONG_ROW = 4096;
/** They are asked for in whole stretches, so that screens of nearly one width ask alike. */
const STRETCH = 8;

/** @type {Map<string, Packed>} by the model and the weight's name */
const kept = new Map();
/** @type {Drawer} for numbers that no panel reads, such as those of a tip */
const ANYONE = { isSeen: () => true };
let drawer = ANYONE;
let misses = 0;

/** Draws, and says whether all the numbers were there. @param {Drawer} who @param {() => void} draw */
export function drawnWhole(who, draw) {
  const before = misses;
  drawer = who;
  try {
    draw();
  } finally {
    drawer = ANYONE;
  }
  return misses === before;
}

/** @param {Json} request @param {string} name */
const placeOf = (request, name) => `${request.model?.id ?? ""}/${name}`;

/**
 * @param {Json} request @param {{row: number, only?: boolean} & Order} drawing without `wanted`, all is sent
 * @returns {Promise<Reply>}
 */
export async function fetchReply(request, drawing) {
  const names = Object.keys(drawing.wanted ?? {}).flatMap((key) => key.match(/^weights\/(.+)/)?.[1] ?? []);
  const had = new Map(names.map((name) => [name, kept.get(placeOf(request, name))]));
  const known = Object.fromEntries(
    [...had].flatMap(([name, packed]) => (packed ? [[name, packed.key]] : [])),
  );
  /** @type {Reply} */
  const reply = await post("trace", { ...request, drawing: { ...drawing, known } });
  if (kept.size > MOST_KEPT) kept.clear();
  for (const [name, packed] of Object.entries(reply.drawing.tensors.weights)) {
    if (!packed.key) continue;
    packed.data ??= had.get(name)?.data;
    kept.set(placeOf(request, name), packed);
  }
  return reply;
}

/** In one order, so that the server knows a request that it has answered. @param {Map<Drawer, Wanted>} each */
function ofThoseSeen(each) {
  /** @type {Wanted} */
  const all = {};
  for (const [who, wanted] of each)
    for (const [key, row] of who.isSeen() ? Object.entries(wanted) : [])
      all[key] = all[key] === null ? null : row;
  return Object.fromEntries(Object.entries(all).sort());
}

/** @param {Packed} piece @param {number} [row] @param {number} [step] */
function holds(piece, row, step) {
  if (piece.row !== undefined && piece.row !== row) return false;
  return !piece.steps || step === undefined || (step >= piece.steps[0] && step < piece.steps[1]);
}

export class Supply {
  /** @type {Map<Drawer, Wanted>} */
  #used = new Map();
  /** @type {Map<Drawer, Wanted>} */
  #missed = new Map();
  /** @type {Map<string, {first: number, last: number}>} the steps that were read */
  #read = new Map();
  /** @type {Map<string, Packed[]>} */
  #pieces = new Map();
  /** @type {Map<string, Tensor>} */
  #tensors = new Map();
  /** @type {Promise<void> | null} */
  fetching = null;
  /** Then the panels stay pale, and nothing is asked until it is time to try again. */
  #hasFailed = false;

  /** @param {Json} request @param {Drawing} drawing */
  constructor(request, drawing) {
    this.request = request;
    this.drawing = drawing;
    this.#take(drawing);
  }

  /** @param {Kind} kind @param {string} name */
  tensor(kind, name) {
    const key = `${kind}/${name}`;
    const pieces = this.#pieces.get(key) ?? [];
    const read = remembered(this.#read, key, () => ({ first: Infinity, last: -Infinity }));
    /** @type {{row?: number, drawer: Drawer, piece: Packed} | undefined} spares a picture a look for each number */
    let last;
    /** @param {number} [row] @param {number} [step] */
    const has = (row, step) => {
      if (step !== undefined) {
        read.first = Math.min(read.first, step);
        read.last = Math.max(read.last, step);
      }
      if (last && last.row === row && last.drawer === drawer && holds(last.piece, row, step)) return true;
      const piece = pieces.findLast((each) => holds(each, row, step));
      this.#note(key, kind.startsWith("weight") ? null : (row ?? null), piece !== undefined);
      if (piece) last = { row, drawer, piece };
      return piece !== undefined;
    };
    return remembered(this.#tensors, key, () => new Tensor(this.drawing.tensors[kind][name], pieces, has));
  }

  /** What the next run should bring, if the same things stay on screen. @param {number} row @returns {Order} */
  orderFor(row) {
    /** @type {Required<Order>} */
    const { wanted, steps } = { wanted: {}, steps: {} };
    for (const [key, own] of Object.entries(ofThoseSeen(this.#used))) {
      wanted[key] = own === null ? null : row;
      const [size, read] = [this.#tensors.get(key)?.size ?? [], this.#read.get(key)];
      const isLong = size.length > 2 && size.slice(1).reduce((all, each) => all * each) > LONG_ROW;
      if (own === null || !isLong || !read || read.first > read.last) continue;
      // With room for the few words that may be typed before the next run.
      const [start, stop] = [Math.floor(read.first / STRETCH), Math.ceil((read.last + 4) / STRETCH)];
      steps[key] = [start * STRETCH, stop * STRETCH];
    }
    return { wanted, steps };
  }

  /** @param {string} key @param {number | null} row @param {boolean} isHere */
  #note(key, row, isHere) {
    // The selected sentence comes alone, and any other brings all.
    const add = (/** @type {Wanted} */ wanted) => {
      wanted[key] = row === store.row && wanted[key] !== null ? row : null;
    };
    if (drawer !== ANYONE || !key.startsWith("weight")) add(remembered(this.#used, drawer, () => ({})));
    if (isHere) return;
    misses += 1;
    if (!drawer.isSeen() || this.#hasFailed) return;
    add(remembered(this.#missed, drawer, () => ({})));
    this.fetching ??= this.#fetchMissed();
  }

  async #fetchMissed() {
    // Drawing moves the panels, so which of them are on screen is known only after the next frame.
    await new Promise((settled) => requestAnimationFrame(() => requestAnimationFrame(settled)));
    for (const who of this.#missed.keys()) who.catchUp?.();
    const wanted = ofThoseSeen(this.#missed);
    this.#missed.clear();
    const again = () => {
      this.#hasFailed = false;
      store.announce("numbers");
    };
    try {
      if (Object.keys(wanted).length > 0) this.#take(await this.#sameRun(wanted));
      queueMicrotask(again);
    } catch (error) {
      this.#hasFailed = true;
      toast(`Some numbers are missing. ${messageWhileRetrying(error, retryAfter(error, again))}`);
    } finally {
      this.fetching = null;
    }
  }

  /** @param {Wanted} wanted */
  async #sameRun(wanted) {
    const { drawing } = await fetchReply(this.request, { row: this.drawing.rows[0], wanted, only: true });
    if (JSON.stringify(drawing.gradient_norms) !== JSON.stringify(this.drawing.gradient_norms))
      throw new ApiError("The model has changed since this run was drawn. Reload the page.", 409);
    return drawing;
  }

  /** @param {Drawing} drawing */
  #take({ tensors }) {
    for (const [kind, named] of Object.entries(tensors)) {
      for (const [name, packed] of Object.entries(named)) {
        const key = `${kind}/${name}`;
        if (packed.data === undefined) continue;
        this.#pieces.set(key, [...(this.#pieces.get(key) ?? []), packed]);
        this.#tensors.delete(key);
      }
    }
  }
}
