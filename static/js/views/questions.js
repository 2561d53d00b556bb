// The list of questions under Investigate. It stays shut until it is wanted, and typing narrows it.

import { find, findAll, html } from "lens/dom.js";
import { count } from "lens/format.js";

const SUGGESTED = ["influence", "states", "what-if"];

/**
 * @param {HTMLElement} element
 * @param {Record<string, Tool[]>} groups
 * @param {(id: string) => void} choose
 * @returns {(offered: Tool[], open: Tool | undefined) => void}
 */
export function mountQuestions(element, groups, choose) {
  const [list, hint] = [find("div", element), find(".hint", element)];
  const search = /** @type {HTMLInputElement} */ (find("input", element));
  /** @type {Map<string, string>} by id, the words that find a question */
  const words = new Map();
  /** @type {Tool[]} */
  let offered = [];

  for (const [title, tools] of Object.entries(groups)) {
    const buttons = tools.map(({ id, question, notice }) => {
      words.set(id, `${id} ${question} ${notice} ${title}`.toLowerCase());
      return html("button", { "data-tool": id, onclick: () => choose(id) }, question);
    });
    list.append(html("div", {}, html("h3", {}, title), buttons));
  }

  const show = () => {
    // By the starts of its words, so that “mattered” finds “matter”.
    const typed = (search.value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.slice(0, 5));
    const wanted = typed.filter((word, at) => word.length > 3 || at === typed.length - 1);
    const hits = offered.map(({ id }) => wanted.filter((word) => words.get(id)?.includes(word)).length);
    const found = offered.filter((_, at) => hits[at] >= Math.min(wanted.length, Math.max(1, ...hits)));
    for (const button of findAll("button", list))
      button.hidden = !found.some(({ id }) => id === button.dataset.tool);
    for (const group of findAll("div", list)) group.hidden = !group.querySelector("button:not([hidden])");
    search.placeholder = `Search ${count(offered.length, "question")}`;
    const examples = offered.filter(({ id }) => SUGGESTED.includes(id)).map(({ question }) => question);
    if (list.hidden) hint.textContent = examples.join(" ");
    else hint.textContent = found.length ? "" : "No question about this run has those words. Try others.";
  };
  const open = () => {
    list.hidden = false;
    show();
  };
  for (const type of ["focus", "input"]) search.addEventListener(type, open);
  hint.addEventListener("click", () => search.focus());
  search.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && search.value) findAll("button:not([hidden])", list)[0]?.click();
  });

  return (tools, chosen) => {
    offered = tools;
    for (const button of findAll("button", list))
      button.ariaPressed = String(button.dataset.tool === chosen?.id);
    // In a drawer or a lesson, the list has been asked for already.
    if (chosen || element.closest(".narrow, #in-lesson")) open();
    else show();
  };
}
