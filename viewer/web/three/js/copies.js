// Copies of what has been drawn so far: its depth for soft particles, and its colour for heat haze.
//
// three.js cannot copy a canvas's depth, or a multisampled target in the middle of a render. So these are blits in plain
// WebGL, which bind only through three.js's record of the state. A blit needs the same format at both ends.

import { ExternalTexture, FloatType, HalfFloatType, SRGBColorSpace, UnsignedShortType } from "three";

/** @import { RenderTarget, WebGLRenderer } from "three" */

/** Copies are kept for this many kinds of target, such as a screen and a mirror. The one used longest ago makes room. */
const TARGETS_MAX = 3;

/**
 * The formats that a target's depth may have. A browser does not say which it has chosen for a canvas.
 * @param {WebGL2RenderingContext} gl
 * @param {RenderTarget | null} target
 */
function depthFormats(gl, target) {
  if (target === null) return [gl.DEPTH24_STENCIL8, gl.DEPTH_COMPONENT24, gl.DEPTH_COMPONENT16];
  if (!target.depthBuffer) return [];
  const type = target.depthTexture?.type;
  if (target.stencilBuffer) return [type === FloatType ? gl.DEPTH32F_STENCIL8 : gl.DEPTH24_STENCIL8];
  if (type === FloatType) return [gl.DEPTH_COMPONENT32F];
  return [type === UnsignedShortType ? gl.DEPTH_COMPONENT16 : gl.DEPTH_COMPONENT24];
}

/**
 * The formats that a target's colour may have.
 * @param {WebGL2RenderingContext} gl
 * @param {RenderTarget | null} target
 */
function colorFormats(gl, target) {
  if (target === null) return [gl.RGBA8, gl.RGB8];
  const { type, colorSpace } = target.texture;
  if (type === FloatType) return [gl.RGBA32F];
  if (type === HalfFloatType) return [gl.RGBA16F];
  return colorSpace === SRGBColorSpace ? [gl.SRGB8_ALPHA8, gl.RGBA8] : [gl.RGBA8];
}

/** A copy of either the depth or the colour of one kind of target. It takes no memory until it is first taken. */
class Copy {
  texture = new ExternalTexture();
  #renderer;
  #gl;
  #isDepth;
  #size;
  /** The formats that have not yet failed. The first is in use. */
  #formats;
  /** @type {WebGLFramebuffer | null} */
  #framebuffer = null;

  /**
   * @param {WebGLRenderer} renderer
   * @param {"depth" | "color"} kind
   * @param {[number, number]} size
   * @param {number[]} formats
   */
  constructor(renderer, kind, size, formats) {
    this.#renderer = renderer;
    this.#gl = /** @type {WebGL2RenderingContext} */ (renderer.getContext());
    this.#isDepth = kind === "depth";
    this.#size = size;
    this.#formats = formats;
  }

  get hasFailed() {
    return this.#formats.length === 0;
  }

  /** Copies from the framebuffer that is being drawn into. */
  take() {
    const gl = this.#gl;
    const source = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
    if (this.#framebuffer !== null) this.#blit(source);

    while (this.#framebuffer === null && !this.hasFailed) {
      // Asking for errors waits for the GPU, so only a format's first blit is checked. Earlier errors are not its own.
      while (gl.getError() !== gl.NO_ERROR);
      this.#allocate(this.#formats[0]);
      this.#blit(source);
      if (gl.getError() === gl.NO_ERROR) break;
      this.dispose();
      this.#formats.shift();
    }
  }

  /** @param {number} format */
  #allocate(format) {
    const gl = this.#gl;
    const { state } = this.#renderer;
    const texture = gl.createTexture();
    const filter = this.#isDepth ? gl.NEAREST : gl.LINEAR;
    state.activeTexture(gl.TEXTURE0);
    state.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, ...this.#size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    this.texture.sourceTexture = texture;

    const hasStencil = format === gl.DEPTH24_STENCIL8 || format === gl.DEPTH32F_STENCIL8;
    const depthAttachment = hasStencil ? gl.DEPTH_STENCIL_ATTACHMENT : gl.DEPTH_ATTACHMENT;
    const attachment = this.#isDepth ? depthAttachment : gl.COLOR_ATTACHMENT0;
    this.#framebuffer = gl.createFramebuffer();
    state.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.#framebuffer);
    gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
  }

  /** @param {WebGLFramebuffer | null} source */
  #blit(source) {
    const gl = this.#gl;
    const { state } = this.#renderer;
    const [width, height] = this.#size;
    const mask = this.#isDepth ? gl.DEPTH_BUFFER_BIT : gl.COLOR_BUFFER_BIT;
    state.bindFramebuffer(gl.READ_FRAMEBUFFER, source);
    state.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.#framebuffer);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, mask, gl.NEAREST);
    state.bindFramebuffer(gl.FRAMEBUFFER, source);
  }

  dispose() {
    this.#gl.deleteFramebuffer(this.#framebuffer);
    this.#gl.deleteTexture(this.texture.sourceTexture);
    this.#framebuffer = null;
    this.texture.sourceTexture = null;
  }
}

export class Copies {
  /** @type {Copy | undefined} The copy of the present target's depth. */
  depth;
  /** @type {Copy | undefined} The copy of the present target's colour. */
  color;
  /** @type {Map<string, {depth: Copy, color: Copy}>} The copies for each size and format, the last used last. */
  #byKind = new Map();
  /** @type {WebGLRenderer | undefined} */
  #renderer;
  #onContextLost = () => this.dispose();

  /**
   * Makes `depth` and `color` those of the renderer's present target.
   * @param {WebGLRenderer} renderer
   */
  follow(renderer) {
    if (renderer !== this.#renderer) {
      this.dispose();
      this.#renderer = renderer;
      renderer.domElement.addEventListener("webglcontextlost", this.#onContextLost);
    }
    const gl = /** @type {WebGL2RenderingContext} */ (renderer.getContext());
    const target = renderer.getRenderTarget();
    /** @type {[number, number]} */
    const size = target === null ? [gl.drawingBufferWidth, gl.drawingBufferHeight] : [target.width, target.height];
    const formats = { depth: depthFormats(gl, target), color: colorFormats(gl, target) };
    const kind = `${size} ${formats.depth} ${formats.color}`;

    const copies = this.#byKind.get(kind) ?? {
      depth: new Copy(renderer, "depth", size, formats.depth),
      color: new Copy(renderer, "color", size, formats.color),
    };
    this.#byKind.delete(kind);
    this.#keepLatest(TARGETS_MAX - 1);
    this.#byKind.set(kind, copies);
    this.depth = copies.depth;
    this.color = copies.color;
  }

  /** @param {number} count */
  #keepLatest(count) {
    for (const [kind, { depth, color }] of this.#byKind) {
      if (this.#byKind.size <= count) return;
      depth.dispose();
      color.dispose();
      this.#byKind.delete(kind);
    }
  }

  dispose() {
    this.#keepLatest(0);
    this.#renderer?.domElement.removeEventListener("webglcontextlost", this.#onContextLost);
    this.#renderer = undefined;
    this.depth = undefined;
    this.color = undefined;
  }
}
