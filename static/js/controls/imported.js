// Somebody's own model: opening its file, and changing what had to be assumed about it.

import { ApiError, messageOf, send } from "lens/api.js";
import { toast } from "lens/controls/frame.js";
import { takesAsInput } from "lens/controls/media.js";
import { takeNumbers } from "lens/controls/numbers.js";
import { adjust } from "lens/controls/sensible.js";
import { fill, find, html } from "lens/dom.js";
import { acceptFiles, fileButton } from "lens/dropping.js";
import { formOf, holdsAModel, importFiles, roleOf, TABLE } from "lens/importing.js";
import { assumptionsOf, known, mediumOf, storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";

/** @type {Record<string, string>} */
const NAMES = {
  final: "final state",
  last_step: "output[:, -1]",
  each_step: "every step",
  mean: "mean of steps",
  max: "max of steps",
  keras2_hard_sigmoid: "hard, Keras 2",
  hard_sigmoid: "hard, Keras 3",
  keras_tokenizer: "Keras Tokenizer",
  keras_text_vectorization: "TextVectorization",
  linear: "none",
};
/** @type {Record<string, [label: string, choices?: string[]]>} */
const FIELDS = {
  readout: ["Read out", ["final", "last_step", "each_step", "mean", "max"]],
  output: ["Output", ["linear", "softmax", "sigmoid"]],
  activation: ["Cell activation", ["tanh", "relu", "sigmoid", "linear"]],
  gate_activation: ["Gates", ["sigmoid", "keras2_hard_sigmoid", "hard_sigmoid"]],
  before_cells: ["Before the cells", ["relu", "linear", "tanh"]],
  before_head: ["Before Dense", ["linear", "relu", "tanh"]],
  hidden_activation: ["Between Dense", ["relu", "linear", "tanh", "sigmoid"]],
  normalize_first: ["Normalize, then activate"],
  mask: ["Mask the padding"],
  padding: ["Padding", ["pre", "post"]],
  truncating: ["Truncating", ["pre", "post"]],
  max_len: ["max_len (0: longest)"],
  padding_id: ["Id of the padding"],
  zero_is_padding: ["That id is never a word"],
  tokenizer: ["Tokenizer", ["words", "characters", "keras_tokenizer", "keras_text_vectorization"]],
  id_offset: ["Add to each id"],
  one_hot: ["One-hot input"],
  forecast: ["Forecasts column (0: none)"],
  labels: ["Labels"],
};

/** @param {Json} changes to the assumptions of the open model @param {Record<string, Json>} more to the request */
export function assume(changes, more = {}) {
  // Answers that were typed for one kind of output may not fit another.
  const unfitting = ["readout", "output", "labels", "forecast"].some((name) => name in changes) && {
    targets: undefined,
  };
  const hadAnswers = Boolean(store.request.targets) && !mediumOf(store.request); // a table's come back by themselves
  adjust({ "model.assumptions": { ...store.request.model.assumptions, ...changes }, ...unfitting, ...more });
  if (unfitting && hadAnswers)
    toast(
      "The answers that you typed were taken off, since the output has changed. The browser's Back brings them back.",
    );
}

/** @param {() => Promise<unknown>} act */
async function reporting(act) {
  const problem = Object.assign(find("#import-problem"), { hidden: true });
  document.body.dataset.status = "loading";
  await act().catch((error) => {
    Object.assign(problem, { textContent: messageOf(error), hidden: false }).scrollIntoView({
      block: "nearest",
    });
    if (!problem.checkVisibility()) toast(messageOf(error));
  });
  document.body.dataset.status = store.error ? "error" : "ready";
}

/** Writes assumptions into the open model's file, with those that the request has. @param {Json} changes */
export async function keep(changes = {}) {
  const { id, assumptions } = store.request.model;
  showChanged(await send("PATCH", `models/${id}`, { assumptions: { ...assumptions, ...changes } }));
}

/** The open model's file has changed. Input that was made up for it, or no longer fits, is made anew. @param {StoredModel} model */
function showChanged(model) {
  const { request } = store;
  const before = storedModel(request);
  known(model);
  const isMadeUp = ["texts", "inputs"].every(
    (name) => JSON.stringify(request[name]) === JSON.stringify(before?.example[name]),
  );
  const isUnfit =
    before?.features.length !== model.features.length ||
    (!before.assumptions.tokenizer && model.assumptions.tokenizer);
  if (isMadeUp || isUnfit) store.load(model.example, { tool: store.view.tool });
  else
    adjust({
      "model.assumptions": undefined,
      ...(request.inputs && !model.medium && { texts: undefined, targets: undefined }),
    });
  store.rerun();
}

/** @param {File[]} files a model with what belongs to it, or more for the open one */
async function takeFiles(files) {
  const open = storedModel(store.request);
  if (!open?.origin && files.every(({ name }) => TABLE.test(name) || /\.txt$/i.test(name)))
    throw new ApiError(
      `“${files[0].name}” holds data, and no model. To learn from it, drop it on the Train page. To forecast a series with a model that is trained already, open that model first.`,
      422,
    );
  if (!open?.origin || (await holdsAModel(files))) {
    const { model, table } = await importFiles(files);
    store.load(known(model).example, { tool: "diagnosis" });
    if (table) await takeNumbers(table);
    return;
  }
  const roles = await Promise.all(files.map(roleOf));
  if (roles.includes("architecture") || roles.includes("data"))
    throw new ApiError(
      "This file says what the weights are. Drop it together with the model's file again.",
      422,
    );
  for (const [at, file] of files.entries()) {
    const readsNumbers =
      open.features.length > 0 &&
      (roles[at] === "table" || (open.features.length === 1 && roles[at] !== "scaler"));
    if (readsNumbers) await takeNumbers(file);
    else await addTo(open, roles[at] === "scaler" ? "scaler" : "vocabulary", file);
  }
}

/** @param {StoredModel} model @param {"scaler" | "vocabulary"} part @param {File} file */
async function addTo({ id }, part, file) {
  if (store.request.model.assumptions) await keep();
  showChanged(await send("POST", `models/${id}/${part}`, formOf(file)));
}

export function mountImported() {
  acceptFiles(find("#model-file"), async (first, files) => {
    if (files.length > 1 || !(await takesAsInput(first))) reporting(() => takeFiles(files));
  });

  const section = find("#assumptions");
  // Above the pictures, since the settings may be out of sight.
  const partial = html("p", { id: "partial-import", class: "problem", role: "status", hidden: true });
  const unkept = html("p", { id: "unkept", class: "notice", role: "status", hidden: true });
  find("#overflow").after(partial, unkept);
  const keepAll = () =>
    reporting(async () => {
      await keep();
      toast("Kept. The model now opens this way.");
    });
  store.on(["request"], () => {
    const model = storedModel(store.request);
    Object.assign(partial, { hidden: !model?.missing, textContent: model?.missing ?? "" });
    const changed = Object.keys(store.request.model?.assumptions ?? {}).map(
      (name) => FIELDS[name]?.[0] ?? name,
    );
    fill(
      unkept,
      `Changed for this run only: ${changed.join(", ")}. `,
      html("button", { class: "primary stores", onclick: keepAll }, "Keep these"),
    ).hidden = changed.length === 0;
    section.hidden = !model?.origin;
    if (!model?.origin) return;
    const focused = section.querySelector(":focus")?.id;
    const { format, guessed, notes } = model.origin;
    const now = assumptionsOf(store.request);
    /** @param {string} name @param {Json} value */
    const change = (name, value) =>
      // These change what the model reads, so they cannot wait in a request.
      name === "one_hot" || (name === "forecast" && !model.medium)
        ? reporting(() => keep({ [name]: value }))
        : assume({ [name]: value });
    fill(
      section,
      html("h2", {}, "Assumptions ", html("small", {}, format)),
      html(
        "ul",
        { class: "notes hint" },
        notes.map((note) => html("li", {}, note)),
      ),
      guessed.length > 0 &&
        html(
          "p",
          { class: "hint" },
          "The file does not say those marked ?. To find them, ask “Does it match my framework?”",
        ),
      Object.keys(FIELDS).map(
        (name) =>
          name in now && field(name, now[name], guessed.includes(name), (value) => change(name, value)),
      ),
      html(
        "p",
        { class: "buttons" },
        model.features.length !== 1 &&
          fileButton(
            "tokenizer" in now ? "Another vocabulary" : "Add a vocabulary",
            "vocabulary-file",
            (file) => reporting(() => addTo(model, "vocabulary", file)),
          ),
        model.features.length > 0 &&
          fileButton("Add a scaler", "scaler-file", (file) => reporting(() => addTo(model, "scaler", file))),
      ),
    );
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  });
}

/** @param {string} name @param {Json} value @param {boolean} isGuess @param {(value: Json) => void} change */
function field(name, value, isGuess, change) {
  const [label, choices] = FIELDS[name];
  const id = `assume-${name}`;
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => {
    if (name === "labels")
      change(
        target.value
          .split(",")
          .map((each) => each.trim())
          .filter(Boolean),
      );
    else
      change(
        target.type === "checkbox"
          ? target.checked
          : target.type === "number"
            ? Math.round(target.valueAsNumber || 0)
            : target.value,
      );
  };
  const control = choices
    ? html(
        "select",
        { id, onchange },
        [...new Set([...choices, value])].map((each) =>
          html("option", { value: each, selected: each === value }, NAMES[each] ?? each),
        ),
      )
    : typeof value === "boolean"
      ? html("input", { id, onchange, type: "checkbox", role: "switch", checked: value })
      : html("input", {
          id,
          onchange,
          type: name === "labels" ? "text" : "number",
          value: String(value),
          placeholder: name === "labels" && "bad, good",
        });
  return html(
    "label",
    { class: "field" },
    html("span", {}, label, isGuess && html("b", { class: "guess", title: "The file does not say" }, " ?")),
    control,
  );
}
