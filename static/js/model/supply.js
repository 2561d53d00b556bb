// Brings a run's numbers as they are looked at. What a panel on screen misses is fetched, and what it
// used is asked for with the next run. Weights are kept from one run to the next.

import { post, retryAfter } from "lens/api.js";
import { Tensor } from "lens/model/tensor.js";
import { store } from "lens/store.js";

/** @typedef {Record<string, number | null>} Wanted by KIND/NAME, one row or all */

const MOST_KEPT = 100;

/** @type {Map<string, Packed>} by the model and the weight's name */
const kept = new Map();
let isLookedAt = true;
let misses = 0;

/** Draws, and says whether all the numbers were there. @param {boolean} isOnScreen @param {() => void} draw */
export function drawnWhole(isOnScreen, draw) {
  const before = misses;
  isLookedAt = isOnScreen;
  try {
    draw();
  } finally {
    isLookedAt = true;
  }
  return misses === before;
}

/** @param {Json} request @param {string} name */
const placeOf = (request, name) => `${request.model?.id ?? ""}/${name}`;

/**
 * @param {Json} request @param {{row: number, wanted?: Wanted, only?: boolean}} drawing without `wanted`, all is sent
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

export class Supply {
  /** @type {Wanted} */
  #used = {};
  /** @type {Wanted} */
  #missed = {};
  /** @type {Map<string, Packed[]>} */
  #pieces = new Map();
  /** @type {Map<string, Tensor>} */
  #tensors = new Map();
  /** @type {Promise<void> | null} */
  fetching = null;

  /** @param {Json} request @param {Drawing} drawing */
  constructor(request, drawing) {
    this.request = request;
    this.drawing = drawing;
    this.#take(drawing);
  }

  /** @param {Kind} kind @param {string} name */
  tensor(kind, name) {
    const key = `${kind}/${name}`;
    const found =
      this.#tensors.get(key) ??
      new Tensor(this.drawing.tensors[kind][name], this.#pieces.get(key) ?? [], (row, isHere) =>
        this.#use(key, kind.startsWith("weight") ? null : (row ?? null), isHere),
      );
    this.#tensors.set(key, found);
    return found;
  }

  /** What the next run should bring, if the same things stay on screen. @param {number} row @returns {Wanted} */
  wantedFor(row) {
    const keys = Object.keys(this.#used).sort();
    return Object.fromEntries(keys.map((key) => [key, this.#used[key] === null ? null : row]));
  }

  /** @param {string} key @param {number | null} row @param {boolean} isHere */
  #use(key, row, isHere) {
    if (!isHere) misses += 1;
    if (!isLookedAt) return false;
    // One sentence after another is still one at a time, unless several are drawn at once.
    const isOwn = row === store.row && this.#used[key] !== null;
    this.#used[key] = isOwn ? row : null;
    if (isHere) return true;
    this.#missed[key] = isOwn && this.#missed[key] !== null ? row : null;
    this.fetching ??= this.#fetchMissed();
    return true;
  }

  async #fetchMissed() {
    await null; // for the other panels of this drawing
    const wanted = Object.fromEntries(Object.entries(this.#missed).sort());
    try {
      this.#take((await fetchReply(this.request, { row: this.drawing.rows[0], wanted, only: true })).drawing);
      this.#missed = {};
      this.fetching = null;
      store.announce("numbers");
    } catch (error) {
      // Until then the panels stay pale, and nothing more is asked.
      retryAfter(error, () => {
        this.fetching = null;
        store.announce("numbers");
      });
    }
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
