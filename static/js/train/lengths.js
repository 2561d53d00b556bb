// How often each network is right, against the length of the input.

import { find } from "lens/dom.js";
import { plot } from "lens/draw/plotly.js";
import { percent } from "lens/format.js";

/** @import { Runner } from "lens/train/runner.js" */

/** It is of the saved weights, so it comes at the end. @param {Runner[]} all */
export function drawLengths(all) {
  const runners = all.filter(({ result }) => result?.by_length?.length);
  find("#by-length").hidden = runners.length === 0;
  if (runners.length === 0) return;
  const style = getComputedStyle(document.body);
  const data = runners.map(({ title, colour, result }) => ({
    x: result?.by_length.map(({ shortest, longest }) => (shortest + longest) / 2) ?? [],
    y: result?.by_length.map(({ right }) => right) ?? [],
    mode: "lines+markers",
    line: { color: style.getPropertyValue(colour), width: 2.2 },
    name: title,
  }));
  const figure = find("#length-chart");
  const ends = data.map(
    ({ name, y }) => `${name}: ${percent(y[0])} of the shortest, ${percent(y[y.length - 1])} of the longest`,
  );
  figure.ariaLabel = `${ends.join(". ")}.`;
  const axis = { gridcolor: style.getPropertyValue("--line"), zeroline: false, ticklabelstandoff: 4 };
  plot(figure, data, {
    width: figure.clientWidth,
    height: 180,
    margin: { l: 46, r: 8, t: 14, b: 38 },
    xaxis: { ...axis, title: { text: "steps in the input", standoff: 4 } },
    yaxis: { ...axis, range: [-0.03, 1.05], tickformat: ".0%" },
  });
}
