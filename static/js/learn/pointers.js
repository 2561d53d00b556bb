// Words in a lesson that light up what they name, and terms that show their meaning.

import { openDrawer } from "lens/controls/frame.js";
import { partCalled } from "lens/controls/parts.js";
import { prefersStillness } from "lens/dom.js";
import { hideTip, showTip } from "lens/draw/tip.js";
import { store } from "lens/store.js";

/** @type {Element | null | undefined} */
let lit;

/** @param {string} target a part, option/NAME, or KIND/TENSOR with perhaps /INDEX @returns {Element | null | undefined} */
function light(target) {
  const [kind, name, index = ""] = /** @type {[Kind, string, string?]} */ (target.split("/"));
  const { run } = store;
  lit?.classList.remove("lit");
  lit = null;
  if (run?.has(kind, name)) {
    const positions = index.split(",").map((at) => Number.parseInt(at, 10));
    const spans = run
      .tensor(kind, name)
      .shape.map(
        (size, axis) =>
          /** @type {Span} */ (positions[axis] >= 0 ? [positions[axis], positions[axis] + 1] : [0, size]),
      );
    store.light({ kind, name, spans });
    return [...document.querySelectorAll(`[data-kind="${kind}"][data-name="${name}"]`)].find(
      (each) => !each.closest(".withheld"),
    );
  }
  store.light(null);
  lit = target.startsWith("option/") ? document.querySelector(`[data-option="${name}"]`) : partCalled(target);
  lit?.classList.add("lit");
  return lit;
}

/** @param {HTMLElement} text */
export function mountPointers(text) {
  /** @param {Event} event @returns {HTMLElement | null} */
  const wordsAt = ({ target }) => /** @type {Element} */ (target).closest("[data-points], dfn");
  /** @param {Event} event */
  const enter = (event) => {
    const words = wordsAt(event);
    const { points, definition } = words?.dataset ?? {};
    if (words && definition) showTip(words.getBoundingClientRect(), words.textContent ?? "", definition);
    return points ? light(points) : null;
  };
  for (const type of ["pointerover", "focusin"]) text.addEventListener(type, enter);
  text.addEventListener("click", (event) => {
    const named = enter(event);
    if (named?.closest(".rail.side")) openDrawer("inspector");
    named?.scrollIntoView({ block: "nearest", behavior: prefersStillness() ? "auto" : "smooth" });
  });
  for (const type of ["pointerout", "focusout"]) {
    text.addEventListener(type, (event) => {
      // What was clicked stays lit while the pointer goes to it.
      if (!wordsAt(event) || (type === "pointerout" && wordsAt(event) === document.activeElement)) return;
      hideTip();
      light("");
    });
  }
}
