// The mesh that draws one batch: a range of a shared geometry, with a shared material.

import { Mesh } from "three";

/** @extends {Mesh<import("three").BufferGeometry, import("./material.js").ProgramMaterial>} */
export class BatchMesh extends Mesh {
  firstIndex = 0;
  indexCount = 0;
  /** Where its uniforms start among those of the frame's draws. */
  firstVector = 0;
  /** Where its textures start among the frame's. */
  firstTexture = 0;
  /** Whether the target's depth must be copied just before it is drawn. */
  copiesDepth = false;
  /** Whether the target's colour must be copied just before it is drawn. */
  copiesColor = false;
  /** @type {number[]} */
  #blend = [];
  #testsDepth = true;
  #writesDepth = false;
  #slopeBias = 0;

  /**
   * @param {number} firstIndex
   * @param {number} indexCount
   * @param {number} firstVector
   * @param {number} firstTexture
   */
  setRanges(firstIndex, indexCount, firstVector, firstTexture) {
    this.firstIndex = firstIndex;
    this.indexCount = indexCount;
    this.firstVector = firstVector;
    this.firstTexture = firstTexture;
  }

  /** @param {Uint32Array} enums */
  setBlend(enums) {
    this.#blend.length = enums.length;
    for (let index = 0; index < enums.length; index++) this.#blend[index] = enums[index];
  }

  /**
   * @param {boolean} tests
   * @param {boolean} writes
   * @param {number} slopeBias A positive one brings the mesh nearer.
   */
  setDepth(tests, writes, slopeBias) {
    this.#testsDepth = tests;
    this.#writesDepth = writes;
    this.#slopeBias = slopeBias;
  }

  /**
   * @param {boolean} copiesDepth
   * @param {boolean} copiesColor
   */
  setCopies(copiesDepth, copiesColor) {
    this.copiesDepth = copiesDepth;
    this.copiesColor = copiesColor;
  }

  /** Gives the geometry and the material, which other meshes have used since, this one's range and state. */
  applyState() {
    const { geometry, material } = this;
    geometry.setDrawRange(this.firstIndex, this.indexCount);
    material.setBlend(this.#blend);
    material.depthTest = this.#testsDepth;
    material.depthWrite = this.#writesDepth;
    material.polygonOffset = this.#slopeBias !== 0;
    material.polygonOffsetFactor = -this.#slopeBias;
  }

  /** Draws nothing in a pass with another's shader, which could not place vertices that are relative to the eye. */
  skip() {
    this.geometry.setDrawRange(0, 0);
  }

  /** Games often set `castShadow` on all that a scene holds. */
  onBeforeShadow() {
    this.skip();
  }

  /** Effects stop no ray. */
  raycast() {}
}
