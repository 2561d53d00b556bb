// Starts the Train page.

import { mountBoard } from "lens/train/board.js";
import { mountData, openData } from "lens/train/data.js";
import { followLink } from "lens/train/link.js";
import { mountRecipe, openSettings } from "lens/train/recipe.js";
import { mountRunning, openRun } from "lens/train/running.js";
import { state } from "lens/train/state.js";
import { mountWaiting } from "lens/train/waiting.js";

mountRecipe();
mountBoard();
mountWaiting();
mountRunning();
mountData();
followLink((link) => {
  state.complain("");
  openSettings(link.settings);
  openData(link);
  openRun(link.run);
});
