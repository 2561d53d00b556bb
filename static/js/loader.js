// Fetches a run whenever the request changes. The old picture stays until the new one is ready.

import { ApiError, messageWhileRetrying, newestOnly, retryAfter } from "lens/api.js";
import { followEdits } from "lens/model/following.js";
import { Run } from "lens/model/run.js";
import { isStored, learnOfModel, storedModel } from "lens/model/stored.js";
import { fetchReply } from "lens/model/supply.js";
import { changed, store } from "lens/store.js";

/** @import { Order } from "lens/model/supply.js" */

/** @type {Order[]} */
const [EVERYTHING, THE_DIAGRAM] = [{}, { wanted: {} }];

export function startLoading() {
  let retry = 0;
  const load = newestOnly(async (isStale) => {
    clearTimeout(retry);
    document.body.dataset.status = "loading";
    try {
      const { request, view } = store;
      if (isStored(request) && !storedModel(request)) {
        await learnOfModel(request.model.id);
        return store.announce("request");
      }
      await followEdits(isStale);
      if (isStale()) return;
      const isEdited = Boolean(request.edits?.length);
      const needsAll = isEdited && view.difference;
      const [run, unedited] = await Promise.all([
        fetchRun(request, view.row, needsAll ? EVERYTHING : stillWanted(request, view.row)),
        isEdited ? fetchUnedited(request, view.row, needsAll) : null,
      ]);
      if (isStale()) return;
      run.compareWith(unedited, view.difference);
      store.showRun(run);
    } catch (error) {
      if (isStale()) return;
      retry = retryAfter(error, load);
      store.showError(messageWhileRetrying(error, retry), error instanceof ApiError ? error.field : "");
    }
    document.body.dataset.status = store.error ? "error" : "ready";
  });

  store.on(["request", "difference"], load);
  store.on(["row"], () => {
    // A large batch arrives a few rows at a time.
    if (store.run && store.row !== Math.min(store.view.row, store.run.rows - 1)) load();
  });
}

/** @param {Json} request @param {number} row @param {Order} order */
export async function fetchRun(request, row, order = THE_DIAGRAM) {
  return new Run(request, await fetchReply(request, { row: Math.max(0, row), ...order }));
}

/** What was on screen of the run before, if this is one of the same model. @param {Json} request @param {number} row */
function stillWanted(request, row) {
  const { run } = store;
  const isSameModel = run && run.request.model?.id === request.model?.id;
  return isSameModel ? run.supply.orderFor(Math.max(0, row)) : THE_DIAGRAM;
}

let uneditedFor = "";

/** One edit after another compares with the same run, which is fetched once. @param {Json} request @param {number} row @param {boolean} needsAll */
function fetchUnedited(request, row, needsAll) {
  const wanted = changed(request, { edits: undefined });
  const last = store.run?.unedited;
  const isSame =
    last &&
    uneditedFor === `${store.revision} ${needsAll}` &&
    JSON.stringify(last.request) === JSON.stringify(wanted) &&
    row >= last.drawing.rows[0] &&
    row < last.drawing.rows[1];
  uneditedFor = `${store.revision} ${needsAll}`;
  return isSame ? last : fetchRun(wanted, row, needsAll ? EVERYTHING : THE_DIAGRAM);
}
