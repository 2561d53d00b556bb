// Redraws a panel when what it shows has changed: at once if it is on screen, and soon after if not.

import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Topic } from "lens/store.js" */

const OFFSCREEN_DELAY = 200;

/**
 * @param {Element} element
 * @param {Topic[]} topics besides a new run and a new theme
 * @param {(run: Run) => void} draw
 * @param {AbortSignal} [signal] stops the redrawing
 */
export function keepDrawn(element, topics, draw, signal) {
  let isStale = true;
  let isOnScreen = true;
  let timer = 0;

  const refresh = () => {
    if (!isStale || !store.run || signal?.aborted) return;
    isStale = false;
    draw(store.run);
  };
  const observer = new IntersectionObserver((entries) => {
    isOnScreen = entries[entries.length - 1].isIntersecting;
    if (isOnScreen) refresh();
  });
  observer.observe(element);
  signal?.addEventListener("abort", () => observer.disconnect());

  const markStale = () => {
    isStale = true;
    clearTimeout(timer);
    if (isOnScreen) queueMicrotask(refresh);
    else timer = setTimeout(refresh, OFFSCREEN_DELAY);
  };
  store.on(["run", "theme", ...topics], markStale, signal);
  markStale();
}
