// Starts a saved page, whose one run is inside it.

import { ApiError, answerFrom } from "lens/api.js";
import { showOnly } from "lens/controls/parts.js";
import { find } from "lens/dom.js";
import { checked } from "lens/link.js";
import { mountWorkbench } from "lens/mount.js";
import { store } from "lens/store.js";

const { request, view, edited, plain } = JSON.parse(JSON.parse(find("#embedded").textContent ?? ""));

answerFrom(async (route, body) => {
  if (route !== "trace") throw new ApiError("A saved page has no server to ask.", 404);
  return body.edits?.length ? edited : plain;
});
mountWorkbench();
showOnly(["player", "batch", "network", "state", "output", "gradient"]);
store.load(...checked(request, view));
