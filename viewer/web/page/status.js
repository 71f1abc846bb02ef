// Says how the page is doing. Messages may hold a peer's words, so they only ever go in as text.

/** @typedef {"loading" | "waiting" | "playing" | "recovering" | "failed"} State */

/**
 * Nothing replaces a failure.
 * @param {State} state
 * @param {string} message
 */
export function showStatus(state, message) {
  const [line, { dataset }] = [document.querySelector("#status"), document.body];
  if (dataset.state === "failed") return;
  if (dataset.state !== state) dataset.state = state;
  if (line && line.textContent !== message) line.textContent = message;
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
