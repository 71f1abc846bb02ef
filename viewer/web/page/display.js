// The canvas and its graphics device, which are replaced together when the device is lost.

import { messageOf } from "./status.js";
import { Backend, Screen } from "./viewer.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */

const NAMES = { [Backend.WebGpu]: "WebGPU", [Backend.WebGl2]: "WebGL2" };
/** A larger picture is drawn at this size, and stretched. */
const PIXELS_MAX = 3840 * 2160;
/** A driver that is being reset takes a few seconds to come back. */
const ATTEMPTS_MAX = 8;
const ATTEMPT_MS = 1000;
/** A device that has drawn this many frames works, and its loss starts the count of attempts afresh. */
const PROVING_FRAMES = 30;

/** Sends `frame` after each animation frame. */
export class Display extends EventTarget {
  /** The name of the one in use. */
  backend = "";
  #stage;
  #backends;
  /** @type {WebGL2RenderingContext | null} */
  #gl = null;
  #sidePixelsMax = 1;
  #attempts = 0;
  #frames = 0;

  /**
   * @param {HTMLElement} stage Holds the canvas.
   * @param {Backend[]} backends Those to try, in order.
   */
  constructor(stage, backends) {
    super();
    this.#stage = stage;
    this.#backends = backends;
  }

  /** Opens the first back end that works, on a new canvas. */
  async open() {
    const causes = [];
    for (const backend of this.#backends) {
      const canvas = document.createElement("canvas");
      try {
        const screen = await Screen.open(canvas, backend);
        this.#stage.replaceChildren(canvas);
        this.#gl = backend === Backend.WebGl2 ? canvas.getContext("webgl2") : null;
        [this.backend, this.#sidePixelsMax, this.#frames] = [NAMES[backend], screen.sidePixelsMax, 0];
        return screen;
      } catch (error) {
        causes.push(`${NAMES[backend]}: ${messageOf(error)}`);
      }
    }
    throw new Error(`This browser gives the page no GPU. Turn its hardware acceleration on, and reload. (${causes.join("; ")})`);
  }

  /**
   * The picture's width and height in pixels, and the pixels to a CSS pixel.
   * @returns {[number, number, number]}
   */
  measure() {
    const { width, height } = this.#stage.getBoundingClientRect();
    const fitting = Math.min(Math.sqrt(PIXELS_MAX / (width * height)), this.#sidePixelsMax / Math.max(width, height));
    const scale = Math.min(devicePixelRatio, fitting);
    return [Math.round(width * scale), Math.round(height * scale), scale];
  }

  /** @param {Viewer} viewer */
  isLost(viewer) {
    return this.#gl?.isContextLost() || viewer.isLost;
  }

  /**
   * Waits until the viewer has a device that it may upload to.
   * @param {Viewer} viewer
   */
  async usable(viewer) {
    while (this.isLost(viewer)) await new Promise((resolve) => this.addEventListener("frame", resolve, { once: true }));
  }

  noteFrame() {
    if (++this.#frames === PROVING_FRAMES) this.#attempts = 0;
  }

  /** @param {Viewer} viewer */
  async recover(viewer) {
    let failure = `The graphics device was lost ${ATTEMPTS_MAX} times in a row. Reload to try again.`;
    while (this.#attempts < ATTEMPTS_MAX) {
      if (this.#attempts++ > 0) await new Promise((resolve) => setTimeout(resolve, ATTEMPT_MS));
      const screen = await this.open().catch((error) => void (failure = messageOf(error)));
      if (screen) return viewer.restart(screen);
    }
    throw new Error(failure);
  }
}
