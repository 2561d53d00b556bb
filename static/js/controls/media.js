// The input of a model that reads a table, a picture, a sound or a clip.

import { ApiError, messageOf, newestOnly, send } from "lens/api.js";
import { toast } from "lens/controls/frame.js";
import { adjust } from "lens/controls/sensible.js";
import { fill, find, findAll, html } from "lens/dom.js";
import { fileButton } from "lens/dropping.js";
import { formOf, TABLE } from "lens/importing.js";
import { stackedFrames } from "lens/media/frames.js";
import { keepMaterial, soundOf } from "lens/media/material.js";
import { mountPad } from "lens/media/pad.js";
import { decodedSound, play, record } from "lens/media/sound.js";
import { FRAME_MILLISECONDS, mediumOf, storedModel, storedModels } from "lens/model/stored.js";
import { QUESTIONS } from "lens/reading.js";
import { store } from "lens/store.js";

const RECORDED_SECONDS = 2;
const ONLY_THE_BROWSER_READS = /webm|mp4|m4a|aac|3gp|^video/;

/** @type {{model: StoredModel, file: Blob, hints: Record<string, string>} | null} */
let offered = null;

/** @param {Blob} file @param {StoredModel} model @returns {Promise<[Blob, Record<string, string>]>} */
async function uploadable(file, { medium }) {
  const mostSeconds = Number(find("#media").dataset.seconds);
  if (medium?.kind === "audio" && ONLY_THE_BROWSER_READS.test(file.type))
    return [await decodedSound(file, mostSeconds), {}];
  if (medium?.kind !== "video" || !file.type.startsWith("video/")) return [file, {}];
  const { stacked, frames } = await stackedFrames(file, mostSeconds);
  return [stacked, { steps: String(frames) }];
}

const read = newestOnly(async (isStale) => {
  if (!offered) return;
  const { model, file, hints } = offered;
  document.body.dataset.status = "loading";
  try {
    const [content, fields] = await uploadable(file, model);
    /** @type {Material} */
    const material = await send("POST", "inputs", formOf(content, { model: model.id, ...hints, ...fields }));
    if (isStale() || !offered) return;
    keepMaterial(model.id, material);
    const [texts, targets] = [material.texts ?? undefined, material.targets ?? undefined];
    const row = model.medium?.kind === "series" ? material.inputs.length - 1 : 0;
    adjust({ inputs: material.inputs, texts, targets }, { row, cursor: -1 });
    say(material.notes.join(" "));
  } catch (error) {
    say(messageOf(error), error instanceof ApiError ? error.field : "file");
  } finally {
    if (store.error || JSON.stringify(store.run?.request) === JSON.stringify(store.request))
      document.body.dataset.status = store.error ? "error" : "ready";
  }
});

/** @param {string} message @param {string} [faulty] the field that it blames, whose choices are then offered */
function say(message, faulty) {
  /** @param {string} value */
  const answer = (value) => offered && take(offered.file, { ...offered.hints, [String(faulty)]: value });
  const choices = Object.entries(QUESTIONS[faulty ?? ""]?.choices ?? {});
  const said = fill(
    find("#media-read"),
    message,
    choices.map(([value, text]) => html("button", { onclick: () => answer(value) }, text)),
  );
  said.classList.toggle("problem", faulty !== undefined);
  if (faulty !== undefined && !said.checkVisibility()) toast(message);
}

/** @param {Blob} file @param {Record<string, string>} hints */
function take(file, hints = {}) {
  const model = storedModel(store.request);
  if (!model) return;
  offered = {
    model,
    file,
    hints: { ...hints, columns: /** @type {HTMLInputElement} */ (find("#media-columns")).value },
  };
  read();
}

/** A file that is dropped on the page goes to the open model, or to the built-in one of its kind. @param {File} file */
export async function takesAsInput(file) {
  const open = (!storedModel(store.request)?.origin && mediumOf(store.request)?.kind) || "";
  const isTable =
    (TABLE.test(file.name) || /\.txt$/i.test(file.name)) && ["series", "sensors"].includes(open);
  const type = (await isAnimated(file)) ? "video" : file.type.split("/")[0];
  const kind = isTable ? open : { image: "images", audio: "audio", video: "video" }[type];
  const model = storedModels.find(({ medium }) => medium?.kind === kind);
  if (!kind || !model) return false;
  if (kind !== open) {
    store.load(model.example);
    toast(`“${file.name}” was given to ${model.name}, which reads files of its kind.`);
  }
  take(file);
  return true;
}

/** A GIF has a control block before each frame, and a PNG or a WebP says so near its start. @param {File} file */
async function isAnimated(file) {
  if (!/^image\/(gif|a?png|webp)$/.test(file.type)) return false;
  const bytes = new TextDecoder("latin1").decode(await file.slice(0, 4e6).arrayBuffer());
  if (file.type === "image/gif") return bytes.split("!ù\x04").length > 2;
  return /acTL|ANIM/.test(bytes.slice(0, 200));
}

function reverse() {
  const { inputs, targets } = store.request;
  const unlabelled = targets?.with(store.row, null);
  adjust({
    inputs: inputs.with(store.row, inputs[store.row].toReversed()),
    targets: unlabelled?.some(Boolean) ? unlabelled : undefined,
  });
}

function playSound() {
  const { run, row } = store;
  const sound = run && soundOf(run, row);
  if (!run || !sound) return;
  const steps = [...run.reply.mask[row].keys()].filter((step) => run.isReal("encoder", row, step));
  play(sound, (elapsed) => {
    const step = steps[Math.min(steps.length - 1, Math.floor(elapsed / FRAME_MILLISECONDS))];
    if (store.run === run) store.look({ cursor: run.moments.of(run.lanes[0], step) });
  });
}

async function recordSound() {
  const button = /** @type {HTMLButtonElement} */ (find("#record"));
  button.disabled = true;
  await record(RECORDED_SECONDS, () => say("Listening for two seconds. Speak now.")).then(take, (error) =>
    say(messageOf(error), "file"),
  );
  button.disabled = false;
}

export function mountMedia() {
  const section = find("#media");
  const wipe = mountPad(find("#pad"), take);
  find("#wipe").addEventListener("click", wipe);
  find("#reverse").addEventListener("click", reverse);
  find("#listen").addEventListener("click", playSound);
  find("#record").addEventListener("click", recordSound);
  find(".buttons", section).append(fileButton("Choose a file", "media-file", (file) => take(file)));
  const pasted = /** @type {HTMLTextAreaElement} */ (find("#media-pasted"));
  pasted.addEventListener("input", () => pasted.value.trim() && take(new Blob([pasted.value])));
  find("#media-columns").addEventListener("change", () => offered && take(offered.file, offered.hints));

  /** @type {StoredModel | undefined} */
  let shown;
  store.on(["request"], () => {
    const model = storedModel(store.request);
    section.hidden = !model?.medium || Boolean(model.origin);
    if (model === shown) return;
    [shown, offered, pasted.value] = [model, null, ""];
    wipe();
    say("");
    if (model?.medium && document.activeElement === find("#open-gallery"))
      requestAnimationFrame(() => section.scrollIntoView({ block: "nearest" }));
    for (const part of findAll("[data-for]", section))
      part.hidden = !part.dataset.for?.includes(model?.medium?.kind ?? "none");
    pasted.placeholder = `…or paste rows of: ${model?.features.slice(0, 8).join(", ")}`;
  });
  store.on(["run", "row", "material"], () => {
    const { run } = store;
    find("#listen").toggleAttribute("disabled", !(run?.medium && soundOf(run, store.row)));
  });
}
