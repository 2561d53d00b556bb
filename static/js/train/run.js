// A run of one network, or a race of several: followed as it goes, or read again from its report.

import { ApiError, messageOf, post, send, stream } from "lens/api.js";
import { prefersStillness } from "lens/dom.js";
import { TYPED } from "lens/model/cells.js";
import { Runner } from "lens/train/runner.js";

/** @typedef {{winner: string | null, headline: string, reasons: string[], basis: string}} Verdict */

// A small task is learned in a fraction of a second, so its reports are let out no faster than this.
const PACE = 110;
const ASK_AGAIN = 1000;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export class Run {
  /** That of its first model, once it has started. */
  id = "";
  /** @type {Runner[]} */
  runners = [];
  /** @type {Verdict | null} */
  verdict = null;
  /** What is wrong with the run as a whole. */
  problem = "";
  isRunning = false;
  isStopping = false;
  /** In the line for a turn. 0 once it has come. */
  place = 0;
  #leaving = new AbortController();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @param {Json} request */
  async train(request) {
    /** @type {Json[]} */
    const cells = request.race ?? [request.model.cell];
    this.runners = cells.map((cell, place) => {
      const name = typeof cell === "string" ? cell : cell?.attention ? "" : TYPED;
      return new Runner(name, place);
    });
    this.isRunning = true;
    try {
      for await (const event of stream("train", request, this.#leaving.signal)) {
        this.#take(event);
        if (this.isStopping && ["waiting", "start"].includes(event.event)) this.stop();
        this.#changed();
        // A hidden tab's timers are slowed down, and the run must not wait for them.
        if (event.event === "progress" && !this.isStopping && !document.hidden && !prefersStillness())
          await pause(PACE / cells.length);
      }
      if (this.#leaving.signal.aborted) this.problem = "You left the line before your turn.";
      else if (!this.id) this.problem ||= "The server went away. Train again once it is back.";
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.isRunning = false;
    if (!this.problem && !this.#isComplete) this.reopen(this.id);
    this.#changed();
  }

  /** Asks for the report until the run has finished. @param {string} id */
  async reopen(id) {
    this.id = id;
    while (!this.#leaving.signal.aborted) {
      const isFinal = await this.#readReport();
      this.#changed();
      if (isFinal) return;
      await pause(ASK_AGAIN);
    }
  }

  stop() {
    this.isStopping = true;
    if (this.place) this.#leaving.abort();
    // If this fails, so does the stream, which then says why.
    if (this.id && this.isRunning) post(`train/${this.id}/stop`, {}).catch(messageOf);
  }

  /** It is no longer on show. */
  leave() {
    this.#leaving.abort();
  }

  get #isComplete() {
    return this.runners.length > 1
      ? this.verdict
      : this.runners.every(({ result, error }) => result || error);
  }

  /** @returns {Promise<boolean>} whether asking again would be of no use */
  async #readReport() {
    try {
      const { finished, events } = await send("GET", `train/${encodeURIComponent(this.id)}`);
      this.problem = finished ? "" : "This run has no result yet. It is still going, or it was cut off.";
      if (finished || this.runners.length === 0) {
        this.runners = [];
        for (const event of events) this.#take(event);
      }
      return finished;
    } catch (error) {
      const isAway = error instanceof ApiError && error.status === 0;
      this.problem = isAway
        ? "The server went away. A run is saved when its server stops, and its result will appear here once the server is back."
        : messageOf(error);
      return !isAway;
    }
  }

  /** @param {Json} event */
  #take(event) {
    this.place = event.place ?? 0;
    if (event.event === "verdict") this.verdict = event;
    else if (event.event === "start") {
      this.id ||= event.model;
      if (this.runners.every(({ start }) => start))
        this.runners.push(new Runner(event.recipe.cell, this.runners.length));
      const runner = this.runners.find(({ start }) => !start);
      runner?.take(event);
      if (this.runners.some((other) => other !== runner && other.colour === runner?.colour))
        runner?.setApart();
    } else if (event.model) this.runners.find(({ start }) => start?.model === event.model)?.take(event);
    else if (event.event === "error") this.problem = event.detail[0].msg;
  }
}
