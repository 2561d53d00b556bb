// The Models page: a card for each model, to open, rename, download or delete.

import { ApiError, messageOf, retryAfter, send } from "lens/api.js";
import { facts, scoreLine } from "lens/cards.js";
import { fill, find, html } from "lens/dom.js";
import { acceptFiles } from "lens/dropping.js";
import { count } from "lens/format.js";
import { importFiles } from "lens/importing.js";
import { earlierRuns, forget } from "lens/train/earlier.js";

/** What the Train page calls each setting of a card's recipe. */
const SETTINGS = {
  cell: "cell",
  units: "units",
  embed_dim: "embedding",
  layers: "layers",
  bidirectional: "read in both directions",
  attention: "attention",
  gate_bias: "forget or update bias",
  dropout: "dropout",
  recurrent_dropout: "recurrent dropout",
  output_dropout: "dropout under the output",
  weight_decay: "weight decay",
  smoothing: "targets smoothed by",
  optimizer: "optimizer",
  learning_rate: "learning rate",
  batch_size: "batch size",
  clip: "gradient clipped at",
  chunk: "BPTT truncated at",
  max_words: "words at most",
  validation: "share held out",
  patience: "patience",
  max_seconds: "seconds at most",
  max_steps: "steps at most",
  cooldown: "cooling down for the last",
  seed: "seed",
  best_step: "weights kept from step",
};

/** Makes a change, and then shows the list as it now is. @param {() => Promise<unknown>} [change] */
async function refresh(change) {
  document.body.dataset.status = "loading";
  let problem = "";
  const report = (/** @type {unknown} */ error) => {
    problem = messageOf(error);
  };
  await change?.().catch(report);
  try {
    const [{ models }, trained] = await Promise.all([send("GET", "models"), trainedInClass()]);
    show(models, trained);
  } catch (error) {
    report(error);
    retryAfter(error, () => refresh());
  }
  Object.assign(find("#problem"), { textContent: problem, hidden: !problem }).scrollIntoView({
    block: "nearest",
  });
  document.body.dataset.status = "ready";
}

/** A classroom lists nobody's runs, so this browser's own are asked for by id. @returns {Promise<StoredModel[]>} */
async function trainedInClass() {
  if (!document.body.matches(".classroom")) return [];
  const ids = earlierRuns().flatMap(({ models }) => models);
  // The server keeps only the newest, so one may be gone.
  const answers = await Promise.allSettled(ids.map((id) => send("GET", `models/${id}`)));
  return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
}

/** @param {StoredModel[]} models @param {StoredModel[]} trained */
function show(models, trained) {
  const unlisted = trained.filter(({ id }) => !models.some((model) => model.id === id));
  find("#trained-title").hidden = unlisted.length === 0;
  fill(find("#trained"), unlisted.map(card));
  const own = models.filter((model) => !model.built_in);
  find("#none").hidden = own.length > 0;
  fill(find("#own"), own.map(card));
  fill(find("#built-in"), models.filter((model) => model.built_in).map(card));
}

/** @param {StoredModel} model */
function card(model) {
  const { id, name, built_in, problem, description, score } = model;
  const run = earlierRuns().find(({ models }) => models.includes(id));
  const title = html("h3", {}, html("bdi", {}, name));
  const remove = () =>
    confirm(`Delete “${name}”? This cannot be undone.`) &&
    refresh(() => send("DELETE", `models/${id}`).then(() => forget(id)));
  return html(
    "li",
    { class: "card", "data-model": id },
    title,
    problem
      ? html("p", { class: "problem" }, problem)
      : [
          html(
            "p",
            { class: "hint" },
            `${model.architecture}, ${count(model.parameters, "parameter")}, ${count(Math.ceil(model.bytes / 1000))} kB. Id: `,
            html("code", {}, id),
          ),
          description && html("p", {}, description),
          score && scoreLine(score, model.overlap),
          facts({
            From: model.origin?.format ?? false,
            "Stops before": model.origin?.stopped_at ?? false,
            Weaknesses: model.weaknesses,
            Data: model.data,
            Credit: model.credit,
          }),
          contents(id),
        ],
    html(
      "div",
      { class: "buttons" },
      !problem && html("a", { class: "button primary", href: `./#v=1&model=${id}` }, "Open"),
      run && html("a", { class: "button", href: run.link }, "Curves"),
      html("a", { class: "button", href: `api/v1/models/${id}/file`, download: true }, "Download"),
      !built_in &&
        !problem &&
        html("button", { class: "stores", onclick: () => rename(model, title) }, "Rename"),
      !built_in && html("button", { class: "stores", onclick: remove }, "Delete"),
    ),
  );
}

/** @param {StoredModel} model @param {HTMLElement} title */
function rename({ id, name }, title) {
  const input = html("input", {
    type: "text",
    value: name,
    required: true,
    maxlength: 100,
    "aria-label": "New name",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    refresh(() => send("PATCH", `models/${id}`, { name: input.value }));
  };
  input.addEventListener("keydown", ({ key }) => key === "Escape" && fill(title, html("bdi", {}, name)));
  fill(title, html("form", { class: "buttons", onsubmit }, input, html("button", {}, "Save")));
  input.select();
}

/** @param {string} id */
function contents(id) {
  const body = html("div");
  const ontoggle = () =>
    send("GET", `models/${id}`).then(
      (held) => fill(body, listing(held)),
      (error) => fill(body, messageOf(error)),
    );
  return html("details", { ontoggle }, html("summary", {}, "What the file holds"), body);
}

/** @param {Json} held */
function listing({ weights, words, decoder_words, labels, features, passages, ngrams, recipe }) {
  const rows = Object.entries(weights).map(([name, shape]) =>
    html("tr", {}, html("td", {}, html("code", {}, name)), html("td", {}, shape.join(" × "))),
  );
  const settings = Object.entries(SETTINGS)
    .filter(
      ([name]) => recipe[name] || (recipe[name] === 0 && ["seed", "gate_bias", "best_step"].includes(name)),
    )
    .filter(([name]) => recipe[name] !== "none")
    .map(([name, words]) => (recipe[name] === true ? words : `${words} ${recipe[name]}`));
  return [
    html("table", { class: "examples" }, rows),
    html("p", { class: "hint" }, "Only weights. No H is saved: the state starts afresh for every sentence."),
    facts({
      Vocabulary:
        words > 0 &&
        count(words, "token") + (decoder_words ? `, and ${count(decoder_words)} to answer with` : ""),
      Inputs:
        features.slice(0, 12).join(", ") + (features.length > 12 ? `, and ${features.length - 12} more` : ""),
      Labels: labels.join(", "),
      Passages:
        passages > 0 &&
        `${count(passages, "text")}, for the search by unit. Whoever gets the file can read them.`,
      "N-grams":
        ngrams > 0 &&
        `${count(ngrams)} runs of a few tokens from the training text, with their counts. These can be read too.`,
      Training: settings.join(", "),
    }),
  ];
}

acceptFiles(find("#file"), (_, files) =>
  refresh(async () => {
    const { table } = await importFiles(files);
    if (table)
      throw new ApiError(
        `The model was added. To try it on ${table.name}, open it and drop that there.`,
        422,
      );
  }),
);
refresh();
