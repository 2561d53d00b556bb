// A file may be chosen with the button, or dropped anywhere on the page.

import { html } from "lens/dom.js";

/** @typedef {(first: File, all: File[]) => void} Take */

/** @param {HTMLInputElement} input @param {Take} take */
function listen(input, take) {
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // or the same file, mended, could not be chosen again
    if (files.length) take(files[0], files);
  });
}

/** It also takes a file that is dropped on it. @param {string} label @param {string} id @param {Take} take */
export function fileButton(label, id, take) {
  const input = html("input", { id, type: "file", class: "unseen" });
  listen(input, take);
  /** @param {DragEvent} event */
  const ondrop = (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    event.preventDefault();
    if (files.length) take(files[0], files);
  };
  return html("label", { class: "file-button", ondrop }, input, label);
}

/** @param {HTMLInputElement} input @param {Take} take */
export function acceptFiles(input, take) {
  listen(input, take);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      const files = event.defaultPrevented ? [] : [...event.dataTransfer.files];
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop" && files.length) take(files[0], files);
    });
  }
}
