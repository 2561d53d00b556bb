// Choosing what to train on: a built-in task, an earlier upload, or a file that is dropped or pasted.

import { ApiError, messageOf, newestOnly, retryAfter, send } from "lens/api.js";
import { fill, find, html } from "lens/dom.js";
import { acceptFiles } from "lens/dropping.js";
import { formOf } from "lens/importing.js";
import { QUESTIONS } from "lens/reading.js";
import { isRace } from "lens/train/cells.js";
import { writeLink } from "lens/train/link.js";
import { showPreview } from "lens/train/preview.js";
import { state } from "lens/train/state.js";

/** @import { Link } from "lens/train/link.js" */
/** @typedef {{id: string} | {file: File, hints: Record<string, string>}} Choice */

// On the first task every cell gets everything right, which makes a dull race.
const [FIRST_TASK, RACE_TASK] = ["negation", "counting"];
const PASTED = "Pasted text";
const SMALL = 20e6; // bytes

/** @type {Choice} */
let choice = { id: "" };
/** Whether the person, or their link, has chosen the data. */
let isPicked = false;
/** @type {Map<string, Choice>} by name, for Back */
const files = new Map();
/** @type {DatasetSummary[]} */
let known = [];
let listProblem = "";
/** @type {DatasetDetails | null} the latest reading of this file that worked, whose controls stay after a refusal */
let last = null;

/** @param {File} file @param {Record<string, string>} fields @returns {Promise<DatasetDetails>} */
function upload(file, fields) {
  return send("POST", "datasets", formOf(file, fields));
}

const open = newestOnly(async (isStale) => {
  const asked = choice;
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
    dataset ??
    last ??
    (("file" in asked && asked.file.size < SMALL && (await upload(asked.file, pairs).catch(() => null))) ||
      {});
  if (isStale()) return;
  last = dataset ?? last;
  state.dataset = dataset;
  state.datasetId = dataset && (async () => ("id" in asked ? asked.id : store(asked)));
  state.isReading = false;
  find("#preview").removeAttribute("aria-busy");
  showPreview(
    dataset,
    problem,
    "file" in asked ? { name: asked.file.name, hints: asked.hints, last, columns, faulty, change } : null,
  );
  state.announce("dataset");
  document.body.dataset.status = "ready";
});

/** @param {Choice} chosen */
function read(chosen) {
  if (!("file" in chosen && "file" in choice && chosen.file === choice.file)) last = null;
  choice = chosen;
  if ("file" in chosen) files.set(chosen.file.name, chosen);
  state.source = "id" in chosen ? { data: chosen.id } : { file: chosen.file.name };
  // Until this is read, the data before it is not to be trained on.
  Object.assign(state, { datasetId: null, isReading: true });
  document.body.dataset.status = "loading";
  find("#preview").setAttribute("aria-busy", "true");
  state.announce("dataset");
  showList();
  open();
}

/** Finished results make way for the preview. Back returns to them. @param {Choice} chosen */
function choose(chosen) {
  isPicked = true;
  state.complain("");
  read(chosen);
  if (!state.run?.isRunning) state.show(null);
  writeLink();
}

/** @param {Link} link */
export function openData({ data, file }) {
  isPicked = Boolean(data || file);
  const pasted = file === PASTED && !files.has(file) ? keptText() : "";
  if (pasted) pastedBox().value = pasted;
  const opened = pasted ? { file: new File([pasted], PASTED), hints: {} } : files.get(file);
  if (file && !opened) state.complain(`A link cannot hold the file “${file}”. Choose it again.`);
  read(opened ?? { id: data || (isRace() ? RACE_TASK : FIRST_TASK) });
}

/** What was pasted in this tab, which outlasts a reload. @param {string} [text] to keep */
function keptText(text) {
  try {
    if (text !== undefined) {
      sessionStorage.removeItem(PASTED); // or an older text would pass for one that does not fit
      sessionStorage.setItem(PASTED, text);
    }
    return sessionStorage.getItem(PASTED) ?? "";
  } catch {
    return ""; // too long to keep, or the browser refuses storage
  }
}

const pastedBox = () => /** @type {HTMLTextAreaElement} */ (find("#pasted"));

/** Another task reads other columns. @param {string} name @param {string} value */
function change(name, value) {
  if (!("file" in choice)) return;
  const settled = Object.entries(choice.hints).filter(([each]) => each in QUESTIONS || each === "kind");
  const kept = name === "task" || name === "kind" ? Object.fromEntries(settled) : choice.hints;
  // A guess about the kind must not change with the other choices.
  /** @type {Record<string, string>} */
  const kind = last?.kind && last.read_as && name !== "kind" ? { kind: last.read_as } : {};
  if (name === "kind") last = null;
  choose({ file: choice.file, hints: { ...kind, ...kept, [name === "forecast" ? "columns" : name]: value } });
}

/** @param {{file: File, hints: Record<string, string>}} chosen */
async function store(chosen) {
  const { id } = await upload(chosen.file, chosen.hints);
  if (choice === chosen) state.source = { data: id ?? "" };
  refreshList();
  return id ?? "";
}

async function refreshList() {
  try {
    known = (await send("GET", "datasets")).datasets;
    showList();
    if (state.error === listProblem) state.complain("");
  } catch (error) {
    listProblem = messageOf(error);
    state.complain(listProblem);
    retryAfter(error, refreshList);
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
              title: dataset.problem ?? dataset.description,
              onclick: () => choose({ id }),
            },
            dataset.name,
            dataset.problem && " (damaged)",
          ),
          isChosen &&
            !dataset.built_in &&
            html("button", { class: "quiet", onclick: () => remove(dataset) }, "delete"),
        ];
      }),
  );
  if (hadFocus)
    /** @type {HTMLElement | null} */ (list.querySelector('[aria-pressed="true"]'))?.focus({
      preventScroll: true,
    });
}

const isClassroom = () => document.body.matches(".classroom");

export function mountData() {
  acceptFiles(find("#file"), (file) => {
    if (isClassroom())
      return state.complain("This is a classroom, so only the built-in tasks are trained on.");
    choose({ file, hints: {} });
    find("#preview").scrollIntoView({ block: "nearest" });
  });
  const pasted = pastedBox();
  pasted.addEventListener("input", () => {
    const hints = "file" in choice && choice.file.name === PASTED ? choice.hints : null;
    keptText(pasted.value);
    if (pasted.value.trim()) choose({ file: new File([pasted.value], PASTED), hints: hints ?? {} });
    else if (hints) choose({ id: FIRST_TASK });
  });
  state.on("settings", () => {
    if (!isPicked && isRace()) choose({ id: RACE_TASK });
  });
  refreshList();
}
