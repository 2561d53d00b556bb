// The only module that talks to the server.

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if the server did not answer @param {string} field the one at fault */
  constructor(message, status, field = "") {
    super(message);
    this.status = status;
    this.field = field;
  }
}

const RETRY_DELAY = 2000;

/** Calls `again` soon, if the server was away or busy. @param {unknown} error @param {() => void} again @returns {number} the timer */
export function retryAfter(error, again) {
  return error instanceof ApiError && [0, 429].includes(error.status) ? setTimeout(again, RETRY_DELAY) : 0;
}

// The server's own messages name their setting; those from type checking do not.
const SELF_CONTAINED = [
  "value_error",
  "too_large",
  "busy",
  "not_found",
  "built_in",
  "storage",
  "worker",
  "origin",
  "lesson",
  "classroom",
];

const unanswered = () => {
  throw new ApiError("The server does not answer. Start rnn-lens again; what you typed is kept.", 0);
};

/** @param {string} method @param {string} route under /api/v1 @param {Json} body JSON, a form, or nothing @param {AbortSignal} [signal] */
async function respond(method, route, body, signal) {
  // A half-typed emoji is a lone surrogate, which JSON cannot carry.
  const whole = (/** @type {string} */ _, /** @type {Json} */ value) =>
    typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value;
  const content =
    body instanceof FormData
      ? { body }
      : { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body, whole) };
  const response = await fetch(`api/v1/${route}`, { method, signal, ...content }).catch(unanswered);
  if (response.ok) return response;
  const problem = (await response.json().catch(() => null))?.detail?.[0];
  if (!problem && response.status >= 502) unanswered(); // a proxy speaks for it
  if (!problem) throw new ApiError(`The server answered ${response.status}. Try again.`, response.status);
  throw new ApiError(
    SELF_CONTAINED.includes(problem.type) ? problem.msg : `${problem.loc.slice(1).join(".")}: ${problem.msg}`,
    response.status,
    String(problem.loc.at(-1)),
  );
}

/** @param {string} method @param {string} route @param {Json} [body] @returns {Promise<Json>} */
export async function send(method, route, body) {
  const response = await respond(method, route, body);
  return response.status === 204 ? null : response.json().catch(unanswered);
}

/** @type {(route: string, body: Json) => Promise<Json>} */
let answer = (route, body) => send("POST", route, body);

/** @param {string} route @param {Json} body */
export function post(route, body) {
  return answer(route, body);
}

/** A saved page answers for itself. @param {typeof answer} source */
export function answerFrom(source) {
  answer = source;
}

/** @param {string} route @param {Json} body */
export async function download(route, body) {
  return (await respond("POST", route, body)).blob().catch(unanswered);
}

/** The objects of a reply that has one a line, as they come. @param {string} route @param {Json} body @param {AbortSignal} signal @returns {AsyncGenerator<Json>} */
export async function* stream(route, body, signal) {
  const reader = (await respond("POST", route, body, signal)).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  while (reader) {
    const { done, value } = await reader.read().catch(() => ({ done: true, value: "" }));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

/**
 * Makes `job` run for the newest call only: one at a time, with at most one more waiting.
 * The job asks `isStale()` after each wait, and drops its result if a newer call has come.
 * @param {(isStale: () => boolean) => Promise<void>} job
 */
export function newestOnly(job) {
  let asked = 0;
  let isRunning = false;
  return async () => {
    asked += 1;
    if (isRunning) return;
    isRunning = true;
    try {
      for (let started = 0; started !== asked; ) {
        started = asked;
        await job(() => started !== asked);
      }
    } finally {
      isRunning = false;
    }
  };
}

/** @param {unknown} error */
export function messageOf(error) {
  if (error instanceof ApiError) return error.message;
  throw error;
}
