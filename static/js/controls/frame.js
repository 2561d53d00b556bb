// What surrounds the panels: messages, and the drawers of a small screen.

import { fill, find, findAll, html } from "lens/dom.js";
import { store } from "lens/store.js";
import { inPageWords } from "lens/wording.js";

const ABOVE_THE_PICTURES = ["overflow", "gap", "first_rows", "values_only", "capture"];

let toastTimer = 0;

/** A message that goes away by itself. @param {string} message */
export function toast(message) {
  const element = Object.assign(find("#toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 2000 + 60 * message.length);
}

/** @param {string} text @param {string} done what to say afterwards @param {string} otherwise */
export async function copy(text, done, otherwise) {
  // The clipboard is offered only to localhost and HTTPS.
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  toast(isCopied ? done : otherwise);
}

/** @param {string} name "controls", "inspector", or "" for neither */
export function openDrawer(name) {
  const inspector = find('[data-panel="inspector"]');
  if (name === "inspector" && inspector.closest("main")) return inspector.scrollIntoView({ block: "start" });
  if (name === "inspector" && find(".rail.side").matches(".withheld")) return;
  document.body.dataset.drawer = name;
  for (const button of findAll("button[data-drawer]"))
    button.ariaExpanded = String(button.dataset.drawer === name);
}

export function mountFrame() {
  store.on(["error", "run"], () => {
    const { error, run } = store;
    const note = run ? " The picture shows the last run that worked." : " Choose an example to start afresh.";
    Object.assign(fill(find("#error"), error && html("b", {}, error), error && note), { hidden: !error });
    fill(
      find("#warnings"),
      !error &&
        run?.reply.warnings.map(({ code, message }) =>
          html("li", { "data-code": code }, inPageWords(message)),
        ),
    );
    const grave = run?.reply.warnings.filter(({ code }) => ABOVE_THE_PICTURES.includes(code)) ?? [];
    Object.assign(find("#overflow"), {
      textContent: grave.map(({ message }) => inPageWords(message)).join(" "),
      hidden: grave.length === 0,
    });
    document.body.classList.toggle("captured", Boolean(run?.isCaptured));
    document.body.classList.toggle("values-only", run?.hasGradients === false);
  });

  for (const button of findAll("button[data-drawer]")) {
    button.addEventListener("click", () =>
      openDrawer(button.ariaExpanded === "true" ? "" : (button.dataset.drawer ?? "")),
    );
  }
  // Not a link, since the address's fragment holds the run.
  find("#skip").addEventListener("click", () => {
    openDrawer("");
    find("main").focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => event.key === "Escape" && openDrawer(""));
  addEventListener("themechange", () => store.announce("theme"));
}
