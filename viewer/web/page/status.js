// Says how the page is doing. Messages may hold a peer's words, so they only ever go in as text.

/** @typedef {"loading" | "waiting" | "playing" | "recovering" | "failed"} State */

/**
 * Shows the page's state and a message. Nothing replaces a failure.
 * @param {State} state
 * @param {string} message
 */
export function showStatus(state, message) {
  const { dataset } = document.body;
  if (dataset.state === "failed") return;
  // This runs at every frame, so it touches the document only when something has changed.
  if (dataset.state !== state) dataset.state = state;
  const line = document.querySelector("#status");
  if (line && line.textContent !== message) line.textContent = message;
}

/**
 * The text of anything that was thrown.
 * @param {unknown} error
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Whether an error is a panic of the Rust code, after which the viewer cannot be used.
 * @param {unknown} error
 */
export function isPanic(error) {
  return typeof WebAssembly !== "undefined" && error instanceof WebAssembly.RuntimeError;
}
