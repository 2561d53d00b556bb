// A list of moments: collected in the Share dialog, and advanced like slides.

import { showOnly } from "lens/controls/parts.js";
import { clamp, fill, find, html } from "lens/dom.js";
import { checked, currentLink, unusual } from "lens/link.js";
import { recall, remember } from "lens/memory.js";
import { store } from "lens/store.js";

/** The least type is 9.5 px, and a window of this size, spread over 1920×1080, makes that 20. */
const STAGE = { width: 905, height: 509, narrowest: 780 };
const SLACK = 40; // pixels of a panel's margin
const PANELS = ["network", "batch", "state", "output", "gradient"];

/** What a moment is about, if nobody has said. @param {Partial<View>} view */
export function subjectOf({ tool, cell, panel = "", hidden = "" }) {
  const read = cell ? "network" : panel.split("/")[0];
  if (tool && !cell && !PANELS.includes(read)) return "investigate";
  const shown = PANELS.filter((name) => !hidden.split(",").includes(name));
  return shown.includes(read) ? read : (shown[0] ?? PANELS[0]);
}

/** @returns {Slide[]} the ones collected in this browser */
export function deck() {
  return recall("slides") ?? [];
}

/** @param {() => View} view of the moment to add @param {() => void} changed @param {(message: string) => void} say */
export function mountDeck(view, changed, say) {
  const caption = /** @type {HTMLInputElement} */ (find("#caption"));
  /** @param {Slide[]} list */
  const keep = (list) => {
    if (!remember("slides", list))
      say("This browser would not store the slides. Allow site data, or remove some.");
    show();
    changed();
  };
  const show = () => {
    const list = deck();
    /** @param {string} text @param {string} label @param {Slide[] | false} result */
    const button = (text, label, result) =>
      html(
        "button",
        {
          class: "quiet",
          "aria-label": label,
          title: label,
          disabled: !result,
          onclick: () => result && keep(result),
        },
        text,
      );
    fill(
      find("#deck"),
      list.map((slide, at) =>
        html(
          "li",
          {},
          html("bdi", {}, slide.caption || "(no caption)"),
          button("↑", "Move up", at > 0 && list.toSpliced(at - 1, 2, slide, list[at - 1])),
          button("×", "Remove", list.toSpliced(at, 1)),
        ),
      ),
    );
    find("#present").hidden = find("#what-is-shared").hidden = list.length === 0;
    if (list.length)
      find("#present").setAttribute("href", currentLink({ ...list[0], slides: { list, at: 0 } }));
  };
  find("#add-slide").addEventListener("submit", (event) => {
    event.preventDefault();
    const subject = /** @type {HTMLSelectElement} */ (find("#slide-subject")).value;
    keep([...deck(), { caption: caption.value, subject, request: store.request, view: unusual(view()) }]);
    caption.value = "";
  });
  find("#present").addEventListener("click", () =>
    /** @type {HTMLDialogElement} */ (find("#sharing")).close(),
  );
  find("#share").addEventListener("click", show);
}

export function mountSlideshow() {
  const bar = find("#slideshow");
  /** @param {number} by */
  const advance = (by) => {
    const slide = store.slides?.list[store.slides.at + by];
    if (!store.slides || !slide) return;
    store.present({ ...store.slides, at: store.slides.at + by });
    store.open(...checked(slide.request, slide.view));
  };
  find("#slide-back").addEventListener("click", () => advance(-1));
  find("#slide-on").addEventListener("click", () => advance(1));
  find("#end-slides").addEventListener("click", () => store.present(null));
  // These are the keys that a presenter's clicker sends.
  addEventListener("keydown", (event) => {
    if (!store.slides || !["PageUp", "PageDown"].includes(event.key)) return;
    event.preventDefault();
    const by = event.key === "PageUp" ? -1 : 1;
    // What is taller than the screen is shown in parts.
    if ((by > 0 ? unseenBelow() : scrollY) > SLACK) scrollBy(0, by * 0.6 * innerHeight);
    else advance(by);
  });
  store.on(["slides"], () => {
    bar.hidden = !store.slides;
    if (!store.slides) return;
    const { list, at } = store.slides;
    find("p", bar).textContent = list[at].caption;
    find("output", bar).textContent = `${at + 1} of ${list.length}`;
    find("#slide-back").toggleAttribute("disabled", at === 0);
    find("#slide-on").toggleAttribute("disabled", at === list.length - 1);
  });
  const noteMore = () => bar.classList.toggle("more-below", Boolean(store.slides) && unseenBelow() > SLACK);
  addEventListener("scroll", noteMore);
  new ResizeObserver(noteMore).observe(find("main"));
  store.on(["slides", "selected"], showSubject);
  store.on(["run", "cell"], fillTheScreen);
  addEventListener("resize", fillTheScreen);
}

function unseenBelow() {
  return document.documentElement.scrollHeight - innerHeight - scrollY;
}

function showSubject() {
  const root = document.documentElement;
  const slide = store.slides?.list[store.slides.at];
  if (!slide && !root.dataset.subject) return;
  const isKnown = [...PANELS, "investigate"].includes(slide?.subject ?? "");
  const subject = slide && (isKnown ? slide.subject : subjectOf(slide.view));
  if (subject) root.dataset.subject = subject;
  else delete root.dataset.subject;
  showOnly(subject ? [subject, "player", ...(store.view.selected ? ["inspector"] : [])] : null);
  dispatchEvent(new Event("resize"));
}

/** As large as fits, and never so small that the back row cannot read it. */
function fillTheScreen() {
  const { style } = document.documentElement;
  if (!store.slides) return void style.removeProperty("--zoom");
  const least = Math.max(1, Math.min(innerWidth / STAGE.width, innerHeight / STAGE.height));
  style.setProperty("--zoom", String(least));
  const most = store.view.selected || store.view.tool ? least : Math.max(least, innerWidth / STAGE.narrowest);
  requestAnimationFrame(() => {
    const needed = find("main").offsetHeight + find("#slideshow").offsetHeight;
    if (store.slides) style.setProperty("--zoom", String(clamp(innerHeight / needed, least, most)));
    scrollTo(0, 0);
  });
}
