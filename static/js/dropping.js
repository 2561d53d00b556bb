// A file may be chosen with the button, or dropped anywhere on the page.

/** @param {HTMLInputElement} input @param {(file: File) => void} take */
export function acceptFiles(input, take) {
  input.addEventListener("change", () => {
    const [file] = input.files ?? [];
    input.value = ""; // or the same file, mended, could not be chosen again
    if (file) take(file);
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop" && event.dataTransfer.files[0]) take(event.dataTransfer.files[0]);
    });
  }
}
