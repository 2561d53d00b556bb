// The input of a model that reads numbers: pasted, or a table or .npy file, with a scaling fitted on it.

import { messageOf, newestOnly, send } from "lens/api.js";
import { assume } from "lens/controls/imported.js";
import { adjust } from "lens/controls/sensible.js";
import { fill, find } from "lens/dom.js";
import { fileButton } from "lens/dropping.js";
import { formOf } from "lens/importing.js";
import { storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";

export function mountNumbers() {
  const [pasted, columns, scaling] = ["#pasted-numbers", "#columns", "#scaling"].map(
    (id) => /** @type {HTMLInputElement} */ (find(id)),
  );
  /** @type {Blob | null} */
  let source = null;

  const read = newestOnly(async (isStale) => {
    const model = storedModel(store.request);
    if (!source || !model) return;
    const found = await send(
      "POST",
      "inputs",
      formOf(source, { model: model.id, columns: columns.value }),
    ).catch(messageOf);
    if (isStale()) return;
    const isRefused = typeof found === "string";
    fill(find("#numbers-read"), isRefused ? found : found.notes.join(" ")).classList.toggle(
      "problem",
      isRefused,
    );
    if (isRefused) return;
    const input = { inputs: found.inputs, texts: undefined, targets: undefined };
    if (model.origin) assume({ scaling: found.scalings[scaling.value] }, input);
    else adjust(input);
  });
  /** @param {Blob | null} blob */
  const take = (blob) => {
    source = blob;
    read();
  };
  pasted.addEventListener("input", () => take(pasted.value.trim() ? new Blob([pasted.value]) : null));
  for (const control of [columns, scaling]) control.addEventListener("change", read);
  find("#numbers .buttons").prepend(
    fileButton("CSV or .npy", "numbers-file", (file) => {
      pasted.value = "";
      take(file);
    }),
  );

  store.on(["request"], () => {
    const model = storedModel(store.request);
    find("#numbers").hidden = !model?.origin || model.features.length === 0;
    pasted.placeholder = `Paste a row for each step, with ${model?.features.length} in each`;
  });
}
