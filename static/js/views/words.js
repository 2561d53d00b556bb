// The head of the time axis: the words, the scrollbar, and the cursor that runs down through every panel.

import { clamp, fill, find, findAll, pointIn, range, svg } from "lens/dom.js";
import { css, inkOn, legend, painter } from "lens/draw/colour.js";
import { fit } from "lens/format.js";
import { keepDrawn } from "lens/panel.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";

/** @import { Run } from "lens/model/run.js" */

const HEIGHT = 32;

/** @param {HTMLElement} score */
export function mountWords(score) {
  const words = find(".words", score);
  keepDrawn(words, ["axis", "row", "shading"], (run) => {
    fill(words, drawWords(run));
    const { shading } = store;
    fill(
      find(".axis-note", score),
      shading
        ? [shading.legend, legend(scaleOf(shading))]
        : `${run.noun[0].toUpperCase()}${run.noun.slice(1)} ${store.row + 1} of ${run.rows}`,
    );
  });

  /** @param {PointerEvent} event */
  const scrub = (event) => {
    const [x] = pointIn(words, event);
    if (event.buttons === 1 && store.run && x >= timeline.gutter) moveCursor(store.run, x);
  };
  for (const strip of findAll(".words, .strip", score)) {
    strip.addEventListener("pointerdown", scrub);
    strip.addEventListener("pointermove", scrub);
  }

  mountScrolling(score);
  for (const cursor of findAll(".cursor", score)) followMoment(cursor);
}

/** @param {HTMLElement} cursor */
function followMoment(cursor) {
  store.on(["cursor", "axis"], () => {
    const moment = store.run?.moments.at(store.view.cursor);
    cursor.hidden = !moment;
    if (!moment) return;
    const left = timeline.left(timeline.column(moment.side, moment.step));
    const [start, end] = [left, left + timeline.stepWidth(moment.side)].map((x) =>
      clamp(x, timeline.gutter, timeline.width),
    );
    cursor.hidden = start === end;
    cursor.style.transform = `translateX(${start}px)`;
    cursor.style.width = `${end - start}px`;
    cursor.classList.toggle("backward", moment.backward);
  });
}

/** @param {HTMLElement} score */
function mountScrolling(score) {
  const [scrollbar, zoom] = [find(".scrollbar", score), find(".zoom")];
  scrollbar.addEventListener("scroll", () => timeline.scrollTo(scrollbar.scrollLeft));
  score.addEventListener(
    "wheel",
    (event) => {
      const sideways = event.shiftKey
        ? event.deltaX || event.deltaY
        : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
      if (!sideways || !timeline.overflow) return;
      event.preventDefault();
      scrollbar.scrollLeft += sideways;
    },
    { passive: false },
  );
  let touched = 0;
  score.addEventListener("touchstart", (event) => (touched = event.touches[0].clientX + timeline.scroll), {
    passive: true,
  });
  score.addEventListener(
    "touchmove",
    (event) => (scrollbar.scrollLeft = touched - event.touches[0].clientX),
    { passive: true },
  );

  find("#zoom-in").addEventListener("click", () => timeline.zoomBy(1.6));
  find("#zoom-out").addEventListener("click", () => timeline.zoomBy(1 / 1.6));
  find("#zoom-fit").addEventListener("click", () => timeline.zoomBy(0));
  store.on(["axis"], () => {
    zoom.hidden = !timeline.canZoom;
    scrollbar.hidden = timeline.overflow === 0;
    score.style.setProperty("--gutter", `${timeline.gutter}px`);
    find("div", scrollbar).style.width = `${timeline.span + timeline.overflow}px`;
    if (Math.abs(scrollbar.scrollLeft - timeline.scroll) >= 1) scrollbar.scrollLeft = timeline.scroll;
  });
}

/** Moves to the word at `x`, staying in the same lane and the same half of the run. @param {Run} run @param {number} x */
function moveCursor(run, x) {
  const { side } = timeline.columns[timeline.columnAt(x)];
  const now = run.moments.at(store.view.cursor);
  const lane =
    [now?.lane, ...run.lanes].find((each) => each && run.rootOf(each.side) === side) ?? run.lanes[0];
  const moment = run.moments.of(lane, timeline.stepAt(run, lane.side, x));
  store.look({ cursor: now?.backward ? run.moments.mirror(moment) : moment });
}

/** @param {Shading} shading */
function scaleOf({ values, signed }) {
  return {
    signed,
    limit:
      Math.max(
        ...Object.values(values)
          .flat()
          .map((value) => Math.abs(value ?? 0)),
      ) || 1,
  };
}

/** @param {Run} run */
function drawWords(run) {
  const { gutter, width, columnWidth, columns } = timeline;
  const paint = store.shading && painter(scaleOf(store.shading));
  // Zoomed far out there is no room for words, so every few columns get their number.
  // The name of a time is no use cut short, so only every few are written.
  const needed = run.medium
    ? 7.2 *
        (run.reply.tokens?.[store.row].reduce(
          (most, name, step) => Math.max(most, run.isReal("encoder", store.row, step) ? name.length : 0),
          0,
        ) ?? 0) +
      6
    : 40;
  const every =
    columnWidth >= (run.medium ? needed : 20)
      ? 1
      : ([2, 5, 10, 20, 50, 100, 200, 500, 1000].find((each) => each * columnWidth >= needed) ?? 2000);
  const cells = range(...timeline.visible).flatMap((column) => {
    const { side, step, isStart } = columns[column];
    const [x, centre] = [timeline.left(column), timeline.left(column + 0.5)];
    if (isStart)
      return every > 1 || (step !== -1 && step !== run.steps(side))
        ? []
        : [
            svg(
              "text",
              { x: centre, y: 20, class: "middle tiny" },
              fit(
                run.lanes.some(
                  (lane) => lane.side === side && lane.starts_from.length + lane.first_states.length > 0,
                ) && side === "decoder"
                  ? "hand-over"
                  : "start",
                columnWidth - 4,
                10,
              ),
            ),
          ];

    const isReal = run.isReal(side, store.row, step);
    const shade = isReal ? store.shading?.values[side]?.[step] : null;
    const colour = paint && shade != null ? paint(shade) : null;
    const inset = every > 1 ? 0 : 2;
    const box = { x: x + inset, y: 4, width: columnWidth - 2 * inset, height: 24, rx: 3 * inset };
    const word = run.word(side, store.row, step);
    const fontSize = columnWidth < 64 || run.medium ? 11 : 13;
    const text =
      every > 1
        ? step % every === 0 &&
          (run.medium
            ? isReal && centre - needed / 2 > gutter - 3 && centre + needed / 2 < width + 3 && word
            : String(step))
        : fit(word, columnWidth - 2, 1.12 * fontSize);
    return [
      (every === 1 || colour || !isReal) &&
        svg(
          "rect",
          {
            ...box,
            class: `word-box ${!isReal ? "padded" : side === "encoder" ? side : "decoder"}`,
            style: colour && `fill: ${css(colour)}`,
          },
          svg("title", {}, run.isUnknown(side, store.row, step) ? `${word}: unknown to this model` : word),
        ),
      text &&
        svg(
          "text",
          {
            x: centre,
            y: 20.5,
            class: run.isUnknown(side, store.row, step) ? "middle word unknown" : "middle word",
            "font-size": fontSize,
            "data-column": column,
            style: colour && `fill: ${inkOn(colour)}`,
          },
          text,
        ),
    ].filter((element) => element instanceof SVGElement);
  });
  const window = { x: gutter, width: width - gutter, height: HEIGHT };
  const inFront = cells.toSorted((a, b) => Number(a.tagName === "text") - Number(b.tagName === "text"));
  return svg(
    "svg",
    { width, height: HEIGHT, role: "img", "aria-label": `The time axis: ${run.sentence(store.row)}` },
    svg("svg", { ...window, viewBox: `${gutter} 0 ${window.width} ${HEIGHT}` }, inFront),
  );
}
