// One sentence unpadded, pre-padded and post-padded, with and without a mask.

import { adjust } from "lens/controls/sensible.js";
import { clamp, html, range, svg } from "lens/dom.js";
import { legend } from "lens/draw/colour.js";
import { picture, plainGrid, scaleFor } from "lens/draw/plain.js";
import { fit, precise } from "lens/format.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { note } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @typedef {{padding: string, mask: boolean, steps: (number | null)[], states: number[][], distance: number | null}} Variant */

// Below this, two states differ by float32's rounding alone.
const SAME = 1e-6;
const TOP = 28;

/** @type {Tool} */
export const padding = {
  id: "padding",
  question: "Does padding matter?",
  notice:
    "The same input and weights, five ways. Without a mask, the cell goes on working through the zeros.",
  open(slot) {
    const pad = slot.slider("pad", "Padded steps", [1, 2, 3, 4, 6, 8, 12, 20], 2);
    slot.ask(
      "padding",
      () => ({ row: store.row, pad: pad() }),
      (answer, run) => {
        /** @type {Variant[]} */
        const variants = answer.variants.filter(
          (/** @type {Variant} */ each) => each.padding !== "none" || !each.mask,
        );
        const isLucky = variants[1].distance === 0 && answer.pad_vector_is_zero;
        const random = html(
          "button",
          { onclick: () => adjust({ "model.pad_embedding": "random" }) },
          "Start the pad vector at random, as Keras does",
        );
        return [
          draw(run, variants),
          note(
            legend(scaleFor(variants.map(({ states }) => states))),
            " H over time. Grey marks the padded steps, and the outline the final state.",
            run.lanes.some((lane) => lane.backward) &&
              " The forward direction is drawn, and the distance counts both.",
          ),
          isLucky &&
            note(
              "Pre-padding does no harm here by luck: H₀, the pad vector and the biases that feed H are all still zero. ",
              run.has("weights", "embedding") && random,
            ),
        ];
      },
    );
  },
};

/** @param {Run} run @param {Variant[]} variants the unpadded one first */
function draw(run, variants) {
  const { width } = timeline;
  const [left, right] = width < 560 ? [76, 62] : [130, 150];
  const words = variants[0].steps;
  const pad = variants[1].steps.length - words.length;
  const pitch = Math.min(80, (width - left - right - 14) / (words.length + 2 * pad));
  const units = variants[0].states[0].length;
  const height = clamp(units * 13, 30, 56);
  const scale = scaleFor(variants.map(({ states }) => states));
  const farthest = scaleFor(variants.map(({ distance }) => distance)).limit;
  const barLeft = left + pitch * (words.length + 2 * pad) + 12;
  /** @param {number | null} step */
  const word = (step) => (step === null ? "pad" : run.word("encoder", store.row, step));

  const rows = variants.map(({ padding, mask, steps, states, distance }, at) => {
    const [x, y] = [left + (padding === "pre" ? 0 : pad * pitch), TOP + at * (height + 12)];
    const isSame = distance !== null && distance < SAME;
    const padded = { x: padding === "pre" ? x : x + words.length * pitch, y, width: pad * pitch, height };
    return svg(
      "g",
      { "data-variant": `${padding} ${mask}` },
      svg(
        "text",
        { x: width < 560 ? 6 : 14, y: y + 13, class: width < 560 ? "small strong" : "strong" },
        padding === "none" ? "unpadded" : `${padding}-padded`,
      ),
      padding !== "none" &&
        svg("text", { x: width < 560 ? 6 : 14, y: y + 27, class: "small" }, mask ? "with a mask" : "no mask"),
      plainGrid({
        rows: [0, units],
        columns: [0, steps.length],
        at: (unit, step) => states[step][unit],
        bounds: { x, y, width: steps.length * pitch, height },
        scale,
        describe: (unit, step) => [
          `H[${unit}] = ${precise(states[step][unit])}`,
          `after “${word(steps[step])}”`,
        ],
      }),
      padding !== "none" && svg("rect", { ...padded, y: y - 5, height: 5, class: "word-box padded" }),
      svg("rect", { x: x + (steps.length - 1) * pitch, y, width: pitch, height, class: "mark selected" }),
      at > 0 && [
        svg("rect", {
          x: barLeft,
          y: y + height / 2 + 3,
          width: ((distance ?? 0) / farthest) * (right - 12),
          height: 9,
          class: "bar backward",
        }),
        svg(
          "text",
          { x: barLeft, y: y + height / 2 - 2, class: `strong distance ${isSame ? "kept" : "loss"}` },
          isSame ? "the same" : precise(distance, 3),
        ),
      ],
    );
  });
  const heads = range(-pad, words.length + pad).map(
    (at) =>
      pitch >= 22 &&
      svg(
        "text",
        {
          x: left + (at + pad + 0.5) * pitch,
          y: 16,
          class: at in words ? "middle small strong" : "middle tiny",
        },
        fit(word(words[at] ?? null), pitch - 2, 11),
      ),
  );
  const said = variants
    .slice(1)
    .map((each) => `${each.padding}, ${each.mask ? "masked" : "unmasked"}: ${precise(each.distance)}`);
  return picture(
    width,
    TOP + variants.length * (height + 12),
    `Distance of the final state from the unpadded one. ${said.join("; ")}.`,
    heads,
    svg("text", { x: barLeft, y: 16, class: "tiny" }, width < 560 ? "distance" : "distance from unpadded"),
    rows,
  );
}
