// Requests to the daemon, with the operator's token.

const TOKEN_KEY = "emberline-token";
/** The daemon sends an event more often than this, so a longer silence means that the stream is lost. */
const SILENCE_MS_MAX = 3000;
const REQUEST_TIMEOUT_MS = 10_000;
const NO_CONTENT = 204;

/** The daemon answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Keeps an operator's token for as long as the tab lasts.
 * @param {string} token
 */
export function signIn(token) {
  sessionStorage.setItem(TOKEN_KEY, token.trim());
}

export function isSignedIn() {
  return Boolean(sessionStorage.getItem(TOKEN_KEY));
}

/**
 * A query string, without the values that are empty.
 * @param {Record<string, string | number | null | undefined>} values
 */
export function query(values) {
  const parameters = new URLSearchParams();
  for (const [key, value] of Object.entries(values)) {
    if (value != null && value !== "") parameters.append(key, String(value));
  }
  return parameters.toString();
}

/** @param {string} stage */
export function stagePath(stage) {
  return `stages/${encodeURIComponent(stage)}`;
}

/**
 * The link to the picture of a stage or a recording. It has no token, so it is safe to copy.
 * @param {string} stage
 * @param {Record<string, string | number | null>} options
 */
export function viewLink(stage, options = {}) {
  return `view?${query({ stage, ...options })}`;
}

/**
 * Adds a short-lived token that views the link's stage alone. The operator's own never goes into an address.
 * @param {string} link
 */
export async function withViewToken(link) {
  const url = new URL(link, location.href);
  const stage = url.searchParams.get("stage") ?? "";
  const { token } = await ask(`${stagePath(stage)}/link`, "POST");
  url.hash = query({ token });
  return url.href;
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options) {
  /** @type {Record<string, string>} */
  const headers = { "content-type": "application/json" };
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) headers.authorization = `Bearer ${encodeURIComponent(token)}`;

  const response = await fetch(`api/${path}`, { ...options, headers });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

/**
 * Makes one request of the API, and returns its JSON.
 * @param {string} path The path after `api/`.
 * @param {string} method
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(path, method = "GET", body = undefined) {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const response = await send(path, { method, body: JSON.stringify(body), signal });
  return response.status === NO_CONTENT ? null : response.json();
}

/**
 * Reads server-sent events until they fail. This uses `fetch`, since EventSource cannot send a token in a header.
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} leaving The signal that the page no longer wants the stream.
 * @param {(update: Update) => void} onUpdate
 */
export async function follow(parameters, leaving, onUpdate) {
  const silence = new AbortController();
  const startSilenceTimer = () => setTimeout(() => silence.abort(), SILENCE_MS_MAX);
  let timer = startSilenceTimer();
  try {
    const signal = AbortSignal.any([leaving, silence.signal]);
    const response = await send(`live?${new URLSearchParams(parameters)}`, { signal });
    const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      const events = (unfinished + read.value).split("\n\n");
      unfinished = events.pop() ?? "";
      // Each event is whole in itself, so of several that come at once only the last matters.
      const latest = events.at(-1);
      if (latest) onUpdate(JSON.parse(latest.replace(/^data: ?/, "")));
      timer = startSilenceTimer();
    }
    throw new Error("the stream ended");
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}
