// The state panel: the cell's states over time, and the values that they are made from.

import { fill, find, html, range } from "lens/dom.js";
import { scaleOf } from "lens/draw/colour.js";
import { namedShape } from "lens/draw/shapes.js";
import { mainValuesOf, valuesOf } from "lens/model/cells.js";
import { FEW_UNITS } from "lens/model/likeness.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { stateCaption } from "lens/views/captions.js";
import { stripsIn, unitsShown } from "lens/views/strips.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Strip } from "lens/draw/heatmaps.js" */

const MOST_SENTENCES = 12;
const kind = "values";

/** @param {HTMLElement} panel */
export function mountState(panel) {
  const draw = stripsIn(panel);

  keepDrawn(
    panel,
    ["axis", "row", "lane", "wholeBatch", "batchTensor", "tall", "order", "everyValue", "ownRange"],
    (run) => {
      const { wholeBatch, batchTensor, everyValue } = store.view;
      const lane = run.laneOrTop(store.view.lane);
      const offered = everyValue ? valuesOf(lane) : mainValuesOf(lane);
      const chosen = wholeBatch && offered.includes(batchTensor) ? batchTensor : "h";
      const name = `${lane.name}.${chosen}`;

      const [first, stop] = run.drawing.rows;
      const start = first + Math.floor((store.row - first) / MOST_SENTENCES) * MOST_SENTENCES;
      const rows = wholeBatch ? range(start, Math.min(stop, start + MOST_SENTENCES)) : [store.row];
      const strips = wholeBatch ? ofRows(run, lane, name, rows) : ofValues(run, lane, offered);
      draw(run, strips);

      fill(find("header p", panel), stateCaption(run, lane, rows, chosen));
      const omitted = [
        wholeBatch && rows.length < run.rows && `${run.noun}s ${start + 1} to ${start + rows.length}`,
        unitsShown(run, strips),
      ].filter(Boolean);
      fill(
        find(".shape-slot", panel),
        namedShape(run.tensor(kind, name).shape, run.about(name).axes),
        omitted.length > 0 && ` (showing ${omitted.join(" and ")})`,
      );

      fill(
        find('[data-view="batchTensor"]', panel),
        offered.map((each) =>
          html("option", { value: each, selected: each === chosen }, run.about(`${lane.name}.${each}`).title),
        ),
      ).hidden = !wholeBatch || offered.length === 1;
      find(".every", panel).hidden = lane.values.length === mainValuesOf(lane).length;
      find(".taller", panel).hidden = strips.every(
        (strip) => run.tensor(kind, strip.name).width <= FEW_UNITS,
      );
      find(".alike", panel).hidden = lane.units <= FEW_UNITS;
    },
  );
}

/** @param {Run} run @param {Lane} lane @param {string[]} values @returns {Strip[]} */
function ofValues(run, lane, values) {
  return values.map((value) => {
    const name = `${lane.name}.${value}`;
    return { kind, name, lane, row: store.row, title: run.symbol(kind, name), note: run.about(name).title };
  });
}

/** @param {Run} run @param {Lane} lane @param {string} name @param {number[]} rows @returns {Strip[]} */
function ofRows(run, lane, name, rows) {
  const [scale, hasWords] = [scaleOf(run, kind, name), Boolean(run.reply.tokens)];
  return rows.map((row) => {
    const whose = timeline.gutter > 100 ? `${run.noun} ${row + 1}` : row + 1;
    const title = `${row === store.row ? "▸ " : ""}${run.symbol(kind, name)}, ${whose}`;
    return { kind, name, lane, row, scale, title, note: run.sentence(row), hasWords };
  });
}
