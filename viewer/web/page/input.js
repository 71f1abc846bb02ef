// Hands the mouse, fingers and keys to the viewer.

/**
 * @typedef {import("./viewer.js").Viewer} Viewer
 * @typedef {{x: number, y: number}} Point A place in the picture, in its pixels.
 * @typedef {Point & {span: number}} Grip The point midway between two fingers, and the distance between them.
 */

/** What one notch of a wheel scrolls, by `WheelEvent.deltaMode`: pixels, lines or pages. */
const NOTCH_BY_DELTA_MODE = [100, 3, 1];
/** A touchpad's pinch arrives as a wheel with Control held, in much smaller steps. This many pixels make a notch. */
const PINCH_NOTCH_PIXELS = 13;
/** What one notch multiplies the camera's distance by, so that a pinch keeps the scene under its fingers. */
const NOTCH_FACTOR = 0.88;
const FINGERS_MAX = 2;

/** The pointers that are down. One drags, and two pan and zoom. */
class Pointers {
  /** @type {Map<number, Point>} The latest position of each pointer that is down, by its id. */
  #held = new Map();
  #container;
  #viewer;
  #scale;

  /**
   * @param {HTMLElement} container
   * @param {Viewer} viewer
   * @param {() => number} scale
   */
  constructor(container, viewer, scale) {
    this.#container = container;
    this.#viewer = viewer;
    this.#scale = scale;
  }

  /** @param {PointerEvent} event */
  down(event) {
    if (this.#held.size === FINGERS_MAX) return;
    const point = this.#pointOf(event);
    this.#container.setPointerCapture(event.pointerId);
    this.#held.set(event.pointerId, point);
    if (this.#held.size === 1) {
      const isPrimary = event.button === 0 && !event.shiftKey;
      this.#viewer.press(point.x, point.y, isPrimary);
    } else {
      // A second finger ends the first one's drag without a click, and the one that is left after a pinch starts none.
      this.#viewer.blur();
    }
  }

  /** @param {PointerEvent} event */
  move(event) {
    if (!this.#held.has(event.pointerId)) return;
    const point = this.#pointOf(event);
    if (this.#held.size < FINGERS_MAX) {
      this.#held.set(event.pointerId, point);
      this.#viewer.moveTo(point.x, point.y);
      return;
    }
    const before = this.#grip();
    this.#held.set(event.pointerId, point);
    const after = this.#grip();
    this.#viewer.pan(after.x - before.x, after.y - before.y);
    this.#viewer.zoom(Math.log(before.span / after.span) / Math.log(NOTCH_FACTOR));
  }

  /** @param {PointerEvent} event */
  up(event) {
    const wasHeld = this.#held.delete(event.pointerId);
    if (wasHeld) this.#viewer.release();
  }

  /** @param {PointerEvent} event */
  cancel(event) {
    const wasHeld = this.#held.delete(event.pointerId);
    if (wasHeld) this.#viewer.blur();
  }

  /** Lets go of every pointer and key, since a page without the focus does not hear of their release. */
  blur() {
    this.#held.clear();
    this.#viewer.blur();
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #pointOf(event) {
    const scale = this.#scale();
    return { x: event.clientX * scale, y: event.clientY * scale };
  }

  /** @returns {Grip} */
  #grip() {
    const [first, second] = this.#held.values();
    // A span is divided by, so it is at least a pixel.
    const span = Math.max(1, Math.hypot(first.x - second.x, first.y - second.y));
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, span };
  }
}

/**
 * @param {Viewer} viewer
 * @param {WheelEvent} event
 */
function handleWheel(viewer, event) {
  event.preventDefault();
  const wheelNotch = NOTCH_BY_DELTA_MODE[event.deltaMode];
  const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
  const isPinch = event.ctrlKey && isInPixels && Math.abs(event.deltaY) < wheelNotch / 2;
  viewer.zoom(-event.deltaY / (isPinch ? PINCH_NOTCH_PIXELS : wheelNotch));
}

/**
 * @param {Viewer} viewer
 * @param {KeyboardEvent} event
 */
function handleKey(viewer, event) {
  const isDown = event.type === "keydown";
  // AltGr types brackets on many keyboards, and is reported as Control and Alt.
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  // The browser keeps its shortcuts. A release always goes to the viewer, so that no key stays held.
  if (isDown && isShortcut) return;
  const isUsed = viewer.key(event.key, event.code, isDown);
  if (isUsed) event.preventDefault();
}

/**
 * Passes input to the viewer until `signal` is aborted.
 * @param {HTMLElement} container The element that holds the canvas, and fills the window.
 * @param {Viewer} viewer
 * @param {() => number} scale Gives the number of the picture's pixels to a CSS pixel.
 * @param {AbortSignal} signal
 */
export function listen(container, viewer, scale, signal) {
  const pointers = new Pointers(container, viewer, scale);
  const options = { signal, passive: false };
  container.addEventListener("pointerdown", (event) => pointers.down(event), options);
  container.addEventListener("pointermove", (event) => pointers.move(event), options);
  container.addEventListener("pointerup", (event) => pointers.up(event), options);
  container.addEventListener("pointercancel", (event) => pointers.cancel(event), options);
  container.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  container.addEventListener("wheel", (event) => handleWheel(viewer, event), options);
  window.addEventListener("keydown", (event) => handleKey(viewer, event), options);
  window.addEventListener("keyup", (event) => handleKey(viewer, event), options);
  window.addEventListener("blur", () => pointers.blur(), options);
}
