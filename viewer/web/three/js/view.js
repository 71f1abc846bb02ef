// Tells the viewer of three.js's cameras and targets.

import { ColorManagement, FloatType, HalfFloatType, Matrix4, Quaternion, SRGBTransfer, Vector3 } from "three";

import { Encoding, Eye, writeView } from "../viewer.js";

/** @import { Camera, PerspectiveCamera, RenderTarget, WebGLRenderer } from "three" */

const matrix = new Matrix4();
const rotation = new Quaternion();
const scale = new Vector3();

/**
 * Whether a target is shown as it is, so that it gets finished colours.
 * @param {RenderTarget | null} target
 * @returns {boolean}
 */
export function isScreen(target) {
  return target === null || "isXRRenderTarget" in target;
}

/**
 * What the renderer's target holds, by the rule that three.js has for its own materials.
 * @param {WebGLRenderer} renderer
 */
function encodingOf(renderer) {
  const target = renderer.getRenderTarget();
  if (isScreen(target)) {
    const colorSpace = target?.texture.colorSpace ?? renderer.outputColorSpace;
    return ColorManagement.getTransfer(colorSpace) === SRGBTransfer ? Encoding.Gamma : Encoding.Linear;
  }
  const type = target?.texture.type;
  return type === HalfFloatType || type === FloatType ? Encoding.Hdr : Encoding.Linear;
}

/** The camera that a frame is made for. The frame's vertices are relative to it, and face it. */
export class Viewpoint {
  /** @type {PerspectiveCamera | undefined} */
  camera;
  /** The camera's position in the stage, as it was when the frame was made. */
  #position = new Vector3();
  #stage;

  /** @param {import("three").Object3D} stage The object whose space is the stage's. */
  constructor(stage) {
    this.#stage = stage;
  }

  /**
   * Takes the next frame's camera, and returns it as the stage sees it.
   * @param {PerspectiveCamera} camera
   */
  follow(camera) {
    if (!camera?.isPerspectiveCamera) throw new TypeError("Emberline's effects need a PerspectiveCamera");
    this.camera = camera;
    camera.updateWorldMatrix(true, false);
    this.#stage.updateWorldMatrix(true, false);
    matrix.copy(this.#stage.matrixWorld).invert().multiply(camera.matrixWorld);
    matrix.decompose(this.#position, rotation, scale);

    // The projection has the zoom and any offset in it. The daemon culls to the smallest centred frustum around it.
    const { elements } = camera.projectionMatrix;
    const horizontalSlope = (1 + Math.abs(elements[8])) / elements[0];
    const verticalSlope = (1 + Math.abs(elements[9])) / elements[5];
    const fovY = 2 * Math.atan(verticalSlope);
    return new Eye(this.#position.toArray(), rotation.toArray(), fovY, horizontalSlope / verticalSlope);
  }

  /**
   * Puts a render's camera, which may be another, and its target into the frame's uniforms.
   * @param {Float32Array} frameUniforms
   * @param {WebGLRenderer} renderer
   * @param {Camera} camera
   * @param {boolean} hasDepthCopy
   */
  writeRender(frameUniforms, renderer, camera, hasDepthCopy) {
    if (renderer.capabilities.logarithmicDepthBuffer) {
      throw new Error("Emberline's effects cannot use a logarithmicDepthBuffer; use a reversedDepthBuffer");
    }
    // This is in doubles, so the two cameras' positions cancel exactly, however far they are from the origin.
    const stageMatrix = this.#stage.matrixWorld;
    matrix.makeTranslation(this.#position).premultiply(stageMatrix).premultiply(camera.matrixWorldInverse);
    matrix.premultiply(camera.projectionMatrix);

    // The shaders measure depth in the stage's metres.
    const unitsPerMetre = stageMatrix.getMaxScaleOnAxis();
    const lens = /** @type {PerspectiveCamera} */ (camera);
    const near = lens.near / unitsPerMetre;
    const far = lens.far / unitsPerMetre;
    matrix.multiplyScalar(1 / unitsPerMetre);
    writeView(frameUniforms, matrix.elements, near, far, camera.reversedDepth, encodingOf(renderer), hasDepthCopy);
  }
}
