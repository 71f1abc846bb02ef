// Requests to the daemon, with the operator's token.

const TOKEN = "emberline-token";
/** The daemon sends an event more often than this. */
const SILENCE_MS_MAX = 3000;

/** The daemon answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} token It lasts as long as the tab. */
export const signIn = (token) => sessionStorage.setItem(TOKEN, token.trim());

/** @param {Record<string, string | number | null | undefined>} values Empty ones are left out. */
export const query = (values) => new URLSearchParams(Object.entries(values).flatMap(([key, value]) => (value == null || value === "" ? [] : [[key, String(value)]]))).toString();

/** @param {string} stage */
export const stagePath = (stage) => `stages/${encodeURIComponent(stage)}`;

/** It has no token, so it is safe to copy. @param {string} stage A stage, or a recording. @param {Record<string, string | number | null>} more */
export const viewLink = (stage, more = {}) => `view?${query({ stage, ...more })}`;

export const isSignedIn = () => Boolean(sessionStorage.getItem(TOKEN));

/** Adds a short-lived token that views that stage alone. The operator's own never goes into an address. @param {string} link */
export async function withViewToken(link) {
  const url = new URL(link, location.href);
  const { token } = await ask(`${stagePath(url.searchParams.get("stage") ?? "")}/link`, "POST");
  url.hash = query({ token });
  return url.href;
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${encodeURIComponent(token)}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

/** @param {string} path @param {string} method @param {object} [body] @returns {Promise<any>} */
export async function ask(path, method = "GET", body = undefined) {
  const response = await send(path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(10_000) });
  return response.status === 204 ? null : response.json();
}

/**
 * Reads server-sent events until they fail. EventSource cannot send a token in a header.
 * @param {Record<string, string>} wanted @param {AbortSignal} left @param {(update: Update) => void} take
 */
export async function follow(wanted, left, take) {
  const silent = new AbortController();
  const watch = () => setTimeout(() => silent.abort(), SILENCE_MS_MAX);
  let [timer, text] = [watch(), ""];
  try {
    const { body } = await send(`live?${new URLSearchParams(wanted)}`, { signal: AbortSignal.any([left, silent.signal]) });
    const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      const events = (text + read.value).split("\n\n");
      text = events.pop() ?? "";
      const latest = events.at(-1);
      if (latest) take(JSON.parse(latest.replace(/^data: ?/, "")));
      timer = watch();
    }
    throw new Error("the stream ended");
  } finally {
    clearTimeout(timer);
    silent.abort();
  }
}
