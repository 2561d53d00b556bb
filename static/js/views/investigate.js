// Which questions there are, and the one slot in which a question is answered.

import { openDrawer } from "lens/controls/frame.js";
import { fill, find } from "lens/dom.js";
import { selected } from "lens/model/address.js";
import { centreOnDecoder, centreOnNumber } from "lens/place/across.js";
import { revealPanel } from "lens/reveal.js";
import { store } from "lens/store.js";
import { attention } from "lens/tools/attention.js";
import { beams } from "lens/tools/beams.js";
import { bptt } from "lens/tools/bptt.js";
import { chunks } from "lens/tools/chunks.js";
import { code } from "lens/tools/code.js";
import { descent } from "lens/tools/descent.js";
import { forcing } from "lens/tools/forcing.js";
import { influence } from "lens/tools/influence.js";
import { lookup } from "lens/tools/lookup.js";
import { diagnosis, parity, worstRows } from "lens/tools/own-model.js";
import { padding } from "lens/tools/padding.js";
import { returns } from "lens/tools/returns.js";
import { shares } from "lens/tools/shares.js";
import { Slot } from "lens/tools/slot.js";
import { states } from "lens/tools/states.js";
import { summary } from "lens/tools/summary.js";
import { surprise } from "lens/tools/surprise.js";
import { units } from "lens/tools/units.js";
import { vanishing } from "lens/tools/vanishing.js";
import { whatIf } from "lens/tools/what-if.js";
import { writing } from "lens/tools/writing.js";
import { mountQuestions } from "lens/views/questions.js";

/** @type {Record<string, Tool[]>} */
const GROUPS = {
  "Shapes and wiring": [lookup, padding, returns, chunks, forcing, summary, code],
  Gradients: [bptt, shares, vanishing, influence],
  "Reading and writing": [surprise, writing, beams, attention],
  "States and units": [states, units],
  "Your own model": [diagnosis, parity, worstRows],
  "What if": [whatIf, descent],
};
const TOOLS = Object.values(GROUPS).flat();

/** A captured layer gives no answer and has no loss of its own. In a notebook there is nowhere to send a file. */
function withheld() {
  const { run } = store;
  return [
    ...(run?.isCaptured ? [padding, chunks, influence, units, worstRows] : []),
    ...(run?.hasGradients === false ? [bptt, shares] : []),
    ...(document.documentElement.matches(".in-a-notebook") ? [worstRows] : []),
  ];
}

/** @param {string} id */
export function openTool(id) {
  if (store.view.tool !== id) store.look({ tool: id, options: {} });
  openDrawer("");
  find('[data-panel="investigate"]').focus({ preventScroll: true });
  revealPanel("investigate");
  const address = selected();
  centreOnDecoder();
  if (address) centreOnNumber(address);
}

/** @param {HTMLElement} panel @param {HTMLElement} list */
export function mountInvestigate(panel, list) {
  const close = () => store.look({ tool: "", options: {} });
  const showQuestions = mountQuestions(list, GROUPS, (id) =>
    store.view.tool === id ? close() : openTool(id),
  );
  find("#close-tool", panel).addEventListener("click", close);

  /** @type {Tool | undefined} */
  let open;
  let ending = new AbortController();
  store.on(["tool", "run"], () => {
    const offered = TOOLS.filter(
      (each) => !withheld().includes(each) && (!each.applies || (store.run && each.applies(store.run))),
    );
    const tool = offered.find(({ id }) => id === store.view.tool);
    showQuestions(offered, tool);
    if (tool === open) return;
    open = tool;
    ending.abort();
    ending = new AbortController();
    panel.hidden = !tool;
    const content = fill(find(".slot", panel));
    if (!tool) return;
    panel.dataset.tool = tool.id;
    find("h2", panel).textContent = tool.question;
    find("header p", panel).textContent = tool.notice;
    tool.open(new Slot(content, ending.signal, tool.applies));
  });
}
