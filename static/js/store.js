// The page's one state. `request` decides the numbers, and `view` how they are looked at.

/** @import { Run } from "lens/model/run.js" */
/** @typedef {keyof View | "request" | "run" | "error" | "hover" | "marks" | "shading" | "axis" | "theme" | "slides" | "material" | "order" | "numbers"} Topic */

/** @type {Readonly<View>} */
export const DEFAULT_VIEW = {
  example: "",
  row: 0,
  cursor: -1,
  folded: false,
  lane: "",
  wholeBatch: false,
  batchTensor: "h",
  tall: false,
  alike: false,
  ownRange: false,
  everyValue: false,
  everyGradient: false,
  editing: false,
  zoom: 1,
  column: -1,
  panel: "",
  selected: "",
  cell: "",
  difference: false,
  tool: "",
  options: {},
  aside: {},
  hidden: "",
  large: false,
  baseline: true,
};

class Store {
  /** @type {Json} a trace request, exactly as the API takes it */
  request = {};
  /** @type {View} */
  view = DEFAULT_VIEW;
  /** @type {Run | null} the last one that succeeded */
  run = null;
  error = "";
  /** The field of the request that `error` blames, if it blames one. */
  faultyField = "";
  /** Counts changes to the open model's file, after which no earlier answer holds. */
  revision = 0;
  /** @type {Address | null} */
  hover = null;
  /** @type {Outline[]} */
  outlines = [];
  /** @type {Box | null} what a lesson's words point at */
  lit = null;
  /** @type {Slides | null} */
  slides = null;
  /** @type {Shading | null} */
  shading = null;
  /** @type {Json} the request that `error` is about */
  #failed = null;
  /** @type {Set<{topics: Topic[], listener: () => void}>} */
  #subscribers = new Set();

  /**
   * @param {Topic[]} topics
   * @param {() => void} listener
   * @param {AbortSignal} [signal] ends the subscription
   */
  on(topics, listener, signal) {
    const subscriber = { topics, listener };
    this.#subscribers.add(subscriber);
    signal?.addEventListener("abort", () => this.#subscribers.delete(subscriber));
  }

  /** @param {...Topic} changed */
  announce(...changed) {
    for (const subscriber of [...this.#subscribers]) {
      const isConcerned = subscriber.topics.some((topic) => changed.includes(topic));
      if (isConcerned && this.#subscribers.has(subscriber)) subscriber.listener();
    }
  }

  /** @param {Json} request @param {Partial<View>} [view] */
  load(request, view = {}) {
    const isNew = JSON.stringify(request) !== JSON.stringify(this.request);
    if (isNew) this.request = request;
    // How the page is laid out and scrolled outlasts what is in it.
    const { hidden, large, panel, editing } = this.view;
    this.look({ ...DEFAULT_VIEW, hidden, large, panel, editing, ...view });
    if (isNew) this.announce("request");
  }

  /** The same request now means something else, since its model's file has changed. */
  rerun() {
    this.revision += 1;
    this.request = { ...this.request };
    this.announce("request");
  }

  /** Loads a moment that was kept, as a link or a slide. @param {Json} request @param {Partial<View>} view */
  open(request, view) {
    this.load(request, { hidden: "", panel: "", editing: false, ...view });
  }

  /** @param {Record<string, Json>} changes by path, such as "model.units"; undefined removes a setting */
  change(changes) {
    this.load(changed(this.request, changes), this.view);
  }

  /** @param {Partial<View>} changes */
  look(changes) {
    const keys = /** @type {(keyof View)[]} */ (Object.keys(changes));
    const different = keys.filter((key) => changes[key] !== this.view[key]);
    this.view = { ...this.view, ...changes };
    this.announce(...different);
  }

  /** @param {Run} run */
  showRun(run) {
    this.run = run;
    this.error = "";
    this.faultyField = "";
    this.hover = null;
    this.announce("run", "error", "hover");
  }

  /** The last run stays on screen. @param {string} message why the request has no run @param {string} field */
  showError(message, field = "") {
    this.error = message;
    this.faultyField = field;
    this.#failed = this.request;
    this.announce("error");
  }

  /** @param {Address | null} address */
  point(address) {
    if (JSON.stringify(address) === JSON.stringify(this.hover)) return;
    this.hover = address;
    this.announce("hover");
  }

  /** @param {Outline[]} outlines */
  outline(outlines) {
    this.outlines = outlines;
    this.announce("marks");
  }

  /** @param {Box | null} box */
  light(box) {
    this.lit = box;
    this.announce("marks");
  }

  /** @param {Slides | null} slides */
  present(slides) {
    this.slides = slides;
    this.announce("slides");
  }

  /** @param {Shading | null} shading */
  shade(shading) {
    this.shading = shading;
    this.announce("shading");
  }

  /** Whether the run on screen is the request's. */
  get isDrawn() {
    return this.run?.request === this.request;
  }

  /** Whether the request has been neither drawn nor refused. */
  get isLoading() {
    return !this.isDrawn && this.#failed !== this.request;
  }

  /** The selected sentence, within the rows that have arrived. */
  get row() {
    const [first, stop] = this.run?.drawing.rows ?? [0, 1];
    return Math.max(first, Math.min(this.view.row, stop - 1));
  }
}

/** @type {Readonly<Store>} so the type check refuses any change but through its methods */
export const store = new Store();

/** @param {Json} request @param {string} path */
export function setting(request, path) {
  return path.split(".").reduce((section, name) => section?.[name], request);
}

/**
 * A copy of `request` with `changes` made.
 * @param {Json} request
 * @param {Record<string, Json>} changes
 * @returns {Json}
 */
export function changed(request, changes) {
  const copy = { ...request };
  for (const [path, value] of Object.entries(changes)) {
    const [name, inner] = path.split(".");
    const content = inner ? changed(copy[name], { [inner]: value }) : value;
    if (content === undefined || (inner && Object.keys(content).length === 0)) delete copy[name];
    else copy[name] = content;
  }
  return copy;
}
