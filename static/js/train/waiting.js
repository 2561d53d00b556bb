// Before the first press: the network that the settings describe, and the axes that training will fill.

import { fill, find, html, range, svg } from "lens/dom.js";
import { picture } from "lens/draw/plain.js";
import { count } from "lens/format.js";
import { chosenCell, isRace, titleOf } from "lens/train/cells.js";
import { unfolded } from "lens/train/network.js";
import { valueAt } from "lens/train/recipe.js";
import { state } from "lens/train/state.js";

const [MOST_STEPS, HEIGHT] = [11, 110];

export function mountWaiting() {
  const draw = () => {
    const [element, { dataset }] = [find("#invitation"), state];
    element.hidden = Boolean(state.run) || !dataset?.preview.length;
    if (element.hidden || !dataset) return;
    const [units, layers] = ["model.units", "model.layers"].map((path) => Math.max(1, valueAt(path) || 1));
    const tokens = tokensOf(dataset);
    const answers = ["tag", "generate", "stream"].includes(dataset.task) ? tokens.map(() => "") : [""];
    const more = [
      layers > 1 && `one of ${layers} layers`,
      valueAt("model.bidirectional") && "one of two directions",
      dataset.task === "translate" && "the encoder",
    ].filter(Boolean);
    fill(
      find("h2", element),
      `${isRace() ? "Each racer" : titleOf(chosenCell())}, with ${count(units, "unit")} `,
      html("small", {}, `not yet trained${more.length ? `. The picture shows ${more.join(", ")}.` : ""}`),
    );
    const network = find(".network", element);
    fill(network, unfolded({ tokens, units, answers, width: network.clientWidth }));
    for (const chart of element.querySelectorAll(".axes")) fill(chart, emptyAxes(chart.clientWidth));
  };
  for (const topic of /** @type {const} */ (["dataset", "settings", "run"])) state.on(topic, draw);
  addEventListener("resize", draw);
}

/** The first example, without its middle if it is long. @param {DatasetDetails} dataset */
function tokensOf({ preview, medium, tokenizer, task, vectors }) {
  const text = String(valueAt("probe") || preview[0][0]).trim() || "…";
  const isByLetter = tokenizer === "characters" && task !== "tag";
  const words = isByLetter ? [...text] : text.split(/\s+/);
  const all = medium ? range(0, vectors[0].length).map((step) => `step ${step}`) : words;
  const end = Math.floor(MOST_STEPS / 2);
  return all.length <= MOST_STEPS ? all : [...all.slice(0, end), "…", ...all.slice(-end)];
}

/** @param {number} width */
function emptyAxes(width) {
  const [left, bottom] = [8, HEIGHT - 18];
  const rules = range(0, 4).map((at) => `M${left} ${6 + (at * (bottom - 6)) / 4}H${width - 4}`);
  return picture(
    width,
    HEIGHT,
    "Empty until training starts.",
    svg("path", { d: rules.join(""), class: "rule" }),
    svg("path", { d: `M${left} 2V${bottom}H${width - 4}`, class: "frame" }),
    svg("text", { x: width / 2, y: HEIGHT - 4, class: "tiny middle" }, "steps"),
  );
}
