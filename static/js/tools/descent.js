// Gradient descent on the batch that is on screen: one step, or many with a loss curve.

import { toast } from "lens/controls/frame.js";
import { html } from "lens/dom.js";
import { plot } from "lens/draw/plotly.js";
import { count, precise } from "lens/format.js";
import { descend, edits, setEdits } from "lens/model/edits.js";
import { store } from "lens/store.js";
import { timeline } from "lens/timeline.js";
import { note, problem } from "lens/tools/slot.js";

/** @import { Run } from "lens/model/run.js" */
/** @import { Slot } from "lens/tools/slot.js" */

// The server keeps nothing, and redoes every step each time. Strides grow so that the total stays linear.
const [GROWTH, STEPS_A_PRESS, PAUSE] = [0.15, 400, 60];

/** @type {Tool} */
export const descent = {
  id: "descent",
  question: "What does one step of training do?",
  notice: "Reading changed only H. A step moves every weight against its gradient: weight − rate × gradient.",
  applies: (run) => run.isScored,
  open(slot) {
    const rate = slot.slider("rate", "Rate", [0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.3, 1, 3], 0.05);
    const clip = slot.slider("clip", "Clip", [0, 0.5, 1, 5], 0, (value) => (value ? `at ${value}` : "off"));
    /** @param {number} steps */
    const step = (steps) => descend(steps, { learning_rate: rate(), clip: clip() || undefined });
    const reset = html(
      "button",
      { onclick: () => setEdits(edits().filter((edit) => !edit?.steps)) },
      "Back to the start",
    );
    slot.controls.prepend(
      html("button", { class: "primary", onclick: () => step(1) }, "Take one step"),
      keepStepping(slot, step),
      reset,
    );

    const figure = html("div", { class: "chart", role: "img", "aria-label": "The loss before each step" });
    slot.signal.addEventListener("abort", () => "Plotly" in window && Plotly.purge(figure));
    slot.on(["run", "axis", "theme"], () => {
      const { run } = store;
      if (!run) return;
      // Descent always reads the right words, so a free run's loss is not a point of this curve.
      const losses = run.drawing.free ? run.reply.loss_curve : [...run.reply.loss_curve, run.reply.loss];
      reset.disabled = run.reply.loss_curve.length === 0;
      drawCurve(figure, losses);
      slot.show([figure, report(run, losses)]);
    });
  },
};

/** @param {Slot} slot @param {(steps: number) => void} step */
function keepStepping(slot, step) {
  /** @type {{left: number, before: Json[], asked: Json} | null} */
  let going = null;
  const button = html("button", {}, "Keep stepping");
  const stop = () => {
    going = null;
    button.textContent = "Keep stepping";
  };
  /** @param {number} left */
  const stride = (left) => {
    const before = edits();
    const steps = Math.min(left, 1 + Math.floor((store.run?.reply.loss_curve.length ?? 0) * GROWTH));
    step(steps);
    going = { left: left - steps, before, asked: store.request };
    button.textContent = "Stop";
  };
  button.addEventListener("click", () => (going ? stop() : stride(STEPS_A_PRESS)));
  slot.signal.addEventListener("abort", stop);
  slot.on(["error", "run"], () => {
    const now = going;
    if (!now) return;
    if (store.error && store.request === now.asked) {
      toast(`Stopped. ${store.error}`);
      setEdits(now.before);
    }
    const goesOn = () => store.request === now.asked && now.left > 0 && store.run?.reply.loss !== null;
    setTimeout(() => going === now && (goesOn() ? stride(now.left) : stop()), PAUSE);
  });
  return button;
}

/** @param {HTMLElement} figure @param {(number | null)[]} losses */
function drawCurve(figure, losses) {
  const style = getComputedStyle(document.body);
  const axis = { gridcolor: style.getPropertyValue("--line"), zeroline: false };
  const last = Math.max(10, losses.length - 1);
  plot(
    figure,
    [
      {
        y: losses,
        mode: losses.length > 40 ? "lines" : "lines+markers",
        line: { color: style.getPropertyValue("--backward"), width: 2.2 },
      },
    ],
    {
      width: timeline.width - 16,
      height: 190,
      margin: { l: 56, r: 12, t: 8, b: 38 },
      xaxis: { ...axis, range: [-0.02 * last, 1.02 * last], title: { text: "steps taken" } },
      yaxis: { ...axis, rangemode: "tozero", title: { text: "loss" } },
    },
  );
}

/** @param {Run} run @param {(number | null)[]} losses */
function report(run, losses) {
  const steps = run.reply.loss_curve.length;
  const [first, last] = [run.drawing.free ? run.unedited?.reply.loss : losses[0], run.reply.loss];
  if (steps === 0)
    return note("No step has been taken. The weights are still the ones that the run started with.");
  if (last == null || first == null)
    return problem(
      "The loss has overflowed: the steps were too long. Go back to the start, and lower the rate or clip.",
    );
  return note(
    `After ${count(steps, "step")} the loss is `,
    html("b", { class: "loss" }, precise(last)),
    `, from ${precise(first)}. `,
    last > first && "It has risen: a step that is too long overshoots. ",
    run.drawing.free && "Those two run free; the curve is under teacher forcing. ",
    "This fits the batch on screen, and says nothing about other input.",
  );
}
