// The names of the times that a forecast is for.

import { range } from "lens/dom.js";

const DATE = /^\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?$/;

/**
 * Past the end of the line, a time is named only if the last ones were evenly spaced.
 * @param {string[]} times @param {number} first @param {number} count
 */
export function timesFrom(times, first, count) {
  const next = continuation(times.slice(-24));
  return range(first, first + count).map((row) => {
    const ahead = row - times.length + 1;
    return times[row] ?? next?.(ahead) ?? `${ahead} after ${times.at(-1)}`;
  });
}

/** @param {string[]} times @returns {((ahead: number) => string) | null} */
function continuation(times) {
  const last = times[times.length - 1];
  if (times.every((time) => /^#?\d+$/.test(time))) {
    const next = evenly(times.map((time) => Number(time.replace("#", ""))));
    return next && ((ahead) => last.replace(/\d+/, String(next(ahead))));
  }
  if (!times.every((time) => DATE.test(time))) return null;
  const months = evenly(times.map((time) => 12 * Number(time.slice(0, 4)) + Number(time.slice(5, 7)) - 1));
  const isSameDay = times.every((time) => time.slice(7) === last.slice(7)) && Number(last.slice(8, 10)) <= 28;
  if (months && isSameDay)
    return (ahead) =>
      new Date(Date.UTC(0, months(ahead) - 12 * 1900)).toISOString().slice(0, 7) + last.slice(7);
  const moments = evenly(
    times.map((time) => Date.parse(time.length > 10 ? `${time.replace(" ", "T")}Z` : time)),
  );
  return (
    moments &&
    ((ahead) => new Date(moments(ahead)).toISOString().slice(0, last.length).replace("T", last[10]))
  );
}

/** @param {number[]} numbers @returns {((ahead: number) => number) | null} */
function evenly(numbers) {
  const gap = numbers[1] - numbers[0];
  const isEven = gap > 0 && numbers.every((number, at) => number === numbers[0] + at * gap);
  return isEven ? (ahead) => numbers[numbers.length - 1] + ahead * gap : null;
}
