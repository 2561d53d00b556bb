// Redraws a panel when what it shows has changed: at once if it is on screen, and soon after if not.

import { drawnWhole } from "lens/model/supply.js";
import { showSigns } from "lens/place/signs.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Topic } from "lens/store.js" */

const OFFSCREEN_DELAY = 200;

/** @type {Element | null} counts as being on screen */
let pictured = null;

/** For a picture of a panel that may be out of sight. @param {Element} panel */
export async function fetchAllOf(panel) {
  pictured = panel;
  store.announce("numbers");
  await null; // it is drawn, and misses what it needs
  while (store.run?.supply.fetching) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  pictured = null;
}

/**
 * @param {Element} element
 * @param {Topic[]} topics besides a new run and a new theme
 * @param {(run: Run) => void} draw
 * @param {AbortSignal} [signal] stops the redrawing
 */
export function keepDrawn(element, topics, draw, signal) {
  let isStale = true;
  let isWhole = true;
  let isOnScreen = true;
  let timer = 0;

  const refresh = () => {
    if (!isStale || !store.run || signal?.aborted) return;
    isStale = false;
    const { run } = store;
    isWhole = drawnWhole(drawer, () => draw(run));
    element.classList.toggle("waiting", !isWhole);
    showSigns();
  };
  const isSeen = () => isOnScreen || Boolean(pictured?.contains(element));
  /** @param {IntersectionObserverEntry[]} entries */
  const noteMoves = (entries) => {
    if (entries.length === 0) return;
    isOnScreen = entries[entries.length - 1].isIntersecting;
    isStale ||= isOnScreen && !isWhole;
    if (isOnScreen) queueMicrotask(refresh);
  };
  const observer = new IntersectionObserver(noteMoves);
  const drawer = {
    isSeen,
    // A busy page is told late of a move.
    catchUp: () => noteMoves(observer.takeRecords()),
  };
  observer.observe(element);
  signal?.addEventListener("abort", () => observer.disconnect());

  const markStale = () => {
    isStale = true;
    clearTimeout(timer);
    if (isSeen()) queueMicrotask(refresh);
    else timer = setTimeout(refresh, OFFSCREEN_DELAY);
  };
  store.on(["run", "theme", ...topics], markStale, signal);
  store.on(["numbers"], () => !isWhole && isSeen() && markStale(), signal);
  markStale();
}
