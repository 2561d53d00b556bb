// Play, pause, step and scrub: forward through the sentence, and then back with the gradient.

import { clamp, fill, find, html } from "lens/dom.js";
import { store } from "lens/store.js";

/** @import { Run } from "lens/model/run.js" */

/** @param {HTMLElement} bar */
export function mountPlayer(bar) {
  const scrubber = /** @type {HTMLInputElement} */ (find("#scrubber", bar));
  const playButton = find("#play", bar);
  let timer = 0;

  const last = () => (store.run?.moments.count ?? 0) - 1;
  /** @param {number} cursor */
  const goTo = (cursor) => store.look({ cursor: clamp(cursor, -1, last()) });
  /** @param {boolean} playing */
  const setPlaying = (playing) => {
    clearInterval(timer);
    timer = 0;
    playButton.ariaLabel = playing ? "Pause" : "Play";
    playButton.classList.toggle("playing", playing);
    if (!playing) return;
    goTo(store.view.cursor >= last() ? 0 : store.view.cursor + 1);
    const advance = () => (store.view.cursor >= last() ? setPlaying(false) : goTo(store.view.cursor + 1));
    timer = setInterval(advance, clamp(12_000 / last(), 80, 1000));
  };
  /** @param {() => number} where */
  const jump = (where) => () => {
    setPlaying(false);
    goTo(where());
  };

  /** @type {[button: string, key: string, action: () => void][]} */
  const actions = [
    ["#play", " ", () => setPlaying(!timer)],
    ["#step-back", "ArrowLeft", jump(() => store.view.cursor - 1)],
    ["#step-on", "ArrowRight", jump(() => store.view.cursor + 1)],
    ["", "Home", jump(() => 0)],
    ["#show-all", "End", jump(() => -1)],
  ];
  for (const [button, , action] of actions) if (button) find(button, bar).addEventListener("click", action);
  scrubber.addEventListener(
    "input",
    jump(() => scrubber.valueAsNumber),
  );

  let isByPointer = false;
  addEventListener("pointerdown", () => (isByPointer = true));
  addEventListener("keydown", (event) => {
    const action = actions.find(([, key]) => key === event.key)?.[2];
    const target = /** @type {Element} */ (event.target);
    if (event.key === "Tab") isByPointer = false;
    // A control that was only clicked has no use for keys. Fields keep them all, and buttons keep Space.
    const wasClicked = isByPointer && target.matches?.("button, summary, [type=radio], [type=checkbox]");
    const keepers =
      event.key === " "
        ? "input:not([type=range]), textarea, select, button, summary, a"
        : "input, textarea, select, pre, .scrolls";
    const isTaken = !wasClicked && target.closest?.(keepers);
    if (!action || isTaken || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    if (wasClicked) /** @type {HTMLElement} */ (target).blur();
    action();
  });

  store.on(["run", "cursor", "row"], () => {
    if (!store.run) return;
    // A cursor from a link is meant for the run that is on its way.
    if (store.view.cursor > last() && !store.isLoading) goTo(last());
    const isWhole = store.view.cursor < 0;
    // These two have nothing to do until a step is chosen.
    if (isWhole && document.activeElement?.matches("#step-back, #show-all")) playButton.focus();
    bar.classList.toggle("whole", isWhole);
    const caption = narrate(store.run);
    Object.assign(scrubber, {
      max: last(),
      value: store.view.cursor,
      ariaValueText: caption.map((part) => part.textContent).join(""),
    });
    fill(find("#narration", bar), caption);
  });
}

/** @param {Run} run */
function narrate(run) {
  const moment = run.moments.at(store.view.cursor);
  /** @param {string} phase @param {...(string | Node)} parts */
  const say = (phase, ...parts) => [
    html("b", { class: moment?.backward ? "backward" : "forward" }, phase),
    html("span", {}, " ", ...parts),
  ];
  if (!moment) return say("The whole run.", `Press play to watch it ${run.stepNoun} by ${run.stepNoun}.`);

  const { lane, side, step, backward } = moment;
  const phase = `${backward ? "Gradient" : "Forward"}${lane?.title ? `, ${lane.title}` : ""}:`;
  if (!lane)
    return say(
      phase,
      run.drawing.is_plain && !run.drawing.layers.some(({ reads }) => reads !== "same")
        ? backward
          ? `${run.objectiveName} sends its gradient into the last state.`
          : "the last state becomes the one answer."
        : backward
          ? `${run.objectiveName} sends its gradient down through the layers above the cells.`
          : "the layers above the cells make the answer from their states.",
    );

  const name = `${lane.name}.h`;
  const before = step + (lane.backward ? 1 : -1);
  const state = run.symbol("values", name, step);
  /** @param {string} own */
  const earlier = (own) =>
    before < 0 || before >= run.steps(side)
      ? run.symbol("values", `${lane.name}.${own}0`)
      : run.symbol("values", `${lane.name}.${own}`, before);
  const carried = lane.carried.map(earlier);
  const word = html("bdi", {}, `“${run.word(side, store.row, step)}”`);
  if (lane.masked && !run.isReal(side, store.row, step)) {
    return say(
      phase,
      backward
        ? "padding is masked, so the gradient passes straight through."
        : `padding is masked, so ${state} is a copy of ${earlier("h")}.`,
    );
  }
  const isCut = run.drawing.cuts.includes(Math.max(step, before)) && carried.length > 0;
  const input = lane.reads_input ? [word] : [];
  if (backward) {
    const reached = [...input, ...(isCut ? [] : carried), ...(lane.weights.length ? ["the weights"] : [])];
    return say(
      phase,
      `∂L/∂${state} goes ${reached.length ? "back to " : "no further"}`,
      ...listed(reached),
      isCut ? `, but the cut keeps it from ${listed(carried).join("")}.` : ".",
    );
  }
  const sources = [...input, ...(isCut && !run.drawing.stateful ? ["a fresh state of zeros"] : carried)];
  if (sources.length === 0) return say(phase, `${state} is made without the input or the past.`);
  const made = lane.states.map((own) => run.symbol("values", `${lane.name}.${own}`, step));
  return say(phase, ...listed(sources), sources.length > 1 ? " make " : " makes ", ...listed(made), ".");
}

/** As in “a, b and c”. @param {(string | Node)[]} items */
function listed(items) {
  return items.flatMap((item, at) => (at ? [at === items.length - 1 ? " and " : ", ", item] : [item]));
}
