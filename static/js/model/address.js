// Addresses as text, for links, and as boxes, for highlighting.

import { store } from "lens/store.js";

/** @param {Address} address */
export function addressText({ kind, name, index }) {
  return `${kind}/${name}/${index.join(",")}`;
}

/** @param {Address | null} address */
export function select(address) {
  const isOfRow = address && store.run?.about(address.name).axes[0] === "batch";
  store.look({ selected: address ? addressText(address) : "", ...(isOfRow && { row: address.index[0] }) });
}

/** @returns {Address | null} the selected number, if this run has it */
export function selected() {
  const [kind, name, index = ""] = store.view.selected.split("/");
  const address = {
    kind: /** @type {Kind} */ (kind),
    name,
    index: index ? index.split(",").map(Number) : [],
  };
  return address.index.every(Number.isInteger) && store.run?.contains(address) ? address : null;
}

/** @param {Address} address @returns {Box} */
export function boxOf({ kind, name, index }) {
  return { kind, name, spans: index.map((at) => [at, at + 1]) };
}

/** @param {Span} a @param {Span} b @returns {Span | null} */
export function overlap(a, b) {
  const [start, stop] = [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
  return start < stop ? [start, stop] : null;
}
