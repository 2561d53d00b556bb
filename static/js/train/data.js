// Choosing what to train on: a built-in task, an earlier upload, or a file that is dropped or pasted.

import { ApiError, messageOf, newestOnly, retryAfter, send } from "lens/api.js";
import { fill, find, html } from "lens/dom.js";
import { acceptFiles } from "lens/dropping.js";
import { formOf } from "lens/importing.js";
import { QUESTIONS } from "lens/reading.js";
import { showPreview } from "lens/train/preview.js";
import { state } from "lens/train/state.js";

/** @type {{id: string} | {file: File, hints: Record<string, string>}} */
let choice = { id: location.hash.slice(1) || "negation" };
/** @type {DatasetSummary[]} */
let known = [];
/** @type {DatasetDetails | null} the latest reading of this file that worked, whose controls stay after a refusal */
let last = null;

/** @param {File} file @param {Record<string, string>} fields @returns {Promise<DatasetDetails>} */
function upload(file, fields) {
  return send("POST", "datasets", formOf(file, fields));
}

const open = newestOnly(async (isStale) => {
  const asked = choice;
  document.body.dataset.status = "loading";
  let [dataset, problem, faulty] = /** @type {[DatasetDetails | null, string, string]} */ ([null, "", ""]);
  try {
    dataset = await ("id" in asked
      ? send("GET", `datasets/${encodeURIComponent(asked.id)}`)
      : upload(asked.file, { ...asked.hints, store: "false" }));
  } catch (error) {
    [problem, faulty] = [messageOf(error), error instanceof ApiError ? error.field : ""];
    retryAfter(error, () => choice === asked && open());
  }
  // Any two columns can be read as pairs, which tells what there is to choose from.
  const pairs = {
    encoding: ("file" in asked && asked.hints.encoding) || "",
    task: "translate",
    store: "false",
  };
  const { columns = [] } =
    dataset ?? last ?? (("file" in asked && (await upload(asked.file, pairs).catch(() => null))) || {});
  if (isStale()) return;
  last = dataset ?? last;
  state.dataset = dataset;
  state.datasetId = dataset && (async () => ("id" in asked ? asked.id : store(asked.file, asked.hints)));
  showPreview(
    dataset,
    problem,
    "file" in asked ? { name: asked.file.name, hints: asked.hints, last, columns, faulty, change } : null,
  );
  state.announce("dataset");
  document.body.dataset.status = "ready";
});

/** @param {typeof choice} chosen */
function choose(chosen) {
  if (!("file" in chosen && "file" in choice && chosen.file === choice.file)) last = null;
  choice = chosen;
  history.replaceState(null, "", "id" in chosen ? `train#${chosen.id}` : "train");
  if (!state.runners.some((runner) => runner.isRunning)) state.runners = [];
  state.announce("runners");
  state.complain("");
  showList();
  open();
}

/** Another task reads other columns. @param {string} name @param {string} value */
function change(name, value) {
  if (!("file" in choice)) return;
  const settled = Object.entries(choice.hints).filter(([each]) => each in QUESTIONS || each === "kind");
  const kept = name === "task" || name === "kind" ? Object.fromEntries(settled) : choice.hints;
  // A guess about the kind must not change with the other choices.
  /** @type {Record<string, string>} */
  const kind = last?.kind && name !== "kind" ? { kind: last.kind } : {};
  if (name === "kind") last = null;
  choose({ file: choice.file, hints: { ...kind, ...kept, [name === "forecast" ? "columns" : name]: value } });
}

/** @param {File} file @param {Record<string, string>} hints */
async function store(file, hints) {
  const { id } = await upload(file, hints);
  refreshList();
  return id ?? "";
}

async function refreshList() {
  try {
    known = (await send("GET", "datasets")).datasets;
    showList();
  } catch (error) {
    state.complain(messageOf(error));
  }
}

/** @param {DatasetSummary} dataset */
async function remove({ id, name }) {
  if (!confirm(`Delete the data set “${name}”? Models that were trained on it stay.`)) return;
  await send("DELETE", `datasets/${id}`).catch((error) => state.complain(messageOf(error)));
  if ("id" in choice && choice.id === id) choose({ id: known[0].id ?? "" });
  refreshList();
}

function showList() {
  const list = find("#tasks");
  const hadFocus = list.contains(document.activeElement);
  fill(
    list,
    known
      .filter(({ built_in }) => built_in || !isClassroom())
      .flatMap((dataset) => {
        const id = dataset.id ?? "";
        const isChosen = "id" in choice && choice.id === id;
        return [
          html(
            "button",
            {
              "data-dataset": id,
              "aria-pressed": String(isChosen),
              title: dataset.description,
              onclick: () => choose({ id }),
            },
            dataset.name,
          ),
          isChosen &&
            !dataset.built_in &&
            html("button", { class: "quiet", onclick: () => remove(dataset) }, "delete"),
        ];
      }),
  );
  if (hadFocus) /** @type {HTMLElement | null} */ (list.querySelector('[aria-pressed="true"]'))?.focus();
}

const isClassroom = () => document.body.matches(".classroom");

export function mountData() {
  acceptFiles(find("#file"), (file) => {
    if (isClassroom())
      return state.complain("This is a classroom, so only the built-in tasks are trained on.");
    choose({ file, hints: {} });
    find("#preview").scrollIntoView({ block: "nearest" });
  });
  const pasted = /** @type {HTMLTextAreaElement} */ (find("#pasted"));
  pasted.addEventListener("input", () => {
    const isStillPasted = "file" in choice && choice.file.name === "Pasted text";
    const hints = "file" in choice && isStillPasted ? choice.hints : {};
    if (pasted.value.trim()) choose({ file: new File([pasted.value], "Pasted text"), hints });
  });
  refreshList();
  open();
}
