// The batch panel's chart: the window slides along the line, and each of its places is a row of the batch.

import { adjust } from "lens/controls/sensible.js";
import { clamp, fill, find, pointIn, range } from "lens/dom.js";
import { quantity } from "lens/format.js";
import { chart, errorOf, keyFor } from "lens/media/chart.js";
import { lineOf, windowAt } from "lens/media/material.js";
import { timesFrom } from "lens/media/times.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";

const [ROWS, HEIGHT] = [4, 132];

/** @param {HTMLElement} panel */
export function mountWindows(panel) {
  const figure = find("#line", panel);
  const [plot, slider, baseline] = [find(".plot", figure), ...["#window", "#baseline"].map((id) => find(id))];
  let rowAt = (/** @type {number} */ x) => x;
  /** @type {number | undefined} the view stands still under a dragging pointer */
  let centre;

  keepDrawn(panel, ["row", "axis", "material", "baseline"], (run) => {
    const found = run.medium && lineOf(run);
    figure.hidden = !found;
    if (!found || !run.medium) return;
    const { line, backtest, ends } = found;
    const [end, said, withBaseline] = [
      ends[store.row],
      run.reply.predictions[store.row],
      store.view.baseline,
    ];
    const size = {
      width: plot.clientWidth,
      height: document.body.matches(".pared-down") ? 2 * HEIGHT : HEIGHT,
    };
    const drawn = chart({
      line,
      medium: run.medium,
      ...size,
      end,
      centre,
      backtest,
      said: backtest ? said : [],
      withBaseline,
    });
    fill(plot, drawn.element);
    rowAt = drawn.rowAt;
    Object.assign(slider, { min: Math.min(run.medium.window, line.times.length), max: line.times.length });
    Object.assign(
      slider,
      { ariaValueText: `up to ${line.times[end - 1]}` },
      slider.matches(":active, :focus") ? {} : { value: ends[0] },
    );
    Object.assign(baseline, { checked: withBaseline });
    find(".line-keys", figure).hidden = !backtest;
    fill(
      find("#forecast-key"),
      keyFor("actual", "measured"),
      keyFor(
        "forecast",
        backtest && said.length
          ? `forecast for ${timesFrom(line.times, end, 1)}: ${quantity(said[0], 6)} ·`
          : "forecast",
        errorOf(backtest?.score, "value"),
        run.medium.horizon > 1 && ` over ${run.medium.horizon} steps`,
      ),
    );
    fill(
      find("#baseline-key"),
      keyFor("baseline", "same as the last value", withBaseline && errorOf(backtest?.score, "baseline")),
    );
  });

  slider.addEventListener("input", () => slideTo(/** @type {HTMLInputElement} */ (slider).valueAsNumber));
  baseline.addEventListener("change", () => store.look({ baseline: !store.view.baseline }));
  /** @param {PointerEvent} event */
  const drag = (event) =>
    slideTo(rowAt(pointIn(plot, event)[0]) + Math.round((store.run?.medium?.window ?? 0) / 2));
  plot.addEventListener("pointerdown", (event) => {
    centre = (store.run && lineOf(store.run))?.ends[store.row];
    plot.setPointerCapture(event.pointerId);
    drag(event);
  });
  plot.addEventListener("pointermove", (event) => plot.hasPointerCapture(event.pointerId) && drag(event));
  plot.addEventListener("lostpointercapture", () => (centre = undefined));
}

/** The first window ends before `wanted`. A series' others follow step by step, and a recording's end to end. @param {number} wanted */
function slideTo(wanted) {
  const { run } = store;
  const [medium, line] = [run?.medium, run && lineOf(run)?.line];
  if (!medium || !line) return;
  const [count, isSeries] = [line.times.length, medium.kind === "series"];
  const first = clamp(wanted, Math.min(medium.window, count), count);
  const ends = range(0, ROWS).map((row) => first + row * (isSeries ? 1 : medium.window));
  const windows = ends.filter((end) => end <= count).map((end) => windowAt(line, medium, end));
  const targets = windows.map(({ later }) => later);
  adjust(
    {
      texts: windows.map(({ times }) => times),
      inputs: windows.map(({ values }) => values),
      targets: isSeries && targets.some(Boolean) ? targets : undefined,
    },
    { row: 0 },
  );
}
