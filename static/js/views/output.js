// The output panel: under each word, the top guesses, the right answer and the loss.

import { fill, find, range, svg } from "lens/dom.js";
import { Grid } from "lens/draw/grid.js";
import { namedShape } from "lens/draw/shapes.js";
import { Surface } from "lens/draw/surface.js";
import { brief, fit, percent, signed, widthOf } from "lens/format.js";
import { pick } from "lens/model/run.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { outputCaption } from "lens/views/captions.js";
import { outcome } from "lens/views/outcome.js";

/** @import { Run } from "lens/model/run.js" */

const [LINE, TARGET_TOP, LOSS_TOP, HEIGHT] = [19, 68, 94, 120];
const NARROWEST_CARD = 38;

/** @param {HTMLElement} panel */
export function mountOutput(panel) {
  const surface = new Surface(find(".plot", panel));

  keepDrawn(panel, ["axis", "row", "cursor"], (run) => {
    const { gutter, width, columnWidth } = timeline;
    const side = run.outputSide;
    const steps = run.outputsEachStep ? range(...timeline.visibleSteps(run, side)) : [run.steps(side) - 1];
    const worst = run.tensor("values", "step_losses").spread(store.row).largest || 1;
    const cards = steps.map((step) => {
      // A single answer for the whole row may spread to the left, and stays in view.
      const cardWidth = run.outputsEachStep
        ? Math.min(columnWidth * 0.94, 150)
        : Math.min(200, timeline.span);
      const centre = timeline.centre(side, step);
      const x = run.outputsEachStep
        ? centre - cardWidth / 2
        : Math.min(centre + columnWidth / 2, width - 8) - cardWidth;
      return drawCard(run, step, Math.max(x, run.outputsEachStep ? x : gutter), cardWidth, worst);
    });
    const x = gutter > 100 ? 14 : 6;
    const isClass = run.drawing.output === "softmax";
    surface.show({
      width,
      height: HEIGHT,
      description: `The outputs for this ${run.noun}: ${JSON.stringify(run.reply.predictions[store.row]).slice(0, 300)}.`,
      elements: [
        svg(
          "text",
          { x, y: 16, class: "strong" },
          isClass ? (gutter > 100 ? "Top guesses" : "Guesses") : "Outputs",
        ),
        columnWidth < NARROWEST_CARD &&
          run.outputsEachStep &&
          svg("text", { x, y: 30, class: "tiny" }, "zoom in to read"),
        svg("text", { x, y: TARGET_TOP + 14, class: "strong" }, "Target"),
        svg("text", { x, y: LOSS_TOP + 14, class: "strong" }, run.isScored ? "Loss" : "Score"),
      ],
      scrolling: {
        gutter,
        elements: cards.map((card) => card.element),
        regions: cards.flatMap((card) => card.regions),
      },
    });
  });

  keepDrawn(panel, ["row", "material"], (run) => {
    fill(find(".shape-slot", panel), namedShape(run.tensor("values", "y").shape, run.about("y").axes));
    fill(find("header p", panel), outputCaption(run));
    fill(find(".total", panel), outcome(run, store.row));
  });
}

/** @param {Run} run @param {number} step @param {number} x @param {number} width @param {number} worst */
function drawCard(run, step, x, width, worst) {
  const position = run.outputAt(store.row, step);
  const isReal = !run.outputsEachStep || run.isReal(run.outputSide, store.row, step);
  const element = svg("g", {
    class: run.moments.progress(run.moments.ofOutput(step), store.view.cursor),
    "data-step": step,
  });
  /** @type {Region[]} */
  const regions = [];
  const hasText = width >= NARROWEST_CARD * 0.94;
  if (!isReal) {
    element.append(svg("rect", { x, y: 2, width, height: HEIGHT - 8, rx: 4, class: "padded-steps" }));
    if (width > 70)
      element.append(svg("text", { x: x + width / 2, y: HEIGHT / 2, class: "middle small" }, "not scored"));
    return { element, regions };
  }

  /** @param {Address} address @param {number} y @param {number} share @param {string} style @param {string} left @param {string} right */
  const line = ({ kind, name, index }, y, share, style, left, right) => {
    const bounds = { x, y, width, height: LINE - 2 };
    regions.push(new Grid(kind, name, index, bounds));
    element.append(
      svg("rect", { ...bounds, rx: 3, class: "track" }),
      svg("rect", {
        ...bounds,
        rx: 3,
        width: width * Math.max(0, Math.min(1, share || 0)),
        class: `fill ${style}`,
      }),
    );
    if (!hasText) return;
    const change = run.before ? run.shown(kind, name).at(index) : undefined;
    const figure = change === undefined ? right : signed(change);
    const isRoomy = width >= (name === "y" && run.drawing.output === "softmax" ? 62 : 84);
    const isName = name === "y" && run.drawing.output === "softmax";
    if (isRoomy || isName)
      element.append(
        svg(
          "text",
          { x: x + 4, y: y + 12.5, class: `small ${style}` },
          fit(left, width - 7 - (isRoomy ? widthOf(figure, 11) + 3 : 0), style === "right" ? 12.4 : 11),
        ),
      );
    if (isRoomy || !isName)
      element.append(
        svg(
          "text",
          {
            x: x + width - 4,
            y: y + 12.5,
            class: "small end",
            "data-name": name,
            "data-index": index.join(),
          },
          figure,
        ),
      );
  };

  const local = [position[0] - run.drawing.rows[0], ...position.slice(1)];
  const isCounted = run.isCounted(position);
  const target = isCounted && run.isScored ? pick(run.reply.targets, position) : null;
  const y = run.tensor("values", "y");
  /** @param {number} output @returns {Address} */
  const outputAddress = (output) => ({ kind: "values", name: "y", index: [...position, output] });

  if (run.drawing.output === "softmax") {
    /** @type {number[]} */
    const guesses = pick(run.drawing.guesses.ids, local);
    guesses.forEach((output, rank) => {
      const share = pick(run.drawing.guesses.values, [...local, rank]);
      if (share === null) return; // after an overflow there is no ranking
      line(
        outputAddress(output),
        2 + rank * LINE,
        share,
        output === target ? "right" : "guess",
        run.outputName(output),
        percent(share),
      );
    });
    if (target !== null) {
      const share = pick(run.drawing.target_shares, local) ?? undefined;
      line(
        outputAddress(target),
        TARGET_TOP,
        share ?? 0,
        "right",
        run.outputName(target),
        share === undefined ? "" : percent(share),
      );
    }
  } else {
    const shown = range(0, Math.min(3, y.width));
    for (const output of shown) {
      const value = y.at([...position, output]) ?? 0;
      line(
        outputAddress(output),
        2 + output * LINE,
        run.drawing.output === "sigmoid" ? value : 0,
        "guess",
        `Y[${output}]`,
        brief(value),
      );
    }
    if (target && hasText) {
      const text = shown.map((output) => brief(target[output])).join(", ") + (target.length > 3 ? ", …" : "");
      element.append(
        svg("text", { x: x + width / 2, y: TARGET_TOP + 13, class: "small middle" }, fit(text, width, 11)),
      );
    }
  }
  if (target === null && hasText)
    element.append(svg("text", { x: x + width / 2, y: TARGET_TOP + 13, class: "tiny middle" }, "none"));
  if (isCounted) {
    /** @type {Address} */
    const address = { kind: "values", name: "step_losses", index: position };
    const loss = run.value(address);
    line(address, LOSS_TOP, (loss ?? 0) / worst, "loss", run.label(address), brief(loss));
  }
  return { element, regions };
}
