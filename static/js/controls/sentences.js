// The text boxes: sentences, with word:Label where each word has an answer, and the answers to whole sentences.

import { lines, read, rowsOfIds, written } from "lens/controls/answers.js";
import { releasedSettings } from "lens/controls/examples.js";
import { adjust, readoutOf } from "lens/controls/sensible.js";
import { asideFor } from "lens/controls/shapes.js";
import { find } from "lens/dom.js";
import { isStored, mediumOf, storedModel } from "lens/model/stored.js";
import { store } from "lens/store.js";

/** @type {Record<string, [sentences: string, answers: string]>} */
const TITLES = {
  each_step: ["Sentences", ""],
  final: ["Sentences", "A label for each"],
  last_step: ["Sentences", "A label for each"],
  feedback: ["Start words", "What should follow each"],
  decoder: ["Sentences", "A translation of each"],
};

export function mountSentences() {
  const [sentences, answers] = ["#sentences", "#answers"].map(
    (id) => /** @type {HTMLTextAreaElement} */ (find(id)),
  );
  let isTyping = false;
  /** What the request last held. While that stays, the boxes keep their blank lines and their caret. */
  let shown = ["", ""];

  /** @param {Record<string, Json>} changes */
  const type = (changes) => {
    isTyping = true;
    const typed = read(sentences.value, answers.value, store.request);
    adjust(
      {
        ...changes,
        ...typed,
        decoder_ids: storedModel(store.request)?.origin ? store.request.decoder_ids : undefined,
        labels: undefined,
      },
      { example: "", aside: asideFor(typed.texts) },
    );
    isTyping = false;
  };
  sentences.addEventListener("input", () => {
    if (!storedModel(store.request)?.is_stream && lines(sentences.value).join("\n").trim() === shown[0]) {
      // Only blank lines have changed, but answers may be lined up with them.
      if (answers.value.trim().split("\n").includes("")) type({});
      return;
    }
    const numeric = (store.request.inputs ?? store.view.aside.inputs) && {
      inputs: undefined,
      weights: undefined,
      "model.output": undefined,
    };
    type({ ...releasedSettings(), ...numeric, ids: undefined });
  });
  answers.addEventListener("input", () => type({}));
  mountSecondInput();

  store.on(["request"], () => {
    const { request } = store;
    const [first, second] = TITLES[readoutOf(request)] ?? TITLES.each_step;
    const isStream = storedModel(request)?.is_stream;
    find('[for="sentences"] b').textContent = isStream ? "Text" : first;
    find('[for="sentences"] span').textContent = isStream ? "line breaks count too" : "one a line";
    sentences.rows = isStream ? 7 : 4;
    find("#answers-title").textContent = second;
    find("#answers-field").hidden =
      !second ||
      Boolean(storedModel(request)?.captured) ||
      (mediumOf(request)
        ? mediumOf(request)?.kind === "series"
        : !(request.texts || storedModel(request)?.origin));
    const labels = new Set(
      second ? [] : request.targets?.flat().filter((/** @type {Json} */ label) => typeof label === "string"),
    );
    Object.assign(find("#labels-read"), {
      hidden: labels.size === 0 || store.view.example !== "",
      textContent: `Read as labels: ${[...labels].slice(0, 8).join(", ")}. A space after a colon keeps it as text.`,
    });
    find("#labels-hint").hidden = Boolean(second);
    sentences.placeholder = request.texts
      ? "Type a sentence"
      : `This run reads ${request.ids ? "ids" : "vectors"}. Type a sentence to replace them.`;
    const now = written(request);
    if (!isTyping && now.some((text, box) => text !== shown[box])) [sentences.value, answers.value] = now;
    shown = now;
    if (answers.value || !isStored(request)) find("#answers-field").setAttribute("open", "");
  });
}

/** An imported encoder-decoder reads ids of its own. */
function mountSecondInput() {
  const box = /** @type {HTMLTextAreaElement} */ (find("#decoder-ids"));
  box.addEventListener("input", () => box.value.trim() && adjust({ decoder_ids: rowsOfIds(box.value) }));
  store.on(["request"], () => {
    const { request } = store;
    find("#second-input").hidden = !(storedModel(request)?.origin && request.decoder_ids);
    if (request.decoder_ids && !box.matches(":focus"))
      box.value = request.decoder_ids.map((/** @type {number[]} */ row) => row.join(" ")).join("\n");
  });
}
