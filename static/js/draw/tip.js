// The label beside the number that is pointed at.

import { clamp, fill, html, zoomOf } from "lens/dom.js";
import { precise } from "lens/format.js";

/** @import { Run } from "lens/model/run.js" */

const tip = html("div", { id: "tip", role: "status", hidden: true });
document.body.append(tip);
addEventListener("scroll", hideTip, { capture: true, passive: true });

/** @param {Run} run @param {Address} address @param {Rect} beside in the window */
export function showNumberTip(run, address, beside) {
  const was = run.unedited?.has(address.kind, address.name) ? run.unedited.value(address) : undefined;
  showTip(
    beside,
    `${run.label(address)} = ${precise(run.value(address)) || "…"}`,
    ...(was === undefined ? [] : [`before the edits: ${precise(was)}`]),
    run.place(address),
  );
}

/** @param {Rect} beside in the window @param {string} title @param {...string} notes */
export function showTip(beside, title, ...notes) {
  fill(
    tip,
    html("b", {}, title),
    notes.map((note) => html("span", {}, note)),
  );
  tip.hidden = false;
  const [{ width, height }, zoom] = [tip.getBoundingClientRect(), zoomOf(tip)];
  const above = beside.y - height - 8;
  tip.style.left = `${clamp(beside.x + beside.width / 2 - width / 2, 4, innerWidth - width - 4) / zoom}px`;
  tip.style.top = `${(above > 4 ? above : beside.y + beside.height + 8) / zoom}px`;
}

export function hideTip() {
  tip.hidden = true;
}
