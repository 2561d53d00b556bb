// The run as one HTML file. The server makes the file, and the page adds what only it knows:
// the answers that are on screen, and the series or the sound that the vectors came from.

import { answerFrom, download, send } from "lens/api.js";
import { materialOf } from "lens/media/material.js";
import { store } from "lens/store.js";

const GAP = '<script type="application/json" id="on-screen">{}</script>';
const INPUT_FIELDS = ["texts", "ids", "inputs", "targets", "target_texts"];
const KEPT_PER_ROUTE = 3;

/** @type {Map<string, (Answer & {tool: string})[]>} by route, the newest first */
const answers = new Map();

export function recordAnswers() {
  answerFrom(async (route, body) => {
    const { tool } = store.view;
    const isTheRun = route === "trace" && (store.isLoading || body.drawing?.only);
    const reply = await send("POST", route, body);
    if (!isTheRun)
      answers.set(
        route,
        [{ route, body, reply, tool }, ...(answers.get(route) ?? [])].slice(0, KEPT_PER_ROUTE),
      );
    return reply;
  });
}

export async function runAsPage() {
  const { request, view, run } = store;
  const file = await download("page", { request, view: { row: view.row } });
  const onScreen = {
    request,
    view: { ...view, hidden: "", aside: {} },
    answers: [...answers.values()].flat().filter(isOnScreen),
    material: run && materialOf(run),
  };
  const json = JSON.stringify(onScreen).replaceAll("<", "\\u003c");
  const [before, after] = (await file.text()).split(GAP);
  return new Blob([before, GAP.replace("{}", () => json), after], { type: "text/html" });
}

/** What was typed or asked earlier must not travel in the file. @param {Answer & {tool: string}} answer */
function isOnScreen({ route, body, tool }) {
  const shadesTheWords = route === "influence";
  return (
    (tool === store.view.tool || shadesTheWords) &&
    INPUT_FIELDS.every((name) => JSON.stringify(body[name]) === JSON.stringify(store.request[name]))
  );
}
