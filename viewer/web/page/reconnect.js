// Keeps a session open for as long as the page can be seen.

import { runSession } from "./session.js";
import { messageOf } from "./status.js";

/** The wait before an attempt starts at the least, and doubles with each failure up to the most. */
const WAIT_MS_MIN = 250;
const WAIT_MS_MAX = 2000;
/** A page that has been hidden for this long lets its session go, so that it costs neither end anything. */
const HIDDEN_MS_MAX = 5000;

/** @type {() => Promise<unknown>} */
const visibilityChange = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/** @param {AbortController} session Aborted once the page has been hidden for long enough. */
function abortWhenHidden(session) {
  let timer = 0;
  const watch = () => {
    clearTimeout(timer);
    if (document.hidden) timer = setTimeout(() => session.abort(new Error("the page was hidden")), HIDDEN_MS_MAX);
  };
  document.addEventListener("visibilitychange", watch, { signal: session.signal });
}

/**
 * Ends only by throwing what no new session would mend, or once `stopped`.
 * @param {import("./viewer.js").Viewer} viewer
 * @param {import("./display.js").Display} display
 * @param {AbortSignal} stopped
 */
export async function stayConnected(viewer, display, stopped) {
  for (let attempt = 1; !stopped.aborted; attempt++) {
    while (document.hidden) await visibilityChange();
    const [session, began] = [new AbortController(), performance.now()];
    stopped.addEventListener("abort", () => session.abort(), { signal: session.signal });
    abortWhenHidden(session);
    const { cause, wasWelcomed } = await runSession(viewer, display, session);
    if (cause instanceof WebAssembly.RuntimeError || (cause instanceof Error && cause.name === "FinalError")) throw cause;
    if (wasWelcomed && performance.now() - began > HIDDEN_MS_MAX) attempt = 1;
    viewer.disconnect(`reconnecting, attempt ${attempt}: ${messageOf(cause)}`);
    // Up to a half is taken off at random, so that a restarted daemon's viewers do not all come at once.
    const wait = Math.min(WAIT_MS_MIN * 2 ** (attempt - 1), WAIT_MS_MAX) * (1 - Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
