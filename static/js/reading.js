// What a table can leave in doubt, by the name of the field that settles it.

/** @type {Record<string, {label: string, choices: Record<string, string>}>} */
export const QUESTIONS = {
  day_first: { label: "Dates", choices: { true: "day first", false: "month first" } },
  decimal: {
    label: "Decimal mark",
    choices: { point: "point, as in 1,234.5", comma: "comma, as in 1.234,5" },
  },
  encoding: {
    label: "Encoding",
    choices: { "utf-8": "UTF-8", "utf-16": "UTF-16", "windows-1252": "Windows-1252" },
  },
};
