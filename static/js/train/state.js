// What the parts of the Train page share.

/** @import { Runner } from "lens/train/runner.js" */
/** @typedef {"dataset" | "runners" | "error"} Topic */

class State extends EventTarget {
  /** @type {DatasetDetails | null} the chosen one; without an id if it is a file that is not yet stored */
  dataset = null;
  /** @type {(() => Promise<string>) | null} gives the chosen data set's id, storing it if need be */
  datasetId = null;
  /** @type {Runner[]} one, or three in a race */
  runners = [];
  error = "";

  /** @param {Topic} topic @param {() => void} listener */
  on(topic, listener) {
    this.addEventListener(topic, listener);
  }

  /** @param {Topic} topic */
  announce(topic) {
    this.dispatchEvent(new Event(topic));
  }

  /** @param {string} message empty when all is well again */
  complain(message) {
    this.error = message;
    this.announce("error");
  }
}

export const state = new State();
