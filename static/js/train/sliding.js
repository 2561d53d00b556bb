// A series in the preview: a window slides along the line, and each of its places is one example.

import { fill, html, pointIn, prefersStillness, range } from "lens/dom.js";
import { count, quantity } from "lens/format.js";
import { chart, keyFor } from "lens/media/chart.js";
import { windowAt } from "lens/media/material.js";

const [ROWS, HEIGHT, LISTED] = [4, 170, 12];
const [OPENING_STEPS, PACE] = [16, 140];

/** @param {Line} line @param {Medium} medium @param {number} width */
export function slidingWindow(line, medium, width) {
  const [first, last] = [medium.window, line.times.length - medium.horizon];
  const [plot, table] = [html("div", { class: "plot" }), html("table", { class: "examples windows" })];
  const slider = html("input", {
    id: "window",
    type: "range",
    min: first,
    max: last,
    value: first,
    "aria-label": "Place of the window",
  });
  let rowAt = (/** @type {number} */ x) => x;

  /** @param {number[]} values */
  const listed = (values) =>
    (values.length > LISTED ? "…, " : "") +
    values
      .slice(-LISTED)
      .map((each) => quantity(each))
      .join(", ");
  const draw = () => {
    const end = slider.valueAsNumber;
    const drawn = chart({ line, medium, width, height: HEIGHT, end });
    rowAt = drawn.rowAt;
    fill(plot, drawn.element);
    const rows = range(end, Math.min(end + ROWS, last + 1)).map((row) => {
      const { times, values, later } = windowAt(line, medium, row);
      const cells = [
        times.at(-1),
        listed(values.map(([value]) => value)),
        later ? listed(later) : "a gap, so left out",
      ];
      return html(
        "tr",
        { class: row === end && "chosen" },
        cells.map((cell) => html("td", {}, cell)),
      );
    });
    const headings = [
      "Up to",
      `Reads ${count(medium.window, "step")} × ${count(line.columns.length, "feature")}`,
      "Should say",
    ];
    fill(
      table,
      html(
        "tr",
        {},
        headings.map((heading) => html("th", {}, heading)),
      ),
      rows,
    );
  };

  // It takes a few steps by itself, to show that it can.
  let stepsLeft = prefersStillness() ? 0 : OPENING_STEPS;
  const timer = setInterval(() => {
    if (stepsLeft-- <= 0 || !slider.isConnected) return clearInterval(timer);
    slider.stepUp();
    draw();
  }, PACE);
  slider.addEventListener("input", () => {
    stepsLeft = 0;
    draw();
  });
  plot.addEventListener("click", (event) => {
    slider.valueAsNumber = rowAt(pointIn(plot, event)[0]) + Math.round(medium.window / 2);
    slider.dispatchEvent(new Event("input"));
  });
  draw();
  const keys = html(
    "p",
    { class: "line-keys" },
    keyFor("window", "the window"),
    keyFor("horizon", "what follows it"),
    line.filled.length > 0 && keyFor("filled", "a filled gap"),
  );
  return html(
    "figure",
    { class: "whole-line" },
    plot,
    html("label", { class: "sliding" }, "Slide the window", slider),
    keys,
    table,
  );
}
