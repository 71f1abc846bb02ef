// The canvas and its graphics device, which are replaced together when the device is lost.

import { messageOf } from "./status.js";
import { Backend, Screen } from "./viewer.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */

const BACKEND_NAMES = { [Backend.WebGpu]: "WebGPU", [Backend.WebGl2]: "WebGL2" };
/** The pixels of a 4K screen. A larger picture is drawn at this size, and stretched. */
const PIXELS_MAX = 3840 * 2160;
/** The most attempts to open another device. A driver that is being reset takes a few seconds to come back. */
const ATTEMPTS_MAX = 8;
/** The pause between two attempts to open another device. */
const ATTEMPT_PAUSE_MS = 1000;
/** A device that has drawn this many frames works, and its loss starts the count of attempts afresh. */
const PROVING_FRAMES = 30;

/** The place where the viewer draws. It gets the event `frame` after each animation frame. */
export class Display extends EventTarget {
  /** The name of the graphics interface in use. */
  backend = "";
  #container;
  #backends;
  /** @type {WebGL2RenderingContext | null} The canvas's context, if that is WebGL2. */
  #gl = null;
  #sidePixelsMax = 1;
  /** The attempts to open another device since one last proved to work. */
  #attempts = 0;
  /** The frames that the present device has drawn. */
  #frames = 0;

  /**
   * @param {HTMLElement} container The element that holds the canvas.
   * @param {Backend[]} backends The graphics interfaces to try, in order.
   */
  constructor(container, backends) {
    super();
    this.#container = container;
    this.#backends = backends;
  }

  /** Opens the first back end that works, on a new canvas. */
  async open() {
    const causes = [];
    for (const backend of this.#backends) {
      const canvas = document.createElement("canvas");
      try {
        const screen = await Screen.open(canvas, backend);
        this.#container.replaceChildren(canvas);
        this.#gl = backend === Backend.WebGl2 ? canvas.getContext("webgl2") : null;
        this.backend = BACKEND_NAMES[backend];
        this.#sidePixelsMax = screen.sidePixelsMax;
        this.#frames = 0;
        return screen;
      } catch (error) {
        causes.push(`${BACKEND_NAMES[backend]}: ${messageOf(error)}`);
      }
    }
    throw new Error(
      `This browser gives the page no GPU. Turn its hardware acceleration on, and reload. (${causes.join("; ")})`,
    );
  }

  /**
   * The picture's width and height in pixels, and its scale: the number of its pixels to a CSS pixel.
   * @returns {{width: number, height: number, scale: number}}
   */
  measure() {
    const { width, height } = this.#container.getBoundingClientRect();
    const scaleForArea = Math.sqrt(PIXELS_MAX / (width * height));
    const scaleForSide = this.#sidePixelsMax / Math.max(width, height);
    const scale = Math.min(devicePixelRatio, scaleForArea, scaleForSide);
    return { width: Math.round(width * scale), height: Math.round(height * scale), scale };
  }

  /**
   * Whether the device must be replaced. The viewer does not know of a lost WebGL2 context.
   * @param {Viewer} viewer
   */
  isLost(viewer) {
    return this.#gl?.isContextLost() || viewer.isLost;
  }

  /**
   * Waits until the viewer has a device that it may upload to.
   * @param {Viewer} viewer
   */
  async untilUsable(viewer) {
    while (this.isLost(viewer)) {
      await new Promise((resolve) => this.addEventListener("frame", resolve, { once: true }));
    }
  }

  /** Counts a frame that was drawn without a fault. */
  noteFrame() {
    this.#frames += 1;
    if (this.#frames === PROVING_FRAMES) this.#attempts = 0;
  }

  /**
   * Gives the viewer another device, or throws once there have been too many attempts.
   * @param {Viewer} viewer
   */
  async recover(viewer) {
    let failure = `The graphics device was lost ${ATTEMPTS_MAX} times in a row. Reload to try again.`;
    while (this.#attempts < ATTEMPTS_MAX) {
      this.#attempts += 1;
      if (this.#attempts > 1) await new Promise((resolve) => setTimeout(resolve, ATTEMPT_PAUSE_MS));
      let screen;
      try {
        screen = await this.open();
      } catch (error) {
        failure = messageOf(error);
        continue;
      }
      viewer.restart(screen);
      return;
    }
    throw new Error(failure);
  }
}
