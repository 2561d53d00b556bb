// Words in a lesson that light up what they name, and terms that show their meaning.

import { openDrawer } from "lens/controls/frame.js";
import { partCalled } from "lens/controls/parts.js";
import { find, findAll, isNarrow, prefersStillness } from "lens/dom.js";
import { hideTip, showTip } from "lens/draw/tip.js";
import { centreOnDecoder, centreOnNumber } from "lens/place/across.js";
import { revealPanel } from "lens/reveal.js";
import { store } from "lens/store.js";

/** @type {Element | undefined} */
let lit;

/** @param {string} target KIND/TENSOR with perhaps /INDEX @returns {Box | null} null for anything else */
function boxAt(target) {
  const [kind, name, index = ""] = /** @type {[Kind, string, string?]} */ (target.split("/"));
  if (!store.run?.has(kind, name)) return null;
  const positions = index.split(",").map((at) => Number.parseInt(at, 10));
  const spans = store.run
    .tensor(kind, name)
    .shape.map(
      (size, axis) =>
        /** @type {Span} */ (positions[axis] >= 0 ? [positions[axis], positions[axis] + 1] : [0, size]),
    );
  return { kind, name, spans };
}

/** @param {string} target a part, option/NAME, or a tensor @returns {Element | undefined} */
function light(target) {
  const box = boxAt(target);
  lit?.classList.remove("pointed-at");
  lit = box ? undefined : elementAt(target);
  lit?.classList.add("pointed-at");
  store.light(box);
  return elementAt(target);
}

/** @param {string} target @returns {Element | undefined} */
function elementAt(target) {
  const box = boxAt(target);
  if (!box) return partCalled(target)?.closest("#gallery") ? find("#open-gallery") : partCalled(target);
  const pictures = findAll(`[data-kind="${box.kind}"][data-name="${box.name}"]`);
  return pictures.find((each) => !each.closest(".withheld"));
}

/** Scrolls to the first panel that `texts` point at. @param {HTMLElement[]} texts @param {Element[]} otherwise */
export function showSubject(texts, otherwise = []) {
  const named = texts
    .flatMap((text) => findAll("[data-points]", text))
    .map(({ dataset }) => elementAt(dataset.points ?? ""));
  const candidates = [...named, ...otherwise];
  const panel = candidates
    .map((each) => /** @type {HTMLElement | undefined} */ (each?.closest("main [data-panel]")))
    .find((each) => each && !each.matches("[hidden], .withheld"));
  if (panel && (isNarrow() || panel.getBoundingClientRect().top > innerHeight / 2))
    revealPanel(panel.dataset.panel ?? "");
}

/** Moves the time axis, if the target is a single place on it. @param {string} target */
function centreOn(target) {
  const box = boxAt(target);
  if (!box || !store.run) return;
  const { axes } = store.run.about(box.name);
  const [first, stop] = box.spans[1] ?? [0, 0];
  if (!axes.includes("time") && store.run.laneOf(box.name)?.side === "decoder") centreOnDecoder();
  else if (!axes.includes("time") || stop - first === 1)
    centreOnNumber({ ...box, index: box.spans.map(([start]) => start) });
}

/** Brings on screen the first number that `text` points at. @param {HTMLElement} text */
export function showWhatIsQuoted(text) {
  for (const { dataset } of findAll("[data-points]", text).reverse()) centreOn(dataset.points ?? "");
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
    centreOn(wordsAt(event)?.dataset.points ?? "");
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
