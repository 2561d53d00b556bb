// A whole series, with the window that slides along it, the forecasts, and the forecast that nothing changes.

import { clamp, html, range, svg } from "lens/dom.js";
import { count, quantity } from "lens/format.js";
import { channelColour, extent, heightIn, pathThrough } from "lens/media/pictures.js";

const [LEFT, TOP, BOTTOM] = [44, 14, 16];

/**
 * @param {object} content
 * @param {Line} content.line
 * @param {Medium} content.medium
 * @param {number} content.width
 * @param {number} content.height
 * @param {number} [content.end] the row after the window
 * @param {number} [content.centre] the row to keep in view, if not all fit
 * @param {Backtest | null} [content.backtest]
 * @param {number[]} [content.said] the forecast from this window
 * @param {boolean} [content.withBaseline]
 */
export function chart({
  line,
  medium,
  width,
  height,
  end,
  centre = end,
  backtest,
  said = [],
  withBaseline = true,
}) {
  const values = line.columns[medium.column ?? 0];
  const isSeries = medium.kind === "series";
  const total = values.length + (isSeries ? medium.horizon : 0);
  const shown = Math.min(total, Math.max(Math.round(width / 2.6), 2 * (medium.window + medium.horizon)));
  // The view moves in jumps, so that the window is seen to slide along the line.
  const jump = Math.ceil(shown / 4);
  const first = clamp(Math.round(((centre ?? total) - 0.6 * shown) / jump) * jump, 0, total - shown);
  const rows = range(first, first + shown);
  const bounds = { x: LEFT, y: TOP, width: width - LEFT - 6, height: height - TOP - BOTTOM };
  const pitch = bounds.width / shown;
  const left = (/** @type {number} */ row) => LEFT + (clamp(row, first, first + shown) - first) * pitch;

  const channels = isSeries ? [values] : line.columns.slice(0, 12);
  const forecast = (/** @type {number} */ row) => backtest?.next_values[row - backtest.first] ?? Number.NaN;
  const limits = extent([
    ...channels.flatMap((each) => each.slice(first, first + shown)),
    ...rows.map(forecast),
    ...said,
  ]);
  const y = heightIn(limits, bounds);
  /** @param {number[]} over @param {(row: number) => number} value @param {string} style @param {string} [colour] */
  const trace = (over, value, style, colour) =>
    svg("path", {
      d: pathThrough(
        over
          .filter((row) => row >= first && row < first + shown)
          .map((row) => [left(row + 0.5), y(value(row))]),
      ),
      class: `channel ${style}`,
      style: colour && `stroke: ${colour}`,
    });
  /** @param {number} start @param {number} stop @param {string} style */
  const band = (start, stop, style) =>
    svg("rect", {
      x: left(start),
      y: TOP,
      width: left(stop) - left(start),
      height: bounds.height,
      class: style,
    });
  const isSplit = line.unseen_from > 0;
  const lastTime = Math.min(first + shown, values.length) - 1;

  const parts = [
    isSplit && band(line.unseen_from, total, "unseen-part"),
    isSplit &&
      left(line.unseen_from) > LEFT + 70 &&
      svg("text", { x: left(line.unseen_from) - 4, y: 10, class: "tiny end" }, "← training"),
    isSplit &&
      left(line.unseen_from) < width - 30 &&
      svg("text", { x: left(line.unseen_from) + 3, y: 10, class: "tiny" }, "test →"),
    end !== undefined && band(end - medium.window, end, "window"),
    end !== undefined && isSeries && band(end, end + medium.horizon, "horizon"),
    !!backtest &&
      withBaseline &&
      trace(rows, (row) => (row >= backtest.first ? values[row - 1] : Number.NaN), "baseline"),
    ...channels.map((each, at) =>
      trace(rows, (row) => each[row], "actual", isSeries ? "" : channelColour(at)),
    ),
    !!backtest && trace(rows, forecast, "forecast"),
    ...(line.starts ?? [])
      .filter((row) => row > first && row < first + shown)
      .map((row) => svg("path", { d: `M${left(row)} ${TOP}v${bounds.height}`, class: "divider" })),
    ...line.filled
      .filter((row) => row >= first && row < first + shown)
      .map((row) => trace([row], () => values[row], "filled dot")),
    ...said.map((value, at) => trace([(end ?? 0) + at], () => value, "forecast dot")),
    ...limits.map((value) =>
      svg(
        "text",
        { x: LEFT - 4, y: y(value) + 3, class: "tiny end" },
        quantity(value, limits[0] > 0.9 * limits[1] ? 5 : 3),
      ),
    ),
    svg("text", { x: LEFT, y: height - 3, class: "tiny" }, line.times[first]),
    svg("text", { x: left(lastTime + 1), y: height - 3, class: "tiny end" }, line.times[lastTime]),
  ];
  const label = `${count(values.length, "row")}, from ${line.times[0]} to ${line.times.at(-1)}.`;
  const element = svg("svg", { width, height, class: "series", role: "img", "aria-label": label }, parts);
  return { element, rowAt: (/** @type {number} */ x) => Math.round(first + (x - LEFT) / pitch) };
}

/** @param {string} style @param {...(string | Node | false)} words */
export function keyFor(style, ...words) {
  return html("span", { class: "line-key" }, html("i", { class: style }), words);
}

/** @param {Measure | null | undefined} score @param {"value" | "baseline"} which */
export function errorOf(score, which) {
  return score ? html("b", {}, ` RMSE ${quantity(score[which], 3)}`) : false;
}
