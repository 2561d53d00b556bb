// The only module that talks to the server.

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if the server did not answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route under /api/v1
 * @param {Json} body
 * @returns {Promise<Json>}
 */
export async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  // A half-typed emoji is a lone surrogate, which JSON cannot carry.
  const json = JSON.stringify(body, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value,
  );
  const response = await fetch(`api/v1/${route}`, { method: "POST", headers, body: json }).catch(() => {
    throw new ApiError("The server does not answer. Start rnn-lens again; what you typed is kept.", 0);
  });
  const content = await response.json().catch(() => null);
  if (response.ok && content) return content;
  const problem = content?.detail?.[0];
  if (!problem) throw new ApiError(`The server answered ${response.status}. Try again.`, response.status);
  // The core's own messages name their setting; those from type checking do not.
  const isSelfContained = ["value_error", "too_large", "busy"].includes(problem.type);
  throw new ApiError(
    isSelfContained ? problem.msg : `${problem.loc.slice(1).join(".")}: ${problem.msg}`,
    response.status,
  );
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
