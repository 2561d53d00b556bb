// Sends a dropped model to the server, with its vocabulary and architecture if they came along.

import { send } from "lens/api.js";

const BESIDE_A_MODEL = /\.(json|txt|tsv|csv|pickle|pkl|npy|vocab)$/i;

/** @param {File[]} files @returns {Promise<StoredModel>} */
export async function importFiles(files) {
  const bySize = files.toSorted((a, b) => b.size - a.size);
  const model = bySize.find(({ name }) => !BESIDE_A_MODEL.test(name)) ?? bySize[0];
  const form = new FormData();
  form.set("file", model);
  for (const file of bySize.filter((each) => each !== model)) {
    const isArchitecture = /"class_name\\?":\s*\\?"(Sequential|Functional|Model)/.test(
      await file.slice(0, 1e6).text(),
    );
    form.set(isArchitecture ? "architecture" : "vocabulary", file);
  }
  return send("POST", "models", form);
}

/** A whole load, since the page is told of the models only when it opens. @param {string} id @param {string} [link] */
export function reopen(id, link = `./#v=1&model=${id}`) {
  const isHere = location.href.split("#")[0] === document.baseURI;
  if (isHere) history.pushState(null, "", link);
  if (isHere) location.reload();
  else location.assign(link);
}

/** @param {File | Blob} file @param {Record<string, string>} fields */
export function formOf(file, fields = {}) {
  const form = new FormData();
  form.set("file", file);
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}
