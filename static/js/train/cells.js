// Which cell is trained, or which cells race: any that ship, and one that is typed.

import { ApiError } from "lens/api.js";
import { fill, find, findAll, html } from "lens/dom.js";
import { drafts, keepDraft } from "lens/editor/drafts.js";
import { cellCalled, shippedCells, TYPED } from "lens/model/cells.js";
import { state } from "lens/train/state.js";

const RACE = "race";
const FIRST_TEXT = "h = tanh(x @ W + h_prev @ U + b)";
const USUAL_RACERS = ["rnn", "gru", "lstm"];
const NAMES = [...new Set([...USUAL_RACERS, ...shippedCells.map(({ name }) => name), TYPED])];

/** @returns {string} the name of a cell that ships, or TYPED, or RACE */
export function chosenCell() {
  return state.settings.get("model.cell") ?? state.dataset?.recipe.cell ?? "";
}

export function isRace() {
  return chosenCell() === RACE;
}

export function canAttend() {
  return ["classify", "forecast", "translate"].includes(state.dataset?.task ?? "");
}

/** In place of cells. It is the usual race on a task that is made for attention. */
export function racesAttention() {
  const isUsual = state.dataset?.recipe.attention !== "none" && !state.settings.has("race");
  const chosen = state.settings.get("rivals") ?? (isUsual ? "attention" : "cells");
  return isRace() && canAttend() && chosen === "attention";
}

/** Unless they are chosen: the classic three, and the task's own cell. @returns {string[]} */
function racers() {
  const chosen = state.settings.get("race")?.split(",") ?? [...USUAL_RACERS, state.dataset?.recipe.cell];
  return NAMES.filter((name) => chosen.includes(name));
}

/** @returns {string} */
function typedText() {
  return state.settings.get("model.equations") ?? FIRST_TEXT;
}

/** @param {string} name */
export function titleOf(name) {
  return cellCalled(name)?.title ?? "Your cell";
}

/** Whether a link's setting is one of those kept here, with a value that they can have. @param {string} path @param {string} text */
export function isCellSetting(path, text) {
  if (path === "model.cell") return text === RACE || NAMES.includes(text);
  if (path === "race") return text.split(",").every((name) => name === "" || NAMES.includes(name));
  return path === "model.equations";
}

/** @returns {{model: Json, race?: Json[]}} their part of a request to train */
export function cellsToTrain() {
  const typed = { equations: typedText() };
  if (!isRace()) return { model: chosenCell() === TYPED ? typed : { cell: chosenCell() } };
  if (racesAttention())
    return { model: {}, race: ["none", "dot", "additive"].map((attention) => ({ attention })) };
  if (racers().length < 2) throw new ApiError("A race needs two cells at least. Choose another.", 422);
  return { model: {}, race: racers().map((name) => (name === TYPED ? typed : name)) };
}

export function showCells() {
  const [chosen, cell] = [chosenCell(), cellCalled(chosenCell())];
  for (const button of /** @type {HTMLInputElement[]} */ (findAll("#cell-switch input")))
    button.checked = button.value === chosen;
  const list = /** @type {HTMLSelectElement} */ (find("#cell-switch select"));
  list.value = cell?.classic || isRace() ? "" : chosen;
  find("#cell-switch .more").classList.toggle("chosen", list.value !== "");
  fill(
    find("#cell-note"),
    racesAttention()
      ? `One ${titleOf(state.dataset?.recipe.cell)} runs without attention and two with it, on the same batches.`
      : isRace() && "The chosen cells take the same steps on the same batches.",
    list.value && [html("b", {}, titleOf(chosen)), cell && `: ${cell.idea}`],
  );

  find("#racers").hidden = !isRace() || racesAttention();
  for (const button of findAll("#racers button"))
    button.ariaPressed = String(racers().includes(button.dataset.cell ?? ""));

  find("#typed-cell").hidden = racesAttention() || !(isRace() ? racers() : [chosen]).includes(TYPED);
  const box = /** @type {HTMLTextAreaElement} */ (find("#typed-equations"));
  if (box.value !== typedText()) box.value = typedText();
  const request = { texts: ["hello my name is"], model: { equations: typedText() } };
  const fields = { v: "1", request: JSON.stringify(request), view: JSON.stringify({ editing: true }) };
  find("#typed-cell a").setAttribute("href", `./#${new URLSearchParams(fields)}`);
}

/** @param {() => void} changed */
export function mountCells(changed) {
  /** @param {string} path @param {string} value */
  const set = (path, value) => {
    state.settings.set(path, value);
    // The link has to hold the text, since only this browser knows its drafts.
    if (value.split(",").includes(TYPED) && !state.settings.has("model.equations"))
      state.settings.set("model.equations", drafts()[0]?.text ?? FIRST_TEXT);
    changed();
  };
  /** @param {Event} event */
  const valueIn = (event) => /** @type {HTMLInputElement} */ (event.target).value;
  /** @param {string} name */
  const toggle = (name) => {
    const others = racers().filter((each) => each !== name);
    set("race", (racers().includes(name) ? others : [...others, name]).join(","));
  };

  find("#cell-switch").addEventListener("input", (event) => {
    const before = chosenCell();
    // Whoever goes from one of the other cells to Race wants to see that cell in it.
    if (valueIn(event) === RACE && !state.settings.has("race") && !racers().includes(before))
      state.settings.set("race", [...racers(), before].join(","));
    set("model.cell", valueIn(event));
  });
  find("#typed-equations").addEventListener("input", (event) => {
    keepDraft(valueIn(event), typedText());
    set("model.equations", valueIn(event));
  });
  fill(
    find("#racers"),
    NAMES.map((name) =>
      html("button", { type: "button", "data-cell": name, onclick: () => toggle(name) }, titleOf(name)),
    ),
  );
}
