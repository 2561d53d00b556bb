// Keeps the experiment in the address bar, so that reload, Back and a pasted link all work.

import { DEFAULT_VIEW, store } from "lens/store.js";

const VERSION = "1";
// Typing and scrubbing change the state many times a second; history gets only where they settle.
const DELAY = 300;

export function currentLink() {
  const keys = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));
  const unusual = keys.filter((key) => JSON.stringify(store.view[key]) !== JSON.stringify(DEFAULT_VIEW[key]));
  const view = Object.fromEntries(unusual.map((key) => [key, store.view[key]]));
  const url = new URL(location.href);
  url.hash = `v=${VERSION}&request=${encode(store.request)}${unusual.length ? `&view=${encode(view)}` : ""}`;
  return url.href;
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

  const open = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!fields.has("request")) openDefault();
    else {
      try {
        store.load(...read(fields));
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

  store.on(["request", .../** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW))], () => {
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
  const request = JSON.parse(fields.get("request") ?? "");
  const lists = ["texts", "ids", "inputs", "targets", "target_texts", "edits"];
  if (
    request.constructor !== Object ||
    lists.some((name) => request[name] && !Array.isArray(request[name]))
  ) {
    throw new TypeError("not a request");
  }
  if (typeof request.model === "string") request.model = { id: request.model };
  const usual = /** @type {Record<string, unknown>} */ (DEFAULT_VIEW);
  const view = Object.entries(JSON.parse(fields.get("view") ?? "{}")).filter(
    ([key, value]) =>
      value !== null &&
      typeof value === typeof usual[key] &&
      (typeof value !== "number" || key === "zoom" || Number.isInteger(value)),
  );
  return [request, Object.fromEntries(view)];
}
