// What the layout depends on, as classes of the body. CSS could ask with :has(), but Chromium then looks
// through the whole page after each node that is drawn, which makes a keystroke three times as slow.

import { find, findAll } from "lens/dom.js";

/** Each class is set while its selector finds something. */
const SIGNS = {
  "with-edits": "#edits:not([hidden])",
  "with-line": "#line:not([hidden])",
  "with-panels": "#score > .panel:not(.withheld, [hidden])",
  "with-guess-alone": "#raw[hidden] + #so-far:not([hidden])",
  "with-whole-run": "#player.whole",
  "without-answer": "#score .tool-body[aria-busy], #score .tool-body > .problem",
  "without-controls": ".rail.controls.withheld",
  "without-side": ".rail.side.withheld",
};

/** An observer would come too late for whoever measures the page next. */
export function showSigns() {
  for (const [name, selector] of Object.entries(SIGNS))
    document.body.classList.toggle(name, document.querySelector(selector) !== null);
}

export function keepSigns() {
  const observer = new MutationObserver(showSigns);
  const attributeFilter = ["class", "hidden", "aria-busy"];
  for (const element of findAll("#edits, #line, #score > .panel, #raw, #so-far, #player, .rail"))
    observer.observe(element, { attributeFilter });
  observer.observe(find('[data-panel="investigate"]'), { attributeFilter, subtree: true, childList: true });
  showSigns();
}
