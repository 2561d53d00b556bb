// The text boxes: sentences, with word:Label where each word has an answer, and the answers to whole sentences.

import { releasedSettings } from "lens/controls/examples.js";
import { adjust, generates, readoutOf } from "lens/controls/sensible.js";
import { find } from "lens/dom.js";
import { edits } from "lens/model/edits.js";
import { assumptionsOf, isStored, mediumOf, storedModel, tokenizerOf } from "lens/model/stored.js";
import { store } from "lens/store.js";

// A label starts with a letter, so 10:30 and http://… stay words.
const LABELLED = /^(.+):(\p{L}[\p{L}\p{M}\p{N}_-]*)(\p{P}*)$/u;
const WORD_OR_MARK = /[\p{L}\p{M}\p{N}_]+(?:['’][\p{L}\p{M}\p{N}_]+)*|\S/gu;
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

  /** @param {Record<string, Json>} changes */
  const type = (changes) => {
    isTyping = true;
    const typed = read(sentences.value, answers.value, store.request);
    const isScored = Boolean(typed.targets ?? typed.target_texts);
    const wasScored = Boolean(store.request.targets ?? store.request.target_texts);
    // A swap names a place among the old words.
    const kept = isScored === wasScored ? edits().filter((edit) => !edit?.swap) : [];
    adjust(
      {
        edits: kept.length ? kept : undefined,
        ...changes,
        ...typed,
        decoder_ids: undefined,
        labels: undefined,
      },
      { example: "" },
    );
    isTyping = false;
  };
  sentences.addEventListener("input", () => {
    if (lines(sentences.value).join("\n").trim() === written(store.request)[0]) return;
    const numeric = store.request.inputs && {
      inputs: undefined,
      weights: undefined,
      "model.output": undefined,
    };
    type({ ...releasedSettings(), ...numeric, ids: undefined });
  });
  answers.addEventListener("input", () => type({}));

  store.on(["request"], () => {
    const { request } = store;
    const [first, second] = TITLES[readoutOf(request)] ?? TITLES.each_step;
    find('[for="sentences"] b').textContent = first;
    find('[for="answers"] b').textContent = second;
    find("#answers-field").hidden =
      !second ||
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
    if (!isTyping) [sentences.value, answers.value] = written(request);
  });
}

/** @param {string} text */
function lines(text) {
  return text.split("\n").filter((line) => /[^\s\p{Cc}\p{Cf}]/u.test(line));
}

/** @param {string} sentences @param {string} answers @param {Json} request @returns {Record<string, Json>} */
function read(sentences, answers, request) {
  const [texts, given] = [lines(sentences), lines(answers).map((line) => line.trim())];
  if (generates(request))
    return { texts, targets: undefined, target_texts: given.length ? given : undefined };
  if (readoutOf(request) !== "each_step") {
    const missing = (request.inputs ?? request.ids ?? texts).slice(given.length).map(() => null);
    const asNumbers = (/** @type {string} */ answer) =>
      answer
        .split(/[\s,;]+/)
        .filter(Boolean)
        .map(Number);
    const answers = assumptionsOf(request).output === "linear" ? given.map(asNumbers) : given;
    const isWordless = texts.length === 0 && isStored(request) && !request.texts;
    return {
      texts: isWordless || mediumOf(request) ? request.texts : texts,
      targets: given.length ? [...answers, ...missing] : undefined,
    };
  }
  if (tokenizerOf(request) !== "words") return { texts, targets: undefined };
  const rows = texts.map((line) => line.trim().split(/\s+/).flatMap(labelled));
  if (!rows.flat().some(([, label]) => label)) return { texts, targets: undefined };
  return {
    texts: rows.map((row) => row.map(([word]) => word)),
    targets: rows.map((row) => row.map(([, label]) => label)),
  };
}

/** @param {string} piece @returns {[word: string, label: string | null][]} */
function labelled(piece) {
  const [, word, label, marks = piece] = piece.match(LABELLED) ?? [];
  /** @type {[string, null][]} */
  const others = (marks.toLowerCase().match(WORD_OR_MARK) ?? []).map((token) => [token, null]);
  return word ? [[word.toLowerCase(), label], ...others] : others;
}

/** The inverse of `read`. @param {Json} request @returns {[string, string]} */
function written(request) {
  /** @param {Json} sentence @param {Json} labels */
  const line = (sentence, labels) => {
    if (!Array.isArray(sentence) && !Array.isArray(labels)) return String(sentence);
    const words = Array.isArray(sentence) ? sentence : String(sentence).split(" ");
    return words
      .map((word, at) =>
        Array.isArray(labels) && typeof labels[at] === "string" ? `${word}:${labels[at]}` : word,
      )
      .join(" ");
  };
  /** @type {Json[][]} */
  const [texts, answers] = [
    request.texts ?? [],
    request.target_texts ??
      request.targets?.filter(
        (/** @type {Json} */ target) =>
          typeof target === "string" || (Array.isArray(target) && assumptionsOf(request).output === "linear"),
      ) ??
      [],
  ];
  return [
    texts.map((sentence, row) => line(sentence, request.targets?.[row])).join("\n"),
    answers.map((answer) => line(answer, null)).join("\n"),
  ];
}
