// How far the learner has got, and the offer of the tour on a first visit.

import { find } from "lens/dom.js";
import { recall, remember } from "lens/memory.js";

/** @param {string} lesson @returns {{step: number, isFinished: boolean, finishedOn?: string}} */
export function progressOf(lesson) {
  return { step: 0, isFinished: false, ...recall(`lesson ${lesson}`) };
}

/** @param {string} lesson @param {{step: number, isFinished?: boolean, finishedOn?: string}} progress */
export function noteProgress(lesson, progress) {
  remember(`lesson ${lesson}`, { ...progressOf(lesson), ...progress });
  remember("tour offered", true);
}

export function offerTour() {
  // Whoever follows a link came for that.
  find("#tour-offer").hidden = Boolean(recall("tour offered") || location.hash);
}
