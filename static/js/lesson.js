// Plays a lesson beside the workbench: predict, try, and see.

import { send } from "lens/api.js";
import { keepAsking } from "lens/asking.js";
import { openDrawer } from "lens/controls/frame.js";
import { mountMedia } from "lens/controls/media.js";
import { showOnly } from "lens/controls/parts.js";
import { fill, find, findAll, html, isNarrow } from "lens/dom.js";
import { describeDifference } from "lens/learn/differences.js";
import { mountPointers, showSubject, showWhatIsQuoted } from "lens/learn/pointers.js";
import { noteProgress, progressOf } from "lens/learn/progress.js";
import { forgetWork, keepWork, workOn } from "lens/learn/work.js";
import { checked, currentLink } from "lens/link.js";
import { followMaterial } from "lens/media/material.js";
import { mountWorkbench } from "lens/mount.js";
import { DEFAULT_VIEW, store } from "lens/store.js";
import { mountSharing } from "lens/teach/sharing.js";

/** @import { Difference } from "lens/learn/differences.js" */
/** @typedef {{request: Json, view: Json}} State */
/** @typedef {{start: State, end: State, show: string[], say: string, task: string | null, predict: {question: string, options: string[], answer: number} | null}} Step */
/** @typedef {{done: boolean, reveal: string, tried: boolean, differences: Difference[], outdated: number[]}} Outcome */

const name = find("#lesson").dataset.lesson ?? "";
const VIEW_KEYS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));
// Scrolling and zooming change no result.
const JUDGED = VIEW_KEYS.filter((key) => !["zoom", "column", "panel", "aside", "large"].includes(key));

/** @type {Step[]} */
let steps = [];
let number = 0;
/** @type {number | null} */
let guess = null;
/** Once the result has been seen, the guess is final and the way on stays open. */
let isEarned = false;
/** @type {Outcome | null} for the run on screen, and no other */
let outcome = null;
/** Until the step has been drawn for the first time. */
let isOpening = false;

/** The server wrote it, with every figure escaped. @param {HTMLElement} element @param {string} markup */
function written(element, markup) {
  element.innerHTML = markup;
  return element;
}

/** @param {State} state */
function load({ request, view }) {
  const [runnable, looks] = checked(request, view);
  store.load(runnable, { panel: "", ...looks });
}

/** @param {number} to */
function goTo(to) {
  keep();
  if (to !== number) history.pushState(null, "", `${location.pathname}#step=${to + 1}`);
  enter(to);
}

/** Opens the step in the address, or else the one that the learner had reached. */
function followAddress() {
  const linked = Number(location.hash.match(/step=(\d+)/)?.[1]);
  const { step, isFinished } = progressOf(name);
  if (!linked && isFinished && step === 0) forgetWork(name); // it is being taken again
  const to = Math.min(linked ? linked - 1 : step, steps.length - 1);
  history.replaceState(null, "", `${location.pathname}#step=${to + 1}`);
  enter(to);
}

/** @param {number} to @param {{isFresh?: boolean}} how */
function enter(to, { isFresh = false } = {}) {
  const { start, show, say, predict, task } = steps[to];
  const work = isFresh ? undefined : workOn(name, to, steps[to]);
  [number, guess, isEarned, outcome] = [to, work?.guess ?? null, work?.isEarned ?? false, null];
  noteProgress(name, { step: number });
  showOnly([...show, "player"]);
  load(work ?? start);
  isOpening = !store.view.panel;
  fill(
    find("#steps"),
    steps.map((_, at) =>
      html(
        "button",
        { "aria-current": at === number && "step", "aria-label": `Step ${at + 1}`, onclick: () => goTo(at) },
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
  find(".rail.controls").scrollTo(0, 0);
  find("#lesson h2").focus({ preventScroll: true });
  askAgain();
}

/** Where a text points at nothing, it is about the open question. */
function panelsByWeight() {
  return [find('[data-panel="investigate"]'), ...findAll("main .panel")];
}

/** @param {number} option */
function choose(option) {
  guess = option;
  showProgress();
  if (isEarned) return;
  find("#try").scrollIntoView({ block: "nearest" });
  if (isNarrow()) showSubject([find("#task")], panelsByWeight());
}

function showProgress() {
  const { predict, task, show } = steps[number];
  const hasGuessed = !predict || guess !== null;
  const hasResult = hasGuessed && Boolean(outcome?.done);
  const isNews = hasResult && !isEarned;
  const isLast = number === steps.length - 1;
  isEarned ||= hasResult;
  for (const [at, button] of findAll("#predict div > button").entries()) {
    button.ariaPressed = String(at === guess);
    button.classList.toggle("right", hasResult && at === predict?.answer);
    button.toggleAttribute("disabled", isEarned);
  }
  // A step with nothing to try still needs a way back to its own run.
  find("#try").hidden = !hasGuessed || (!task && outcome?.done !== false);
  find("#try > p").hidden = !task;
  find("#try").classList.toggle("done", hasResult || !task);
  find(".rail.controls").classList.toggle("guessing", !hasGuessed && !show.includes("sentences"));
  showOutdated(outcome?.outdated ?? []);
  showDifferences(hasGuessed && !hasResult ? outcome : null);
  showResult(hasResult ? outcome : null);
  find("#onward").hidden = !isEarned;
  [find("#next-step").hidden, find("#ending").hidden] = [isLast, !isLast];
  keep();
  if (!isNews) return;
  if (isLast)
    noteProgress(name, { step: 0, isFinished: true, finishedOn: new Date().toLocaleDateString("sv") });
  openDrawer("controls");
  for (const part of ["#onward", "#result"]) find(part).scrollIntoView({ block: "nearest" });
  if (isNarrow()) showSubject(findAll("#reveal, #say").reverse());
}

/** @param {number[]} outdated */
function showOutdated(outdated) {
  for (const [at, figure] of findAll("#lesson data").entries())
    figure.classList.toggle("outdated", outdated.includes(at));
  find("#outdated").hidden = outdated.length === 0;
}

/** @param {Outcome | null} failed */
function showDifferences(failed) {
  const { tried = false, differences = [] } = failed ?? {};
  find("#astray").hidden = !tried && differences.length === 0;
  find("#astray b").textContent = tried
    ? "No result: this run is not the step's experiment, and its conclusion may not hold here."
    : "Not there yet.";
  fill(
    find("#astray ul"),
    differences.map((difference) => html("li", {}, describeDifference(difference))),
  );
}

/** @param {Outcome | null} result */
function showResult(result) {
  const { predict } = steps[number];
  const [markup, isRight] = [result?.reveal ?? "", guess === predict?.answer];
  const verdict = isRight ? "✓ Just as you said." : "Not what you expected, then.";
  find("#result").hidden = !result || (!markup && !predict);
  find("#result").classList.toggle("surprising", predict !== null && !isRight);
  find("#verdict").textContent = result && predict ? verdict : "";
  if (find("#reveal").dataset.markup === markup) return;
  written(find("#reveal"), markup).dataset.markup = markup;
  showWhatIsQuoted(find("#reveal"));
}

function keep() {
  if (steps.length)
    keepWork(name, number, steps[number], { request: store.request, view: store.view, guess, isEarned });
}

/** @param {string} message or "" to clear it */
function showProblem(message) {
  Object.assign(find("#lesson-problem"), { textContent: message, hidden: !message });
}

mountWorkbench();
mountMedia();
followMaterial();
mountSharing(() => `${document.baseURI}learn/${name}#step=${number + 1}`);
mountPointers(find(".rail.controls"));

const askAgain = keepAsking({
  topics: ["run", "error", ...JUDGED.filter((key) => key !== "cursor")],
  question() {
    const view = Object.fromEntries(JUDGED.map((key) => [key, store.view[key]]));
    return steps.length && store.isDrawn ? { number, request: store.request, view } : null;
  },
  from: ({ number, ...attempt }) => send("POST", `lessons/${name}/steps/${number}`, attempt),
  show(answer, error) {
    if (!steps.length) return;
    showProblem(error);
    outcome = answer;
    showProgress();
    if (answer && isOpening) showSubject([find("#say")], panelsByWeight());
    isOpening &&= !answer;
  },
  busy: find("#result"),
});

// A lesson may ask for a step of the player, which is too quick a thing to ask about each time.
let settling = 0;
store.on(["cursor"], () => {
  clearTimeout(settling);
  settling = setTimeout(askAgain, 150);
});
store.on(["request", ...VIEW_KEYS], () => find("#to-workbench").setAttribute("href", currentLink()));
addEventListener("pagehide", keep);
addEventListener("popstate", () => {
  keep();
  if (steps.length) followAddress();
});
find("#do-it").addEventListener("click", () => load(steps[number].end));
find("#restart").addEventListener("click", () => enter(number, { isFresh: true }));
find("#next-step").addEventListener("click", () => goTo(number + 1));

keepAsking({
  topics: [],
  question: () => name,
  from: () => send("GET", `lessons/${name}`),
  show(lesson, error) {
    showProblem(error);
    if (lesson) {
      ({ steps } = lesson);
      return followAddress();
    }
    showOnly([]);
    openDrawer("controls");
    document.body.dataset.status = "error";
  },
});
