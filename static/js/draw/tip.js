// The label beside the number that is pointed at.

import { clamp, fill, html } from "lens/dom.js";
import { precise } from "lens/format.js";

/** @import { Run } from "lens/model/run.js" */

const tip = html("div", { id: "tip", role: "status", hidden: true });
document.body.append(tip);
addEventListener("scroll", hideTip, { capture: true, passive: true });

/** @param {Run} run @param {Address} address @param {Rect} beside in the window */
export function showTip(run, address, beside) {
  const was = run.before?.has(address.kind, address.name) ? run.before.value(address) : undefined;
  fill(
    tip,
    html("b", {}, `${run.label(address)} = ${precise(run.value(address))}`),
    was !== undefined && html("span", {}, `before the edits: ${precise(was)}`),
    html("span", {}, run.place(address)),
  );
  tip.hidden = false;
  const above = beside.y - tip.offsetHeight - 8;
  tip.style.left = `${clamp(beside.x + beside.width / 2 - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${above > 4 ? above : beside.y + beside.height + 8}px`;
}

export function hideTip() {
  tip.hidden = true;
}
