// On a small screen the rails become drawers. What must be in view without opening one moves out of them.

import { find, findAll, isNarrow } from "lens/dom.js";

export function mountNarrow() {
  // A lesson's text fills one drawer, so what it talks about cannot be in the other.
  const inFront = document.getElementById("lesson") ? ".rail.side > *" : '[data-part="sentences"], #choice';
  for (const element of findAll(inFront)) moveWhenNarrow(element, find("#in-front"));
  moveWhenNarrow(find("#arithmetic"), find('[data-panel="network"]'));
}

/** @param {HTMLElement} element @param {HTMLElement} holder */
function moveWhenNarrow(element, holder) {
  const home = new Comment();
  element.before(home);
  const place = () => {
    if (isNarrow() === (element.parentElement === holder)) return;
    if (isNarrow()) holder.append(element);
    else home.after(element);
  };
  addEventListener("resize", place);
  place();
}
