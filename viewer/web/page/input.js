// Hands the mouse, fingers and keys to the viewer.

/** @typedef {{x: number, y: number}} Point In the picture's pixels. */

/** What one notch of a wheel scrolls, by `WheelEvent.deltaMode`: pixels, lines or pages. */
const NOTCH = [100, 3, 1];
/** A touchpad's pinch arrives as a wheel with Control held, in much smaller steps. */
const PINCH_NOTCH_PIXELS = 13;
/** What one notch multiplies the camera's distance by, so that a pinch keeps the scene under its fingers. */
const NOTCH_FACTOR = 0.88;
const FINGERS_MAX = 2;

/** @type {(fingers: Map<number, Point>) => Point & {span: number}} */
function gripOf(fingers) {
  const [a, b] = fingers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.max(1, Math.hypot(a.x - b.x, a.y - b.y)) };
}

/**
 * @param {HTMLElement} stage Fills the window.
 * @param {import("./viewer.js").Viewer} viewer
 * @param {() => number} scale Pixels to a CSS pixel.
 * @param {AbortSignal} signal
 */
export function listen(stage, viewer, scale, signal) {
  /** @type {Map<number, Point>} The pointers that are down. */
  const held = new Map();
  const options = { signal, passive: false };
  /** @type {(event: PointerEvent) => Point} */
  const pointOf = (event) => ({ x: event.clientX * scale(), y: event.clientY * scale() });

  /** @param {PointerEvent} event */
  function down(event) {
    if (held.size === FINGERS_MAX) return;
    const point = pointOf(event);
    stage.setPointerCapture(event.pointerId);
    held.set(event.pointerId, point);
    // A second finger ends the first one's drag without a click, and the one that is left after a pinch starts none.
    if (held.size === 1) viewer.press(point.x, point.y, event.button === 0 && !event.shiftKey);
    else viewer.blur();
  }

  /** @param {PointerEvent} event */
  function move(event) {
    if (!held.has(event.pointerId)) return;
    const point = pointOf(event);
    const before = held.size === FINGERS_MAX ? gripOf(held) : undefined;
    held.set(event.pointerId, point);
    if (!before) return viewer.moveTo(point.x, point.y);
    const after = gripOf(held);
    viewer.pan(after.x - before.x, after.y - before.y);
    viewer.zoom(Math.log(before.span / after.span) / Math.log(NOTCH_FACTOR));
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    event.preventDefault();
    const isPinch = event.ctrlKey && event.deltaMode === 0 && Math.abs(event.deltaY) < NOTCH[0] / 2;
    viewer.zoom(-event.deltaY / (isPinch ? PINCH_NOTCH_PIXELS : NOTCH[event.deltaMode]));
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    const isDown = event.type === "keydown";
    // AltGr types brackets on many keyboards, and is reported as Control and Alt.
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!(isDown && isShortcut) && viewer.key(event.key, event.code, isDown)) event.preventDefault();
  }

  stage.addEventListener("pointerdown", down, options);
  stage.addEventListener("pointermove", move, options);
  stage.addEventListener("pointerup", (event) => held.delete(event.pointerId) && viewer.release(), options);
  stage.addEventListener("pointercancel", (event) => held.delete(event.pointerId) && viewer.blur(), options);
  stage.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  stage.addEventListener("wheel", wheel, options);
  window.addEventListener("keydown", key, options);
  window.addEventListener("keyup", key, options);
  window.addEventListener("blur", () => (held.clear(), viewer.blur()), options);
}
