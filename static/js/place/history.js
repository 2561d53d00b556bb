// Keeps the experiment in the address bar, so that reload, Back and a pasted link all work.

import { messageOf } from "lens/api.js";
import { currentLink, readLink } from "lens/link.js";
import { recall, remember } from "lens/memory.js";
import { learnOfModel, opening, storedModels } from "lens/model/stored.js";
import { DEFAULT_VIEW, store } from "lens/store.js";

/** Changes that come faster than this, as typing and dragging do, are one step for Back. */
const BURST = 250;
/** Browsers refuse a page that rewrites its address much more often. */
const REST = 320;

/**
 * @param {() => void} openDefault
 * @param {(message: string) => void} complain about a link that cannot be read
 */
export function followLinks(openDefault, complain) {
  const address = new AddressBar();
  /** @param {string} reason */
  const fallBack = (reason) => {
    address.following(openDefault);
    complain(`${reason} Showing the first model.`);
  };

  /** What a class trains is in no list. @param {string} id */
  const openModel = async (id) => {
    try {
      const model = storedModels.find((each) => each.id === id) ?? (await learnOfModel(id));
      address.following(() => store.open(...opening(model)));
    } catch (error) {
      fallBack(messageOf(error));
    }
  };

  const open = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    const model = fields.get("model");
    if (model) return openModel(model);
    if (!fields.has("request"))
      return address.following(() => {
        store.present(null);
        store.look({ hidden: "", panel: "", editing: false });
        openDefault();
      });
    const link = readLink(fields);
    if (typeof link === "string") return fallBack(link);
    address.following(() => {
      store.present(link.slides);
      store.open(link.request, link.view);
    });
  };

  addEventListener("popstate", open);
  catchUpAfterReload();
  open();
}

/** A reload takes the address before the page hears of it, and so misses what was still to be written. */
function catchUpAfterReload() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const left = recall("left", "sessionStorage");
  if (arrival?.type === "reload" && left?.behind === location.href) history.replaceState(null, "", left.at);
}

/** Writes each state of the store: a new request as a new entry of the history, and a new view in place. */
class AddressBar {
  #request = store.request;
  /** @type {Parameters<typeof currentLink>[0] | null} */
  #unwritten = null;
  #isFollowing = false;
  /** Since the last request. What the page changes by itself must be no step, or Back would undo only that. */
  #hasUserActed = false;
  #burst = 0;
  #rest = 0;

  constructor() {
    const viewKeys = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));
    store.on(["request", "slides", ...viewKeys], () => this.#isFollowing || this.#record());
    for (const type of ["pointerdown", "keydown", "click", "input", "drop"])
      addEventListener(type, () => (this.#hasUserActed = true), { capture: true });
    addEventListener("beforeunload", () => {
      const behind = location.href;
      this.#write();
      remember("left", { behind, at: location.href }, "sessionStorage");
    });
  }

  /** Lets the store take on what the address already says. @param {() => void} load */
  following(load) {
    clearTimeout(this.#burst);
    this.#burst = 0;
    this.#unwritten = null;
    this.#hasUserActed = false;
    this.#isFollowing = true;
    try {
      load();
    } finally {
      this.#request = store.request;
      this.#isFollowing = false;
    }
    remember("explored", location.hash, "sessionStorage");
  }

  #record() {
    const { request, view, slides } = store;
    if (request !== this.#request) {
      if (this.#hasUserActed && !this.#burst) {
        this.#write();
        history.pushState(null, "", currentLink());
      }
      clearTimeout(this.#burst);
      this.#burst = setTimeout(() => (this.#burst = 0), BURST);
      this.#request = request;
      this.#hasUserActed = false;
    }
    this.#unwritten = { request, view, slides };
    if (!this.#rest) this.#writeAndRest();
  }

  #writeAndRest() {
    this.#rest = this.#unwritten ? setTimeout(() => this.#writeAndRest(), REST) : 0;
    this.#write();
  }

  #write() {
    if (!this.#unwritten) return;
    history.replaceState(null, "", currentLink(this.#unwritten));
    remember("explored", location.hash, "sessionStorage");
    this.#unwritten = null;
  }
}
