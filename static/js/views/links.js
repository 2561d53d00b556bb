// A number of the run, named in text: pointing at it lights it up, and a click selects it.

import { html } from "lens/dom.js";
import { select } from "lens/model/address.js";
import { store } from "lens/store.js";

/** @import { Child } from "lens/dom.js" */

/** @param {Address} address @param {Child | Child[]} content @param {(address: Address) => void} follow */
export function numberLink({ kind, name, index }, content, follow = select) {
  const address = { kind, name, index };
  const [light, dim] = [() => store.point(address), () => store.point(null)];
  return html(
    "button",
    {
      class: "number-link",
      "data-kind": kind,
      "data-name": name,
      "data-index": index.join(),
      onclick: () => {
        dim();
        follow(address);
      },
      onpointerenter: light,
      onpointerleave: dim,
    },
    content,
  );
}
