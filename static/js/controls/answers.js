// Between the two text boxes and the request: sentences, and the answers that each wiring wants for them.

import { generates, readoutOf } from "lens/controls/sensible.js";
import { assumptionsOf, isStored, mediumOf, storedModel, tokenizerOf } from "lens/model/stored.js";

// A label starts with a letter, so 10:30 and http://… stay words.
const LABELLED = /^(.+):(\p{L}[\p{L}\p{M}\p{N}_-]*)(\p{P}*)$/u;
const WORD_OR_MARK = /[\p{L}\p{M}\p{N}_]+(?:['’][\p{L}\p{M}\p{N}_]+)*|\S/gu;

/** @param {string} line */
const isBlank = (line) => !/[^\s\p{Cc}\p{Cf}]/u.test(line);

/** @param {string} text */
export function lines(text) {
  return text.split("\n").filter((line) => !isBlank(line));
}

/** A row a line, or lists as Python prints them. @param {string} text @returns {(number | string)[][]} */
export function rowsOfIds(text) {
  const rows = text.includes("[") ? [...text.matchAll(/\[([^[\]]*)\]/g)].map(([, row]) => row) : lines(text);
  // What is no number goes as it is, for the server to name.
  return rows.map((row) =>
    row
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((id) => (/^\d+\.?$/.test(id) ? Number(id) : id)),
  );
}

/** A blank line is a sentence without an answer, unless the sentences skip that line too. @param {string} sentences @param {string} answers */
function answerLines(sentences, answers) {
  const beside = sentences.trimEnd().split("\n");
  const given = answers
    .split("\n")
    .map((line) => (isBlank(line) ? "" : line.trim()))
    .filter((line, at) => line || !sentences || !isBlank(beside[at] ?? "…"));
  return given.slice(0, given.findLastIndex(Boolean) + 1);
}

/** @param {string} sentences @param {string} answers @param {Json} request @returns {Record<string, Json>} changes to it */
export function read(sentences, answers, request) {
  if (storedModel(request)?.is_stream) return { texts: [sentences], targets: undefined };
  const [texts, given] = [lines(sentences), answerLines(sentences, answers)];
  if (storedModel(request)?.origin && !request.inputs && /^\s*([\w.]+\()?\[[\s\d[]/.test(sentences))
    return { texts: undefined, ids: rowsOfIds(sentences), targets: undefined };
  if (generates(request))
    return { texts, targets: undefined, target_texts: given.length ? given : undefined };
  if (readoutOf(request) === "each_step") {
    if (tokenizerOf(request) !== "words") return { texts, targets: undefined };
    return withWordLabels(texts, texts.map(labelledWords));
  }
  const missing = (request.inputs ?? request.ids ?? texts).slice(given.length).map(() => null);
  /** @param {string} answer */
  const target = (answer) => {
    if (!answer) return null;
    if (assumptionsOf(request).output !== "linear") return answer;
    return answer
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map(Number);
  };
  const isWordless =
    texts.length === 0 && (isStored(request) || request.inputs || request.ids) && !request.texts;
  return {
    texts: isWordless || mediumOf(request) ? request.texts : texts,
    targets: given.length ? [...given.map(target), ...missing] : undefined,
  };
}

/** @param {Json[]} texts @param {[word: string, label: string | null][][]} rows */
export function withWordLabels(texts, rows) {
  if (!rows.flat().some(([, label]) => label)) return { texts, targets: undefined };
  return {
    texts: rows.map((row) => row.map(([word]) => word)),
    targets: rows.map((row) => row.map(([, label]) => label)),
  };
}

/** @param {string} sentence @returns {[word: string, label: string | null][]} */
export function labelledWords(sentence) {
  return sentence
    .trim()
    .split(/\s+/)
    .flatMap((piece) => {
      const [, word, label, marks = piece] = piece.match(LABELLED) ?? [];
      /** @type {[string, string | null][]} */
      const others = (marks.toLowerCase().match(WORD_OR_MARK) ?? []).map((token) => [token, null]);
      return word ? [[word.toLowerCase(), label], ...others] : others;
    });
}

/** @param {Json} sentence a string, or a list of words @param {Json} [labels] one for each word */
export function lineOf(sentence, labels) {
  if (!Array.isArray(sentence) && !Array.isArray(labels)) return String(sentence ?? "");
  const words = Array.isArray(sentence) ? sentence : String(sentence).split(" ");
  return words
    .map((word, at) =>
      Array.isArray(labels) && typeof labels[at] === "string" ? `${word}:${labels[at]}` : word,
    )
    .join(" ");
}

/** The inverse of `read`. @param {Json} request @returns {[sentences: string, answers: string]} */
export function written(request) {
  const isLinear = assumptionsOf(request).output === "linear";
  /** @param {Json} target */
  const shown = (target) => (typeof target === "string" || (isLinear && Array.isArray(target)) ? target : "");
  /** @type {Json[][]} */
  const [texts, answers] = [request.texts ?? [], request.target_texts ?? request.targets?.map(shown) ?? []];
  return [
    texts.map((sentence, row) => lineOf(sentence, request.targets?.[row])).join("\n"),
    answers
      .map((answer) => lineOf(answer))
      .join("\n")
      .trimEnd(),
  ];
}
