// Keeps the experiment in the address bar, so that reload, Back and a pasted link all work.

import { messageOf } from "lens/api.js";
import { learnOfModel, storedModels } from "lens/model/stored.js";
import { DEFAULT_VIEW, store } from "lens/store.js";

const VERSION = "1";
// Typing and scrubbing change the state many times a second; history gets only where they settle.
const DELAY = 300;

/** What proxies, mail and chat programs reliably pass on. */
export const LONGEST_LINK = 8000;

/** @param {Partial<View>} view @returns {Partial<View>} without what is as usual */
export function unusual(view) {
  const usual = /** @type {Record<string, unknown>} */ (DEFAULT_VIEW);
  return Object.fromEntries(
    Object.entries(view).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(usual[key])),
  );
}

/** The workbench as it is now. @param {{request?: Json, view?: Partial<View>, slides?: Slides | null}} instead */
export function currentLink({ request = store.request, view = store.view, slides = store.slides } = {}) {
  const fields = { request, view: Object.keys(unusual(view)).length ? unusual(view) : null, slides };
  const filled = Object.entries(fields).filter(([, value]) => value);
  return `${document.baseURI}#v=${VERSION}${filled.map(([name, value]) => `&${name}=${encode(value)}`).join("")}`;
}

/** @param {Json} value */
function encode(value) {
  return encodeURIComponent(JSON.stringify(value)).replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/**
 * @param {() => void} openDefault
 * @param {(message: string) => void} complain about a link that cannot be read
 */
export function followLinks(openDefault, complain) {
  let recorded = "";
  let timer = 0;

  /** What a class trains is in no list. @param {string} id */
  const openUnlisted = async (id) => {
    try {
      store.load((await learnOfModel(id)).example);
    } catch (error) {
      openDefault();
      complain(`${messageOf(error)} Showing the first example.`);
    }
    recorded = JSON.stringify(store.request);
  };

  const open = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    const model = storedModels.find(({ id }) => id === fields.get("model"));
    if (model) store.load(model.example, { tool: model.origin ? "diagnosis" : "" });
    else if (fields.get("model")) openUnlisted(String(fields.get("model")));
    else if (!fields.has("request")) openDefault();
    else {
      try {
        const [request, view] = read(fields);
        store.present(slidesIn(fields));
        store.load(request, { hidden: "", ...view });
      } catch (error) {
        openDefault();
        complain(
          `${error instanceof RangeError ? error.message : "This link is damaged or cut short."} Showing the first example.`,
        );
      }
    }
    recorded = JSON.stringify(store.request);
    clearTimeout(timer);
  };

  const record = () => {
    const request = JSON.stringify(store.request);
    history[request === recorded ? "replaceState" : "pushState"](null, "", currentLink());
    recorded = request;
  };

  store.on(["request", "slides", .../** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW))], () => {
    clearTimeout(timer);
    timer = setTimeout(record, DELAY);
  });
  addEventListener("popstate", open);
  open();
}

/** @param {URLSearchParams} fields @returns {[Json, Partial<View>]} */
function read(fields) {
  if (Number(fields.get("v")) > Number(VERSION))
    throw new RangeError("This link is from a newer RNN Lens; upgrade to open it.");
  return checked(JSON.parse(fields.get("request") ?? ""), JSON.parse(fields.get("view") ?? "{}"));
}

/** @param {URLSearchParams} fields @returns {Slides | null} */
function slidesIn(fields) {
  const slides = JSON.parse(fields.get("slides") ?? "null");
  if (!slides) return null;
  for (const { request, view } of [slides.list[slides.at], ...slides.list]) checked(request, view);
  return { list: slides.list, at: Number(slides.at) };
}

/** Throws if it is not a request, and drops what is not part of a view. @param {Json} request @param {Json} given @returns {[Json, Partial<View>]} */
export function checked(request, given) {
  const lists = ["texts", "ids", "inputs", "targets", "target_texts", "edits"];
  if (
    request.constructor !== Object ||
    lists.some((name) => request[name] && !Array.isArray(request[name]))
  ) {
    throw new TypeError("not a request");
  }
  if (typeof request.model === "string") request.model = { id: request.model };
  const usual = /** @type {Record<string, unknown>} */ (DEFAULT_VIEW);
  const view = Object.entries(given).filter(
    ([key, value]) =>
      value !== null &&
      typeof value === typeof usual[key] &&
      (typeof value !== "number" || key === "zoom" || Number.isInteger(value)),
  );
  return [request, Object.fromEntries(view)];
}
