// On every page, “Explore” leads back to what this tab was exploring.

import { find } from "lens/dom.js";
import { recall } from "lens/memory.js";

const link = /** @type {HTMLAnchorElement} */ (find('.top nav [href="./"]'));
const aim = () => (link.hash = recall("explored", "sessionStorage") ?? "");

if (link.pathname === location.pathname) link.addEventListener("click", (event) => event.preventDefault());
else {
  aim();
  addEventListener("pageshow", aim); // Back may bring this page out of the browser's cache
}

// From inside another site's page, the new tab opens on what is on screen.
const whole = /** @type {HTMLAnchorElement} */ (find("#whole-window"));
for (const type of ["pointerdown", "focus"]) whole.addEventListener(type, () => (whole.href = location.href));
