// The list of questions under Investigate. It stays shut until it is wanted, and typing narrows it.

import { find, findAll, html } from "lens/dom.js";
import { count } from "lens/format.js";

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
    const typed = search.value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const found = offered.filter(({ id }) => typed.every((word) => words.get(id)?.includes(word)));
    for (const button of findAll("button", list))
      button.hidden = !found.some(({ id }) => id === button.dataset.tool);
    for (const group of findAll("div", list)) group.hidden = !group.querySelector("button:not([hidden])");
    search.placeholder = `Search ${count(offered.length, "question")}`;
    if (list.hidden)
      hint.textContent =
        "Ask where the state goes, which words matter, or what one step of descent would do.";
    else hint.textContent = found.length ? "" : "No question about this run has those words. Try fewer.";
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
