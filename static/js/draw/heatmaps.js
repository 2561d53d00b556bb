// Heatmaps of units against time, stacked on the time axis. They share one Plotly figure, laid out in pixels.

import { clamp, html, range, svg } from "lens/dom.js";
import { flatRange, inkOn, painter, scaleOf, stops, svgLegend } from "lens/draw/colour.js";
import { Grid, vectorGrid } from "lens/draw/grid.js";
import { overSteps } from "lens/draw/plain.js";
import { plot } from "lens/draw/plotly.js";
import { Surface } from "lens/draw/surface.js";
import { fit, precise } from "lens/format.js";
import { orderOf } from "lens/model/likeness.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Scale } from "lens/draw/colour.js" */
/** @typedef {{kind: Kind, name: string, lane: Lane, row: number, title: string, note: string, scale?: Scale, hasWords?: boolean}} Strip */
/** @typedef {Strip & {top: number, height: number, units: number, order?: number[], scale: Scale, flat: {low: number, high: number} | null}} Placed */

const [GAP, WORDS, LABELS] = [12, 14, 60];
const NARROWEST_WORD = 20;
const MOST_LABELS = 700;

export class Heatmaps {
  #figure = html("div", { class: "figure", "aria-hidden": "true" });
  /** @type {Placed[]} */
  #strips = [];

  /** @param {HTMLElement} element */
  constructor(element) {
    element.append(this.#figure);
    this.surface = new Surface(element);
    store.on(["cursor"], () => store.run && this.#dimUnreached(store.run));
  }

  /** @param {Run} run @param {Strip[]} strips */
  draw(run, strips) {
    this.surface.element.hidden = strips.length === 0;
    let height = 2;
    this.#strips = strips.map((strip) => {
      const units = run.tensor(strip.kind, strip.name).width;
      const usual = heightOf(units, strip.lane, strips.length);
      const tall = store.view.tall ? clamp(units * 14, usual, 768) : usual;
      if (strip.hasWords) height += WORDS;
      const scale = strip.scale ?? scaleOf(run, strip.kind, strip.name, strip.row);
      const row = strip.scale ? undefined : strip.row;
      // Printed numbers tell what the colours do not.
      const isPrinted = tall / units >= 12 && timeline.columnWidth >= 25;
      const flat =
        strip.kind === "values" && !isPrinted ? flatRange(run, strip.kind, strip.name, scale, row) : null;
      const isSpread = flat && flat.low < flat.high && store.view.ownRange;
      const placed = {
        ...strip,
        top: height,
        height: tall,
        units,
        order: orderOf(run, strip.kind, strip.name),
        scale: isSpread ? { signed: false, from: flat.low, limit: flat.high } : scale,
        flat,
      };
      height += Math.max(tall, LABELS) + GAP;
      return placed;
    });

    const { gutter, span, scroll, columnWidth, width } = timeline;
    const cells = this.#strips.reduce((sum, strip) => sum + strip.units, 0) * (span / columnWidth);
    const grids = this.#strips.map((strip) => regions(run, strip));
    const numbers = this.#strips.flatMap((strip, at) =>
      grids[at].map((grid) => overlay(run, strip, grid, cells <= MOST_LABELS)),
    );
    const hidden = { visible: false, fixedrange: true };
    plot(
      this.#figure,
      this.#strips.map((strip) => heatmap(run, strip)),
      {
        width,
        height: Math.max(height, LABELS),
        margin: { l: gutter, r: width - gutter - span, t: 0, b: 0, autoexpand: false },
        xaxis: { ...hidden, range: [scroll / columnWidth - 0.5, (scroll + span) / columnWidth - 0.5] },
        yaxis: { ...hidden, range: [height, 0] },
      },
    );

    this.surface.show({
      width,
      height,
      description: `Heatmaps, units down and steps across, of ${strips.map((strip) => `${strip.title} (${strip.note})`).join(", ")}.`,
      elements: [...this.#strips.flatMap(labels), ...this.#strips.map(flatNote)],
      scrolling: {
        gutter,
        elements: [
          ...this.#strips.flatMap((strip) => flags(run, strip)),
          ...this.#strips.filter((strip) => strip.hasWords).map((strip) => ownWords(run, strip)),
          ...numbers,
          ...this.#strips.flatMap((strip) => blockRules(run, strip)),
          svg("g", { class: "veil" }),
        ],
        regions: grids.flat(),
      },
    });
    this.#dimUnreached(run);
  }

  /** Whether some strip would show more on a scale of its own. */
  get hasFlat() {
    return this.#strips.some(({ flat }) => flat && flat.low < flat.high);
  }

  /** @param {Run} run */
  #dimUnreached(run) {
    const { moments } = run;
    const veils = this.#strips.flatMap((strip) =>
      timeline.stretches(run, strip.lane.side, strip, (step) => {
        const moment = moments.of(strip.lane, step);
        return (
          moments.progress(strip.kind === "values" ? moment : moments.mirror(moment), store.view.cursor) ===
          "ahead"
        );
      }),
    );
    this.surface.picture
      .querySelector(".veil")
      ?.replaceChildren(...veils.map((rect) => svg("rect", { ...rect })));
  }
}

/** @param {Placed} strip */
function flatNote({ flat, scale, top, height }) {
  if (!flat || scale.from !== undefined) return null;
  const [low, high] = [precise(flat.low, 3), precise(flat.high, 3)];
  const offer = timeline.span > 480 ? ". Tick “own range” to spread them out." : "";
  const text = flat.low === flat.high ? `Every value is ${low}.` : `All between ${low} and ${high}${offer}`;
  const place = { x: timeline.gutter + timeline.span / 2, y: top + height / 2 + 4 };
  return svg("text", { ...place, class: "middle flat-note" }, text);
}

/** @param {number} entries @param {Lane} lane @param {number} count of strips */
function heightOf(entries, lane, count) {
  if (entries === 1 && lane.units > 1) return 28;
  if (entries > lane.units) return clamp(entries * 13, LABELS, 216);
  return clamp(entries * (entries > 4 ? 14 : 18), LABELS, count > 2 ? 108 : 144);
}

/** @param {Run} run @param {Placed} strip */
function heatmap(run, strip) {
  const { kind, name, lane, row, scale, units, order } = strip;
  const [start, stop] = timeline.visibleSteps(run, lane.side);
  const first = run.isState(name) ? timeline.startStep(run, lane) : Number.NaN;
  const steps = range(first === start - 1 ? first : start, first === stop ? stop + 1 : stop);
  const tensor = run.shown(kind, name);
  const values = (order ?? range(0, units)).map((unit) =>
    steps.map((step) =>
      step === first ? run.shown(kind, `${name}0`).at([row, unit]) : tensor.at([row, step, unit]),
    ),
  );
  const cellHeight = strip.height / units;
  const hasGaps = cellHeight >= 12 && timeline.columnWidth >= 36;
  return {
    type: "heatmap",
    name: `${kind}.${name}`,
    z: values,
    x0: timeline.column(lane.side, (steps[0] ?? 0) + 0.5) - 0.5,
    dx: timeline.stride(lane.side),
    y0: strip.top + cellHeight / 2,
    dy: cellHeight,
    zmin: scale.signed ? -scale.limit : (scale.from ?? 0),
    zmax: scale.limit,
    colorscale: stops(scale.signed).map((colour, at, all) => [at / (all.length - 1), colour]),
    showscale: false,
    xgap: hasGaps ? 2 : 0,
    ygap: hasGaps ? 1 : 0,
  };
}

/** @param {Run} run @param {Placed} strip @returns {Grid[]} */
function regions(run, { kind, name, lane, row, top, height, units, order }) {
  /** @param {number} start @param {number} stop */
  const bounds = (start, stop) => overSteps(lane.side, [start, stop], top, height);
  const span = timeline.visibleSteps(run, lane.side);
  const first = timeline.startStep(run, lane);
  return [
    new Grid(kind, name, [row, 0, 0], bounds(...span), {
      down: { axis: 2, span: [0, units], order },
      across: { axis: 1, span },
    }),
    ...(run.isState(name) ? [vectorGrid(run, kind, `${name}0`, [row], bounds(first, first + 1), order)] : []),
  ];
}

/**
 * A frame, and the numbers where they fit. Plotly's own would lie under the hatching.
 * @param {Run} run @param {Placed} strip @param {Grid} grid @param {boolean} hasRoom
 */
function overlay(run, { lane, row, scale }, grid, hasRoom) {
  const group = svg(
    "g",
    { "data-kind": grid.kind, "data-name": grid.name },
    svg("rect", { ...grid.bounds, class: "frame faint" }),
  );
  if (!hasRoom || !grid.fitsText) return group;
  const [tensor, paint] = [run.shown(grid.kind, grid.name), painter(scale)];
  for (const { index, x, y } of grid.cells()) {
    const value = tensor.at(index) ?? Number.NaN;
    const isPadding = index.length === 3 && !run.isReal(lane.side, row, index[1]);
    if (Number.isFinite(value))
      group.append(
        grid.number(
          index,
          x,
          y,
          value,
          isPadding || hasOverflowed(run, grid, index) ? "currentcolor" : inkOn(paint(value)),
        ),
      );
  }
  return group;
}

/** @param {Run} run @param {{kind: Kind, name: string}} of @param {number[]} index of any entry of that step */
function hasOverflowed(run, { kind, name }, [row, step]) {
  const tensor = run.tensor(kind, name);
  return (
    tensor.shape.length === 3 &&
    range(0, Math.min(tensor.width, 16)).some((unit) => !Number.isFinite(tensor.at([row, step, unit]) ?? 0))
  );
}

/** Hatching over padded steps, and a warning over those that overflowed. @param {Run} run @param {Placed} strip */
function flags(run, strip) {
  const { lane, row } = strip;
  const padded = timeline.stretches(run, strip.lane.side, strip, (step) => !run.isReal(lane.side, row, step));
  const broken = timeline.stretches(run, strip.lane.side, strip, (step) =>
    hasOverflowed(run, strip, [row, step]),
  );
  return [
    ...padded.map((rect) => svg("rect", { ...rect, class: "padded-steps" })),
    ...broken.flatMap((rect) => [
      svg("rect", { ...rect, class: "overflowed" }),
      svg("text", { x: rect.x + 4, y: rect.y + 12, class: "small strong loss" }, fit("overflow", rect.width)),
    ]),
  ];
}

/** The time axis has the words of one row only, so a strip of the whole batch brings its own. @param {Run} run @param {Placed} strip */
function ownWords(run, { lane: { side }, row, top }) {
  const { columnWidth } = timeline;
  const steps = columnWidth < NARROWEST_WORD ? [] : range(...timeline.visibleSteps(run, side));
  const words = steps.map((step) =>
    svg(
      "text",
      {
        x: timeline.centre(side, step),
        y: top - 4,
        class: run.isReal(side, row, step) ? "middle small strong" : "middle tiny",
      },
      fit(run.word(side, row, step), columnWidth - 4, 11),
    ),
  );
  return svg("g", { class: "own-words" }, words);
}

/** Lines between the blocks of a wide value, such as a[0] and a[1]. @param {Run} run @param {Placed} strip */
function blockRules(run, { kind, name, lane, top, height, units }) {
  if (run.tensor(kind, name).shape[2] % lane.units || lane.units === 1) return [];
  const { x, width } = overSteps(lane.side, timeline.visibleSteps(run, lane.side), top, height);
  return range(1, Math.ceil(units / lane.units)).map((block) =>
    svg("path", { d: `M${x} ${top + (block * lane.units * height) / units}h${width}`, class: "divider" }),
  );
}

/** Its name and its scale, in the gutter. @param {Strip} strip @param {Scale} scale @param {number} top */
export function stripLabels({ title, note }, scale, top) {
  const { gutter } = timeline;
  const [x, room] = gutter > 100 ? [14, gutter - 60] : [6, gutter - 26];
  return [
    svg("text", { x, y: top + 13, class: "strong" }, fit(title, room + 8, 13)),
    svg("text", { x, y: top + 27, class: "tiny" }, fit(note, room + (gutter > 100 ? 14 : 4), 9.5)),
    svgLegend(scale, x, top + 35, Math.min(84, room - 2)),
  ];
}

/** @param {Placed} strip */
function labels(strip) {
  const { top, height, units, order, scale } = strip;
  const cellHeight = height / units;
  const numbered = cellHeight >= 11 ? range(0, units) : [0, units - 1];
  return [
    ...stripLabels(strip, scale, top),
    ...numbered.map((unit) =>
      svg(
        "text",
        {
          x: timeline.gutter - 4,
          y: clamp(top + (unit + 0.5) * cellHeight, top + 5, top + height - 5) + 3,
          class: "tiny end axis-unit",
        },
        order?.[unit] ?? unit,
      ),
    ),
  ];
}
