// One step of the diagram, opened in place into the wiring of its cell.

import { clamp, fill, find, findAll, html, prefersStillness, range, zoomOf } from "lens/dom.js";
import { Surface } from "lens/draw/surface.js";
import { fit } from "lens/format.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { Operations } from "lens/views/cell/operations.js";
import { Schematic } from "lens/views/cell/schematic.js";
import { Wiring } from "lens/views/cell/wiring.js";

const [PACE, MOST_LISTED, MARGIN] = [1400, 100, 40];

/** @returns {Operations | null} those of the open cell, if this run has it */
function opened() {
  const { run } = store;
  const [name, step, moment = "-1"] = store.view.cell.split("/");
  const lane = run?.laneOf(name);
  if (!run || !lane || !/^\d+$/.test(step) || Number(step) >= run.steps(lane.side)) return null;
  return new Operations(run, lane, Number(step), Math.max(-1, Math.trunc(Number(moment)) || 0));
}

/** @param {string} lane @param {number | string} step @param {number} moment */
function open(lane, step, moment = -1) {
  store.look({ cell: `${lane}/${step}${moment < 0 ? "" : `/${moment}`}` });
}

/** That of the cursor's step, or else of the second, where there is a state to read. */
export function openPresentCell() {
  const moment = store.run?.moments.at(store.view.cursor);
  const lane = moment?.lane ?? store.run?.laneOrTop(store.view.lane);
  if (store.run && lane)
    open(lane.name, moment?.lane ? moment.step : Math.min(1, store.run.steps(lane.side) - 1));
}

/** @param {HTMLElement} panel the network's */
export function mountCell(panel) {
  const [element, diagram] = [find("#cell", panel), find(".plot", panel)];
  const surface = new Surface(find(".wiring", element));
  const [lanes, steps] = ["#cell-lane", "#cell-step"].map(
    (id) => /** @type {HTMLSelectElement} */ (find(id)),
  );
  mountStepper(element);

  diagram.addEventListener("click", (event) => {
    const cell = /** @type {Element} */ (event.target).closest("[data-open]")?.getAttribute("data-open");
    if (!cell) return;
    const { left, top } = diagram.getBoundingClientRect();
    store.look({ cell });
    element.style.transformOrigin = `${event.clientX - left}px ${event.clientY - top}px`;
    if (!prefersStillness())
      element.animate({ scale: [0.15, 1], opacity: [0, 1] }, { duration: 280, easing: "ease-out" });
  });
  find("#open-cell", panel).addEventListener("click", () => {
    openPresentCell();
    find("#operation-play", element).focus();
  });
  find("#close-cell", element).addEventListener("click", () => {
    store.look({ cell: "" });
    find("#open-cell", panel).focus();
  });
  lanes.addEventListener("input", () =>
    open(
      lanes.value,
      Math.min(Number(steps.value), (store.run?.steps(store.run.laneOrTop(lanes.value).side) ?? 1) - 1),
    ),
  );
  steps.addEventListener("input", () => open(lanes.value, steps.value));
  store.on(["cursor"], () => {
    const [cell, moment] = [opened(), store.run?.moments.at(store.view.cursor)];
    if (cell && moment?.lane) open(moment.lane.name, moment.step, moment.backward ? cell.count - 1 : -1);
  });

  store.on(["cell", "run", "row", "axis", "theme", "numbers"], () => {
    const cell = opened();
    element.hidden = !cell;
    panel.classList.toggle("opened", cell !== null);
    surface.regions = [];
    if (!cell) return;
    const { run, lane, step } = cell;
    const { width, height, elements, regions, hint } = new (lane.classic ? Wiring : Schematic)(
      cell,
      timeline.width - 16,
    );
    surface.show({
      width,
      height,
      elements,
      regions,
      description: `Inside the cell (${lane.cell_title}), at “${run.word(lane.side, store.row, step)}”.`,
    });
    revealLit(surface);
    fill(
      lanes,
      run.lanes.map((each) => html("option", { value: each.name, selected: each === lane }, each.title)),
    ).hidden = run.lanes.length === 1;
    const near = range(Math.max(0, step - MOST_LISTED), Math.min(run.steps(lane.side), step + MOST_LISTED));
    fill(
      steps,
      near.map((at) =>
        html("option", { value: at, selected: at === step }, fit(run.word(lane.side, store.row, at), 140)),
      ),
    );
    const [equation, words] = cell.caption();
    /** @param {string} name */
    const isHeld = (name) => run.isHeld(`${lane.name}.${name}`, store.row, step);
    const isSkipped = lane.masked && !run.isReal(lane.side, store.row, step) && !lane.states.some(isHeld);
    fill(
      find(".cell-bar p", element),
      html("b", { class: cell.isBackward ? "backward" : "forward" }, equation),
      ` ${words}`,
      !cell.equation && hint && ` ${hint}`,
      isHeld(cell.equation?.out.name ?? "") &&
        (cell.isBackward
          ? " Nothing goes back through the part that an edit holds."
          : " Where an edit holds it, the held value takes this one's place."),
      isSkipped &&
        " This step is masked padding: whatever the cell works out, the state before it is handed on.",
      cell.isBackward && cell.isCut && " A cut keeps the gradient from the state before.",
    );
  });
}

/** Scrolls a large picture, and never the page, to the value that is being made. @param {Surface} surface */
function revealLit({ element, picture }) {
  const [lit, frame] = [findAll(".now[data-operation]:has(.grid)", picture).at(-1), element.parentElement];
  if (!lit || !frame) return;
  const [inner, outer] = [lit, frame].map((each) => each.getBoundingClientRect());
  /** @param {"left" | "top"} start @param {"right" | "bottom"} end */
  const shortfall = (start, end) =>
    inner[start] < outer[start] || inner[end] > outer[end] ? inner[end] - outer[end] + MARGIN : 0;
  frame.scrollBy(shortfall("left", "right") / zoomOf(frame), shortfall("top", "bottom") / zoomOf(frame));
}

/** @param {HTMLElement} element */
function mountStepper(element) {
  const play = find("#operation-play", element);
  let timer = 0;
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
  };
  /** @param {number} by @returns {boolean} whether there is more to come */
  const move = (by) => {
    const cell = opened();
    if (cell) open(cell.lane.name, cell.step, clamp(cell.moment + by, -1, cell.count - 1));
    return cell !== null && cell.moment + by < cell.count - 1;
  };
  for (const [id, by] of Object.entries({ "#operation-back": -1, "#operation-on": 1 })) {
    find(id, element).addEventListener("click", () => {
      pause();
      move(by);
    });
  }
  play.addEventListener("click", () => {
    if (timer) return pause();
    if (!move(0)) move(-Infinity);
    move(1);
    play.textContent = "Pause";
    timer = setInterval(() => move(1) || pause(), PACE);
  });
}
