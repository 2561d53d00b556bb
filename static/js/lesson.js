// Plays a lesson beside the workbench: predict, try, and see.

import { messageOf, send } from "lens/api.js";
import { keepAsking } from "lens/asking.js";
import { openDrawer } from "lens/controls/frame.js";
import { mountMedia } from "lens/controls/media.js";
import { showOnly } from "lens/controls/parts.js";
import { fill, find, html } from "lens/dom.js";
import { mountPointers } from "lens/learn/pointers.js";
import { noteProgress, progressOf } from "lens/learn/progress.js";
import { checked, currentLink } from "lens/link.js";
import { followMaterial } from "lens/media/material.js";
import { mountWorkbench } from "lens/mount.js";
import { DEFAULT_VIEW, store } from "lens/store.js";
import { mountSharing } from "lens/teach/sharing.js";

/** @typedef {{request: Json, view: Json}} State */
/** @typedef {{start: State, end: State, show: string[], say: string, task: string | null, predict: {question: string, options: string[], answer: number} | null}} Step */

const name = find("#lesson").dataset.lesson ?? "";
const VIEW_KEYS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));

/** @type {Step[]} */
let steps = [];
let number = 0;
/** @type {number | null} */
let guess = null;
/** @type {string | null} kept once it is earned, even if the learner then wanders off */
let reveal = null;

/** The server wrote it, with every figure escaped. @param {HTMLElement} element @param {string} markup */
function written(element, markup) {
  element.innerHTML = markup;
  return element;
}

/** @param {State} state */
function load({ request, view }) {
  store.load(...checked(request, view));
}

/** @param {number} to */
function enter(to) {
  [number, guess, reveal] = [to, null, null];
  const { start, show, say, predict, task } = steps[number];
  noteProgress(name, { step: number });
  showOnly([...show, "player"]);
  load(start);
  fill(
    find("#steps"),
    steps.map((_, at) =>
      html(
        "button",
        { "aria-current": at === number && "step", "aria-label": `Step ${at + 1}`, onclick: () => enter(at) },
        at + 1,
      ),
    ),
  );
  written(find("#say"), say);
  written(find("#task"), task ?? "");
  written(find("#predict legend"), predict?.question ?? "");
  find("#predict").hidden = !predict;
  fill(
    find("#predict div"),
    predict?.options.map((option, at) => written(html("button", { onclick: () => choose(at) }), option)),
  );
  showProgress();
  openDrawer("controls");
  scrollTo(0, 0);
  find(".rail.controls").scrollTo(0, 0);
  find("#lesson h2").focus({ preventScroll: true });
  askAgain();
}

/** @param {number} option */
function choose(option) {
  guess = option;
  showProgress();
  find(reveal === null ? "#try" : "#result").scrollIntoView({ block: "nearest" });
}

function showProgress() {
  const { predict, task } = steps[number];
  const hasGuessed = !predict || guess !== null;
  const [isRevealed, wasHidden] = [hasGuessed && reveal !== null, find("#result").hidden];
  const isLast = number === steps.length - 1;
  for (const [at, button] of [...find("#predict div").children].entries()) {
    button.ariaPressed = String(at === guess);
    button.classList.toggle("right", isRevealed && at === predict?.answer);
    button.toggleAttribute("disabled", isRevealed);
  }
  find("#try").hidden = !task || !hasGuessed;
  find("#try").classList.toggle("done", isRevealed);
  find(".rail.controls").classList.toggle(
    "guessing",
    !hasGuessed && !steps[number].show.includes("sentences"),
  );
  find("#result").hidden = !isRevealed;
  [find("#next-step").hidden, find("#ending").hidden] = [isLast, !isLast];
  if (!isRevealed) return;

  find("#result").classList.toggle("surprising", predict !== null && guess !== predict.answer);
  find("#verdict").textContent = !predict
    ? ""
    : guess === predict.answer
      ? "✓ Just as you said."
      : "Not what you expected, then.";
  if (find("#reveal").dataset.markup !== reveal)
    written(find("#reveal"), reveal ?? "").dataset.markup = reveal ?? "";
  if (isLast) noteProgress(name, { step: 0, isFinished: true });
  if (!wasHidden) return;
  openDrawer("controls");
  find("#result").scrollIntoView({ block: "nearest" });
}

mountWorkbench();
mountMedia();
followMaterial();
mountSharing(() => `${document.baseURI}learn/${name}#step=${number + 1}`);
mountPointers(find(".rail.controls"));

const askAgain = keepAsking({
  topics: ["run", ...VIEW_KEYS.filter((key) => key !== "cursor" && key !== "zoom")],
  question() {
    const isCurrent = steps.length && JSON.stringify(store.run?.request) === JSON.stringify(store.request);
    return isCurrent ? { number, request: store.request, view: store.view } : null;
  },
  from: async ({ number, ...attempt }) => ({
    number,
    ...(await send("POST", `lessons/${name}/steps/${number}`, attempt)),
  }),
  show(outcome) {
    const hasMoved = JSON.stringify(store.request) !== JSON.stringify(steps[number]?.start.request);
    find("#astray").hidden = !outcome || outcome.done || reveal !== null || !hasMoved;
    if (!outcome?.done || outcome.number !== number) return;
    reveal = outcome.reveal;
    showProgress();
  },
});

// A lesson may ask for a step of the player, which is too quick a thing to ask about each time.
let settling = 0;
store.on(["cursor"], () => {
  clearTimeout(settling);
  settling = setTimeout(askAgain, 150);
});
store.on(["request", ...VIEW_KEYS], () => find("#to-workbench").setAttribute("href", currentLink()));
find("#do-it").addEventListener("click", () => load(steps[number].end));
find("#restart").addEventListener("click", () => load(steps[number].start));
find("#next-step").addEventListener("click", () => enter(number + 1));

try {
  ({ steps } = await send("GET", `lessons/${name}`));
  const linked = Number(location.hash.match(/step=(\d+)/)?.[1]);
  history.replaceState(null, "", location.pathname); // or a reload would come back to the linked step
  enter(Math.min(linked ? linked - 1 : progressOf(name).step, steps.length - 1));
} catch (error) {
  fill(find("#say"), html("p", { class: "problem", role: "alert" }, messageOf(error)));
  showOnly([]);
  openDrawer("controls");
  document.body.dataset.status = "error";
}
