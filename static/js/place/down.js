// The reader's place down the page, kept in `view.panel`. The browser's own memory of it is no use,
// since the panels get their heights only after the page has loaded.

import { find, findAll, zoomOf } from "lens/dom.js";
import { store } from "lens/store.js";

const SETTLING = 100;
/** The panel being read is the one at this share of the window's height. */
const EYE_LEVEL = 0.4;

/** @type {{scroll: number, height: number} | null} the page as it was put, until the reader takes over */
let held = null;
let noted = "";

export function keepPlaceDown() {
  history.scrollRestoration = "manual";
  let timer = 0;
  const noteSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(note, SETTLING);
  };

  store.on(["panel"], () => store.view.panel !== noted && holdPanel());
  new ResizeObserver(() => (held ? holdPanel() : noteSoon())).observe(find("main"), { box: "border-box" });
  addEventListener("scroll", () => {
    // A page whose height has changed scrolls by itself.
    if (held && (held.scroll === scrollY || held.height !== find("main").offsetHeight)) return;
    held = null;
    noteSoon();
  });
  const letGo = () => {
    if (store.run) held = null;
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, letGo, { capture: true });
}

/** Scrolls to the view's panel, and again whenever the page changes its height. */
export function holdPanel() {
  noted = store.view.panel;
  const [name, offset] = noted.split("/");
  const panel = panels().find(({ dataset }) => dataset.panel === name);
  if (panel)
    scrollBy(0, (Math.min(Number(offset) || 0, panel.offsetHeight) - scrolledInto(panel)) * zoomOf(panel));
  else scrollTo(0, 0);
  held = { scroll: scrollY, height: find("main").offsetHeight };
}

function note() {
  if (held) return;
  const all = panels();
  const panel = all.findLast((each) => each.getBoundingClientRect().top < EYE_LEVEL * innerHeight) ?? all[0];
  noted = panel && scrollY > 0 ? `${panel.dataset.panel}/${Math.round(scrolledInto(panel))}` : "";
  store.look({ panel: noted });
}

function panels() {
  const top = (/** @type {Element} */ panel) => panel.getBoundingClientRect().top;
  return findAll("main [data-panel]:not([hidden], .withheld)").sort((a, b) => top(a) - top(b));
}

/** How far the panel has gone under the bars at the top, in its own pixels. @param {HTMLElement} panel */
function scrolledInto(panel) {
  const covered = Number.parseFloat(getComputedStyle(panel).scrollMarginTop);
  return covered - panel.getBoundingClientRect().top / zoomOf(panel);
}
