// The inspector: what the selected number is.

import { fill, find, html } from "lens/dom.js";
import { precise } from "lens/format.js";
import { selected } from "lens/model/address.js";
import { store } from "lens/store.js";

/** @param {HTMLElement} panel */
export function mountInspector(panel) {
  store.on(["run", "selected"], () => {
    const [run, address] = [store.run, selected()];
    find(".empty", panel).hidden = address !== null;
    fill(
      find(".explanation", panel),
      run &&
        address && [
          html("h3", {}, `${run.label(address)} = ${precise(run.value(address))}`),
          html("p", {}, run.place(address)),
          html("p", {}, run.about(address.name).meaning),
        ],
    );
  });
}
