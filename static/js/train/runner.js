// One training run, as its events arrive.

import { messageOf, post, send, stream } from "lens/api.js";
import { prefersStillness } from "lens/dom.js";

// A small task is learned in a fraction of a second, so its reports are let out no faster than this.
const PACE = 110;

export class Runner {
  /** @type {Started | null} */
  start = null;
  /** @type {Snapshot[]} */
  snapshots = [];
  /** @type {Finished | null} */
  result = null;
  /** @type {Json} a trace request for the finished model */
  example = null;
  error = "";
  isRunning = true;
  isStopping = false;
  /** In the line for a turn. 0 once it has come. */
  place = 0;
  #leaving = new AbortController();

  /** @param {Json} request @param {() => void} changed */
  constructor(request, changed) {
    this.cell = request.model.cell;
    this.#follow(request, changed);
  }

  /** @param {Json} request @param {() => void} changed */
  async #follow(request, changed) {
    try {
      for await (const event of stream("train", request, this.#leaving.signal)) {
        this.place = event.place ?? 0;
        if (event.event === "waiting") {
          if (this.isStopping) this.stop();
        } else if (event.event === "start") {
          this.start = event;
          if (this.isStopping) this.stop();
        } else if (event.event === "progress") this.snapshots.push(event);
        else if (event.event === "error") this.error = event.detail[0].msg;
        else {
          this.example = (await send("GET", `models/${event.model}`)).example;
          this.result = event;
        }
        changed();
        // A hidden tab's timers are slowed down, and the run must not wait for them.
        if (!this.isStopping && !document.hidden && !prefersStillness())
          await new Promise((resume) => setTimeout(resume, PACE));
      }
      if (this.#leaving.signal.aborted) this.error = "You left the line before your turn.";
      const kept = this.start
        ? `Its best model so far has the id ${this.start.model}.`
        : "Train again once it is back.";
      if (!this.result) this.error ||= `The server went away. ${kept}`;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.isRunning = false;
    changed();
  }

  stop() {
    this.isStopping = true;
    if (this.place) this.#leaving.abort();
    // If this fails, so does the stream, which then says why.
    if (this.start && this.isRunning) post(`train/${this.start.model}/stop`, {}).catch(messageOf);
  }

  /** @param {number} step @returns {Snapshot | undefined} the last one at or before it */
  at(step) {
    return this.snapshots.findLast((snapshot) => snapshot.step <= step);
  }
}
