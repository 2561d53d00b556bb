// The bar that lists the what-if edits, for as long as there are any.

import { fill, find, html } from "lens/dom.js";
import { count, precise } from "lens/format.js";
import { describeEdit, edits, setEdits } from "lens/model/edits.js";
import { store } from "lens/store.js";

/** @param {HTMLElement} bar */
export function mountEdits(bar) {
  const undo = () => {
    const last = edits().at(-1);
    setEdits(last?.steps > 1 ? edits().with(-1, { ...last, steps: last.steps - 1 }) : edits().slice(0, -1));
  };
  find("#undo", bar).addEventListener("click", undo);
  addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).closest?.(
      "textarea, input[type=number], input[type=text]",
    );
    if ((event.ctrlKey || event.metaKey) && event.key === "z" && !isTyping) undo();
  });

  store.on(["request", "run"], () => {
    const { run } = store;
    bar.hidden = edits().length === 0;
    const list = fill(
      find("ul", bar),
      edits().map((edit, at) => {
        const text = run ? describeEdit(run, edit) : `edit ${at + 1}`;
        const remove = {
          class: "quiet",
          "aria-label": `Remove ${text}`,
          onclick: () => setEdits(edits().toSpliced(at, 1)),
        };
        return html("li", {}, html("bdi", {}, text), html("button", remove, "×"));
      }),
    );
    if (!bar.hidden) list.scrollLeft = list.scrollWidth;
    /** @type {Address} */
    const loss = { kind: "values", name: "loss", index: [] };
    fill(
      find(".effect", bar),
      run?.isScored &&
        run.unedited && [
          `L: ${precise(run.unedited.value(loss))} → `,
          html("b", { class: "loss" }, precise(run.value(loss))),
          lossCount(run) !== lossCount(run.unedited) &&
            ` (${count(lossCount(run), "term")}, not ${lossCount(run.unedited)})`,
        ],
    );
  });
}

/** A free run that ends sooner adds up fewer losses. @param {import("lens/model/run.js").Run} run */
function lossCount(run) {
  return run.drawing.tables.counted.flat().filter(Boolean).length;
}
