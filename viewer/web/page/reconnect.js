// Keeps a session open for as long as the page can be seen.

import { runSession } from "./session.js";
import { isPanic, messageOf } from "./status.js";

/** The wait before the first attempt to reconnect. It doubles with each failure. */
const WAIT_MS_MIN = 250;
/** The longest wait before an attempt to reconnect. */
const WAIT_MS_MAX = 2000;
/** A page that has been hidden for this long lets its session go, so that it costs neither end anything. */
const HIDDEN_MS_MAX = 5000;
/** A session that has lasted this long has worked, and its end starts the count of attempts afresh. */
const PROVING_MS = 5000;

/**
 * Waits until the page can be seen, or until `stopped`.
 * @param {AbortSignal} stopped
 */
async function untilVisible(stopped) {
  while (document.hidden && !stopped.aborted) {
    const waiting = new AbortController();
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { signal: waiting.signal });
      stopped.addEventListener("abort", resolve, { signal: waiting.signal });
    });
    waiting.abort();
  }
}

/**
 * Aborts a session once the page has been hidden for long enough.
 * @param {AbortController} session
 */
function abortWhenHidden(session) {
  let timer = 0;
  const restartTimer = () => {
    clearTimeout(timer);
    if (document.hidden) timer = setTimeout(() => session.abort(new Error("the page was hidden")), HIDDEN_MS_MAX);
  };
  document.addEventListener("visibilitychange", restartTimer, { signal: session.signal });
  session.signal.addEventListener("abort", () => clearTimeout(timer));
}

/**
 * Whether a session ended for a reason that no new session would mend.
 * @param {unknown} cause
 */
function isFinal(cause) {
  return isPanic(cause) || (cause instanceof Error && cause.name === "FinalError");
}

/**
 * The wait before an attempt, in milliseconds.
 * @param {number} attempt The attempt's number, from 1.
 */
function backoffMs(attempt) {
  const longest = Math.min(WAIT_MS_MIN * 2 ** (attempt - 1), WAIT_MS_MAX);
  // Up to a half is taken off at random, so that a restarted daemon's viewers do not all come at once.
  return longest * (1 - Math.random() / 2);
}

/**
 * Runs one session after another. It ends only by throwing what no new session would mend, or once `stopped`.
 * @param {import("./session.js").Client} client
 * @param {AbortSignal} stopped Once it is aborted, the viewer is never called again.
 */
export async function stayConnected(client, stopped) {
  let attempt = 0;
  for (;;) {
    await untilVisible(stopped);
    if (stopped.aborted) return;

    const session = new AbortController();
    stopped.addEventListener("abort", () => session.abort(), { signal: session.signal });
    abortWhenHidden(session);
    const began = performance.now();
    const { cause, wasWelcomed } = await runSession(client, session);
    if (stopped.aborted) return;
    if (isFinal(cause)) throw cause;

    const hasWorked = wasWelcomed && performance.now() - began > PROVING_MS;
    attempt = hasWorked ? 1 : attempt + 1;
    client.viewer.disconnect(`reconnecting, attempt ${attempt}: ${messageOf(cause)}`);
    await new Promise((resolve) => setTimeout(resolve, backoffMs(attempt)));
  }
}
