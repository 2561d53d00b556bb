// Starts the Train page.

import { mountBoard } from "lens/train/board.js";
import { mountData } from "lens/train/data.js";
import { mountRecipe } from "lens/train/recipe.js";
import { mountRunning } from "lens/train/running.js";

mountRecipe();
mountBoard();
mountRunning();
mountData();
