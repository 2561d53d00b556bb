// The inspector: the sum that made the selected number, and the trail of numbers that led to it.

import { keepAsking } from "lens/asking.js";
import { openDrawer } from "lens/controls/frame.js";
import { fill, find, html } from "lens/dom.js";
import { addressText, select, selected } from "lens/model/address.js";
import { revealNumber } from "lens/reveal.js";
import { store } from "lens/store.js";
import { actionsFor } from "lens/views/inspector/actions.js";
import { explanation } from "lens/views/inspector/explanation.js";
import { numberLink } from "lens/views/links.js";

const [FEW_TERMS, MOST_TERMS] = [6, 384];

/** @param {HTMLElement} panel */
export function mountInspector(panel) {
  const [body, actions] = [find(".explanation", panel), find(".actions", panel)];
  /** @type {Address[]} ends at the selected number */
  let trail = [];
  let terms = FEW_TERMS;
  let takesFocus = false;
  let shownActions = new AbortController();

  /** @param {Address} address */
  const follow = (address) => {
    if (!trail.some((step) => addressText(step) === addressText(address))) trail.push(address);
    takesFocus = true;
    select(address);
    revealNumber(address);
  };

  store.on(["selected"], () => {
    terms = FEW_TERMS;
    if (!selected()) return;
    openDrawer("inspector");
    panel.parentElement?.scrollTo(0, 0);
  });
  store.on(["selected", "run"], () => {
    const [run, address] = [store.run, selected()];
    find("#or-the-loss", panel).hidden = !run?.isScored;
    const at = trail.findIndex((step) => addressText(step) === store.view.selected);
    trail = at >= 0 ? trail.slice(0, at + 1).filter((step) => run?.contains(step)) : address ? [address] : [];
    find(".empty", panel).hidden = address !== null;
    find("#deselect", panel).hidden = address === null;
    fill(
      find(".trail", panel),
      trail.slice(0, -1).map((step) => numberLink(step, run?.label(step), follow)),
    );
  });

  const askAgain = keepAsking({
    topics: ["run", "selected", "numbers"],
    question: () => selected() && { ...store.run?.request, ...selected(), top: terms },
    from: "explain",
    busy: body,
    show(answer, error) {
      const showMore = () => {
        terms *= 4;
        takesFocus = true;
        askAgain();
      };
      const focused = [...actions.querySelectorAll("*")].indexOf(document.activeElement ?? panel);
      fill(
        body,
        answer
          ? explanation(answer, follow, terms < MOST_TERMS ? showMore : null)
          : error && html("p", { class: "problem" }, error),
      );
      shownActions.abort();
      shownActions = new AbortController();
      fill(actions, answer && store.run && actionsFor(store.run, answer.entry, shownActions.signal));
      const next = takesFocus
        ? (body.querySelector(".products .number-link") ?? body.querySelector("h3"))
        : actions.querySelectorAll("*")[focused];
      if (next instanceof HTMLElement) next.focus({ preventScroll: true });
      takesFocus = false;
    },
  });

  addEventListener("inspect", () => {
    takesFocus = true;
    askAgain();
  });
  find("#deselect", panel).addEventListener("click", () => select(null));
  find("#start-at-loss", panel).addEventListener("click", () =>
    follow({ kind: "values", name: "loss", index: [] }),
  );
}
