// One frame's vertices and indices: a geometry for each layout of vertex, and one index buffer that they share.

import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  MathUtils,
  Sphere,
} from "three";

/**
 * @typedef {object} Layout What a vertex holds. All sizes are in floats.
 * @property {number} stride
 * @property {{name: string, components: number, offset: number}[]} attributes
 */

/** A buffer starts with room for this many vertices or indices, and doubles as it must. */
const CAPACITY_MIN = 4096;

/** @param {number} count */
function capacityFor(count) {
  return MathUtils.ceilPowerOfTwo(Math.max(count, CAPACITY_MIN));
}

/**
 * Copies numbers to the start of a buffer, and has only those uploaded.
 * @param {InterleavedBuffer | BufferAttribute} buffer
 * @param {Float32Array | Uint32Array} numbers
 */
function write(buffer, numbers) {
  if (numbers.length === 0) return;
  buffer.array.set(numbers);
  // A frame that was never rendered has left its range behind.
  buffer.clearUpdateRanges();
  buffer.addUpdateRange(0, numbers.length);
  buffer.needsUpdate = true;
}

export class Buffers {
  /** @type {BufferGeometry[]} The geometry of each layout. They are replaced when a buffer grows. */
  geometries = [];
  /** @type {Layout[]} */
  #layouts = [];
  /** @type {InterleavedBuffer[]} The vertices of each layout. */
  #vertices = [];
  #indices = new BufferAttribute(new Uint32Array(), 1);

  /**
   * @param {number} layout
   * @param {number} stride
   * @param {string} name
   * @param {number} components
   * @param {number} offset
   */
  addAttribute(layout, stride, name, components, offset) {
    this.#layouts[layout] ??= { stride, attributes: [] };
    this.#layouts[layout].attributes.push({ name, components, offset });
  }

  /**
   * @param {Float32Array} plainVertices
   * @param {Float32Array} detailedVertices
   * @param {Uint32Array} indices
   */
  fill(plainVertices, detailedVertices, indices) {
    const vertices = [plainVertices, detailedVertices];
    const verticesFit = vertices.every((floats, layout) => floats.length <= this.#vertices[layout]?.array.length);
    if (!verticesFit || indices.length > this.#indices.count) this.#grow(vertices, indices);

    vertices.forEach((floats, layout) => write(this.#vertices[layout], floats));
    write(this.#indices, indices);
  }

  /**
   * three.js cannot resize a buffer, and frees one only with its geometry. So all of them are made anew.
   * @param {Float32Array[]} vertices
   * @param {Uint32Array} indices
   */
  #grow(vertices, indices) {
    const indexCapacity = capacityFor(Math.max(indices.length, this.#indices.count));
    const capacities = this.#layouts.map(({ stride }, layout) => {
      return capacityFor(Math.max(vertices[layout].length / stride, this.#vertices[layout]?.count ?? 0));
    });
    this.dispose();

    this.#indices = new BufferAttribute(new Uint32Array(indexCapacity), 1).setUsage(DynamicDrawUsage);
    for (const [layout, { stride, attributes }] of this.#layouts.entries()) {
      const buffer = new InterleavedBuffer(new Float32Array(capacities[layout] * stride), stride);
      buffer.setUsage(DynamicDrawUsage);
      const geometry = new BufferGeometry().setIndex(this.#indices);
      for (const { name, components, offset } of attributes) {
        geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, components, offset));
      }
      // Vertices are relative to the eye, so their bounds mean nothing. With these, a mesh sorts by its position.
      geometry.boundingSphere = new Sphere();
      geometry.boundingBox = new Box3();
      this.#vertices.push(buffer);
      this.geometries.push(geometry);
    }
  }

  dispose() {
    for (const geometry of this.geometries) geometry.dispose();
    this.geometries = [];
    this.#vertices = [];
    this.#indices = new BufferAttribute(new Uint32Array(), 1);
  }
}
