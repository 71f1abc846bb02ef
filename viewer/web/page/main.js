// Starts the viewer, and draws at each animation frame.

import { keep } from "./assets.js";
import { Display } from "./display.js";
import { listen } from "./input.js";
import { linkQuery } from "./session.js";
import { stayConnected } from "./reconnect.js";
import { messageOf, showStatus } from "./status.js";
import load, { Link, Viewer } from "./viewer.js";

const ELSEWHERE = "Use a current Chrome, Edge or Firefox, or watch with `emberline view`.";

function checkBrowser() {
  if (!isSecureContext) {
    throw new Error(
      "Browsers allow WebTransport only on a secure page. Open this one over HTTPS, or as localhost on the daemon's machine.",
    );
  }
  if (typeof WebTransport === "undefined") throw new Error(`This browser has no WebTransport. ${ELSEWHERE}`);
  if (typeof WebAssembly === "undefined") throw new Error(`This browser has no WebAssembly. ${ELSEWHERE}`);
}

/**
 * @param {Viewer} viewer
 * @param {Display} display
 * @param {AbortSignal} stopped
 */
async function drawEachFrame(viewer, display, stopped) {
  while (!stopped.aborted) {
    if (display.isLost(viewer)) {
      showStatus("recovering", "The graphics device was lost. Opening another…");
      await display.recover(viewer);
    }
    try {
      viewer.frame(...display.measure());
      display.noteFrame();
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError || !display.isLost(viewer)) throw error;
    }
    const { trouble } = viewer;
    showStatus(trouble === undefined && viewer.isReady ? "playing" : "waiting", trouble ?? "");
    display.dispatchEvent(new Event("frame"));
    await new Promise(requestAnimationFrame);
  }
}

/** @param {AbortSignal} stopped */
async function run(stopped) {
  checkBrowser();
  await load();
  const link = new Link(linkQuery());
  document.title = `${link.stage} – Emberline`;
  const stage = /** @type {HTMLElement} */ (document.querySelector("#stage"));
  const display = new Display(stage, link.backends);
  const viewer = new Viewer(link, await display.open(), keep);
  Object.assign(globalThis, { emberline: { summary: () => ({ ...JSON.parse(viewer.summary()), backend: display.backend }) } });
  listen(stage, viewer, () => display.measure()[2], stopped);
  await Promise.all([drawEachFrame(viewer, display, stopped), stayConnected(viewer, display, stopped)]);
}

const stop = new AbortController();
run(stop.signal).catch((error) => {
  const isPanic = typeof WebAssembly !== "undefined" && error instanceof WebAssembly.RuntimeError;
  const message = isPanic ? "The viewer crashed; the browser's console says why. Reload to go on." : messageOf(error);
  showStatus("failed", message.charAt(0).toUpperCase() + message.slice(1));
  stop.abort();
});
