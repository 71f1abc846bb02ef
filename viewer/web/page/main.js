// Starts the viewer, and draws at each animation frame.

import { keep, keepVariant, readVariants } from "./assets.js";
import { Display } from "./display.js";
import { listen } from "./input.js";
import { stayConnected } from "./reconnect.js";
import { Speakers } from "./speakers.js";
import { isPanic, messageOf, showStatus } from "./status.js";
import load, { Link, Viewer } from "./viewer.js";

/** Throws, with advice, if the browser cannot run the viewer. */
function checkBrowser() {
  if (typeof WebAssembly === "undefined") {
    throw new Error("This browser has no WebAssembly. Use a current one, or watch with `emberline view`.");
  }
}

/** The link's options, as one query. Those after a `#` reach no server's log, which suits a token. */
function linkQuery() {
  const parts = [location.search.slice(1), location.hash.slice(1)];
  return parts.filter((part) => part !== "").join("&");
}

/**
 * @param {Viewer} viewer
 * @param {Display} display
 */
function drawFrame(viewer, display) {
  try {
    const { width, height, scale } = display.measure();
    viewer.frame(width, height, scale);
    display.noteFrame();
  } catch (error) {
    // A frame may fail because the device was lost, which the next one mends. Any other failure is the end.
    if (isPanic(error) || !display.isLost(viewer)) throw error;
  }
}

/**
 * @param {Viewer} viewer
 * @param {Display} display
 * @param {Speakers} speakers
 * @param {AbortSignal} stopped
 */
async function drawEachFrame(viewer, display, speakers, stopped) {
  while (!stopped.aborted) {
    if (display.isLost(viewer)) {
      showStatus("recovering", "The graphics device was lost. Opening another…");
      await display.recover(viewer);
    }
    drawFrame(viewer, display);
    viewer.playSounds(speakers);
    viewer.takeNewVariants().forEach(keepVariant);

    const { trouble } = viewer;
    const isPlaying = trouble === undefined && viewer.isReady;
    showStatus(isPlaying ? "playing" : "waiting", trouble ?? "");
    display.dispatchEvent(new Event("frame"));
    await new Promise(requestAnimationFrame);
  }
}

/**
 * Offers `emberline.summary()` to the browser's console and to tests.
 * @param {Viewer} viewer
 * @param {Display} display
 * @param {Speakers} speakers
 * @param {import("./session.js").Client} client
 */
function exposeSummary(viewer, display, speakers, client) {
  const summary = () => ({
    ...JSON.parse(viewer.summary()),
    backend: display.backend,
    sounds: speakers.started,
    transport: client.transport,
  });
  Object.assign(globalThis, { emberline: { summary } });
}

/** @param {AbortSignal} stopped */
async function run(stopped) {
  checkBrowser();
  await load();
  const link = new Link(linkQuery());
  document.title = `${link.stage} – Emberline`;

  const container = /** @type {HTMLElement} */ (document.querySelector("#stage"));
  const display = new Display(container, link.backends);
  const screen = await display.open();
  const viewer = new Viewer(link, screen, keep);
  await readVariants((file) => viewer.addCachedVariant(file));
  const speakers = new Speakers(stopped);
  const destination = { base: new URL(".", location.href).href, token: link.token, transport: link.transport };
  const client = { viewer, destination, frames: display, untilUsable: () => display.untilUsable(viewer) };
  exposeSummary(viewer, display, speakers, client);
  listen(container, viewer, () => display.measure().scale, stopped);
  await Promise.all([drawEachFrame(viewer, display, speakers, stopped), stayConnected(client, stopped)]);
}

/** @param {unknown} error */
function showFailure(error) {
  const message = isPanic(error)
    ? "The viewer crashed; the browser's console says why. Reload to go on."
    : messageOf(error);
  showStatus("failed", message.charAt(0).toUpperCase() + message.slice(1));
}

const stop = new AbortController();
run(stop.signal).catch((error) => {
  showFailure(error);
  stop.abort();
});
