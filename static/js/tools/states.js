// Where the state goes: its path over a cloud of others, the flow of a step, fixed points, and all the units.

import { messageOf, post } from "lens/api.js";
import { keepAsking } from "lens/asking.js";
import { fill, html } from "lens/dom.js";
import { visible } from "lens/format.js";
import { storedModel } from "lens/model/stored.js";
import { addScaleSlider, nameOf, pointsOf, spectrum, whatWasFound } from "lens/states/fixed.js";
import { StatePicture } from "lens/states/map.js";
import { countOf, gateUse, ownTargets, probeResult } from "lens/states/population.js";
import { pathTable, whatTheArrowsAre, whatTheCloudIs, whatThePlaneHolds } from "lens/states/words.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { remarks } from "lens/tools/remarks.js";
import { note, problem } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Slot } from "lens/tools/slot.js" */

const [BESIDE, WIDEST, MOST_WORDS] = [350, 720, 200];

/** @type {Tool} */
export const states = {
  id: "states",
  question: "Where does the state go?",
  notice: "A state is a point, and each step moves it. What a network remembers is where that point is.",
  open(slot) {
    const show = slot.choice("show", "Show", {
      path: "Path",
      flow: "Flow",
      fixed: "Fixed points",
      units: "Gates and probes",
    });
    const name = slot.list("tensor", "Of", statesOf);
    const word = slot.list("word", "Input", (run) => wordsOf(run, name()));
    const across = slot.whole("across", "Unit across", 0, "0");
    const up = slot.whole("up", "Unit up", 0, "1");
    const target = slot.list("target", "Probe for", targetsOf);
    const adds = slot.text("adds", "Up at", "(");
    const takes = slot.text("takes", "Down at", ")");
    const own = slot.text("own", "A line for each row", "one value, or one a step with commas between", 3);
    const isOfBatch = slot.toggle("batch", "Only this batch");
    addScaleSlider(slot, () => (show() === "fixed" ? `${name()?.split(".")[0]}.W_h` : undefined));

    const hasStep = () => ["flow", "fixed"].includes(show());
    const chosenAxes = () => ["components", "units", "head"].find((each) => each === store.view.options.axes);
    slot.on(["options", "run"], () => {
      slot.offer("word", hasStep());
      for (const each of ["across", "up"]) slot.offer(each, show() !== "units" && chosenAxes() === "units");
      slot.offer("target", show() === "units");
      for (const each of ["adds", "takes"]) slot.offer(each, show() === "units" && target() === "count");
      slot.offer("own", show() === "units" && target() === "own");
    });

    const cloud = () => ({ name: name(), among: isOfBatch() ? "batch" : "examples" });
    /** @param {Run} run */
    const plane = (run) => {
      const last =
        run
          .tensor("values", name())
          .shape.slice(2)
          .reduce((product, size) => product * size) - 1;
      const units = [across() ?? 0, up() ?? 1].map((unit) => Math.min(unit, last));
      return {
        ...cloud(),
        row: store.row,
        axes: chosenAxes(),
        units,
        word: (hasStep() && word()) || undefined,
      };
    };
    const probed = () => {
      if (target() === "count") return `${adds()}${takes()}`.trim() ? countOf(adds(), takes()) : null;
      if (target() === "own") return own().trim() ? ownTargets(own()) : null;
      return target();
    };

    const table = html("details", { class: "as-table" });
    const found = html("div", { class: "found-points" });
    /** @type {StatePicture | null} */
    let drawn = null;
    /** @type {{plane: string, points: FixedPoints | null, error: string}} */
    let search = { plane: "", points: null, error: "" };
    // The points of the last run may stay while one types, but not on another plane.
    const planeKey = () =>
      JSON.stringify([store.run?.request.model, store.run && { ...plane(store.run), row: 0 }]);

    const showPoints = () => {
      if (!drawn || show() !== "fixed") return;
      if (search.error) return fill(found, problem(search.error));
      if (!search.points || search.plane !== planeKey()) return fill(found, note("Searching…"));
      const points = pointsOf(search.points);
      const nearest = points.toSorted((a, b) => a.distance - b.distance)[0];
      const chosen = points[Number(store.view.options.point)] ?? nearest;
      drawn.showPoints(points, chosen, (point) => slot.set({ point: String(point) }));
      const names = Object.fromEntries(points.map((point, at) => [at, `${at + 1}: ${nameOf(point)}`]));
      slot.show(
        [
          ...whatWasFound(search.points, drawn.plane),
          chosen && slot.pick("point", "Eigenvalues at point", names, String(points.indexOf(chosen))),
          chosen && spectrum(chosen),
        ],
        found,
      );
    };
    keepAsking({
      topics: ["run", "options"],
      question: () =>
        store.run && show() === "fixed" ? { ...store.run.request, ...plane(store.run), row: 0 } : null,
      from: "fixed-points",
      show(points, error) {
        search = { plane: planeKey(), points, error };
        showPoints();
      },
      busy: found,
      signal: slot.signal,
    });
    slot.on(["cursor"], () => drawn?.run === store.run && drawn?.followCursor());

    /** @param {StateMap} map @param {Run} run */
    const drawMap = (map, run) => {
      const colours = Object.keys(map.cloud.colours);
      // A row's label says little about its first words, where the guess so far says much.
      const usual =
        run.drawing.so_far && run.lanes.length === 1 && "guess" in map.cloud.colours ? "guess" : colours[0];
      const colour = colours.find((each) => each === store.view.options.colour) ?? usual;
      const room = timeline.width - 24;
      drawn = new StatePicture(
        run,
        map,
        colour,
        Math.min(WIDEST, room - BESIDE > 340 ? room - BESIDE : room),
      );
      const axes = {
        components: "components",
        units: "two units",
        ...(map.has_head && { head: "the head's direction" }),
      };
      const side = [
        html(
          "div",
          { class: "picks" },
          slot.pick("axes", "Axes", axes, map.axes),
          slot.pick("colour", "Colour by", Object.fromEntries(colours.map((each) => [each, each])), colour),
        ),
        drawn.colours.legend(),
        show() === "fixed" && found,
        map.flow && note(whatTheArrowsAre(map.flow)),
      ];
      const about = [
        ...remarks(
          whatThePlaneHolds(run, map),
          whatTheCloudIs(run, map),
          drawn.isDraggable && `Drag ${run.symbol("values", `${map.name}0`)} to start elsewhere.`,
          ...map.notes,
        ),
        fill(
          table,
          html("summary", {}, "The path as a table"),
          html("div", { class: "scrolls", tabindex: 0 }, pathTable(run, map)),
        ),
      ];
      queueMicrotask(showPoints);
      const isCrowded = show() === "fixed";
      return [
        html("div", { class: "states" }, drawn.element, html("div", {}, side, !isCrowded && about)),
        ...(isCrowded ? about : []),
      ];
    };

    slot.ask(
      (question) => ("target" in question ? surveyed(question) : post("state-map", question)),
      (run) => {
        if (show() === "units") return { ...cloud(), target: probed() };
        const fields = plane(run);
        const isWhole = run.laneOrTop(name()).units <= 2;
        const flow = show() === "flow" || (show() === "fixed" && isWhole);
        return { ...fields, flow, word: flow ? fields.word : undefined };
      },
      (answer, run) => {
        drawn = null;
        if (!answer.population) return drawMap(answer, run);
        const { population, probe } = answer;
        return [
          html("h3", {}, "What a linear probe reads"),
          probe === null && note("Say above what it should read."),
          typeof probe === "string" ? problem(probe) : probe && probeResult(run, probe),
          ...gateUse(run, population),
        ];
      },
    );
  },
};

/** A probe that is refused does not hide the gates. @param {Json} question */
async function surveyed({ target, ...request }) {
  const population = await post("population", request);
  return { population, probe: target && (await post("probe", { ...request, target }).catch(messageOf)) };
}

/** What each lane remembers comes first. @param {Run} run @returns {[string, string][]} */
function statesOf(run) {
  return run.lanes.flatMap((lane) =>
    [...new Set([lane.memory, ...lane.states])].map((state) => {
      const name = `${lane.name}.${state}`;
      return /** @type {[string, string]} */ ([
        name,
        [run.symbol("values", name), lane.title].filter(Boolean).join(", "),
      ]);
    }),
  );
}

/** @param {Run} run @param {string} name @returns {[string, string][]} */
function wordsOf(run, name) {
  const { side } = run.laneOrTop(name);
  const rows = [store.row, ...run.reply.mask.keys()].slice(0, MOST_WORDS);
  const tokens = new Set(
    rows.flatMap((row) => run.realSteps(side, row).map((step) => run.token(side, row, step))),
  );
  const words = [...tokens].slice(0, MOST_WORDS);
  return [
    ["", "none (zeros)"],
    ...words.map((token) => /** @type {[string, string]} */ ([token, visible(token)])),
  ];
}

/** @param {Run} run @returns {[string, string][]} */
function targetsOf(run) {
  const hasLabels = storedModel(run.request)?.labels.length || run.request.targets;
  /** @type {[string, string][]} */
  const targets = [
    ["label", "the label"],
    ["step", "the number of the step"],
    ["count", "a count of some tokens"],
    ["own", "values of your own"],
  ];
  return targets.slice(hasLabels ? 0 : 1);
}
