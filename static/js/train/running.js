// The Train and Stop buttons.

import { messageOf } from "lens/api.js";
import { find } from "lens/dom.js";
import { chosenRecipe } from "lens/train/recipe.js";
import { Runner } from "lens/train/runner.js";
import { state } from "lens/train/state.js";

export function mountRunning() {
  const [train, stop] = ["#train", "#stop"].map((id) => /** @type {HTMLButtonElement} */ (find(id)));
  const isRunning = () => state.runners.some((runner) => runner.isRunning);

  find("#recipe").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isRunning() || !state.datasetId) return;
    train.disabled = true;
    state.complain("");
    try {
      const [recipe, dataset] = [chosenRecipe(), await state.datasetId()];
      const cells = recipe.model.cell === "race" ? ["rnn", "gru", "lstm"] : [recipe.model.cell];
      state.runners = cells.map(
        (cell) =>
          new Runner({ ...recipe, dataset, model: { ...recipe.model, cell } }, () =>
            state.announce("runners"),
          ),
      );
    } catch (error) {
      state.complain(messageOf(error));
    }
    state.announce("runners");
    if (!isRunning()) return;
    stop.focus({ preventScroll: true });
    find("#board").scrollIntoView({ block: "nearest" });
  });
  stop.addEventListener("click", () => {
    for (const runner of state.runners) runner.stop();
  });

  const show = () => {
    const hadFocus = document.activeElement === stop;
    [train.hidden, stop.hidden] = [isRunning(), !isRunning()];
    train.disabled = !state.datasetId;
    if (hadFocus && stop.hidden) train.focus({ preventScroll: true });
  };
  state.on("runners", show);
  state.on("dataset", show);
  state.on("error", () => {
    const error = Object.assign(find("#problem"), { textContent: state.error, hidden: !state.error });
    error.scrollIntoView({ block: "nearest" });
  });
}
