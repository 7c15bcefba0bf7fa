// Calls that give up. A phone that has lost its signal reports no error, it only stops.

export const PATIENCE = 15_000;

/** The server said no, and trying again at once would not change that. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} detail In the page's language.
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * @param {string} url
 * @param {RequestInit} options
 * @param {number} patience For the whole answer, in milliseconds.
 * @returns {Promise<{response: Response, text: string}>}
 */
export async function call(url, options = {}, patience = PATIENCE) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), patience);
  const headers = { "Accept-Language": document.documentElement.lang, ...options.headers };
  try {
    const response = await fetch(url, { ...options, headers, redirect: "manual", signal: deadline.signal });
    return { response, text: await response.text() };
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} url
 * @param {RequestInit} options
 * @param {number} [patience]
 * @returns {Promise<unknown>} The answer's JSON, or nothing for a form that was taken.
 */
export async function post(url, options, patience) {
  const { response, text } = await call(url, { ...options, method: "POST" }, patience);
  if (response.type === "opaqueredirect") return undefined;
  const answer = JSON.parse(text);
  if (response.ok) return answer;
  const mayPass = (response.status >= 500 && response.status !== 507) || response.status === 429 || answer.code === "upload-incomplete";
  throw mayPass ? new Error(answer.detail) : new Refused(response.status, answer.detail);
}
