// The lights that effects cast on the scene.

import { PointLight, SRGBColorSpace } from "three";

/** three.js divides the light on a matt surface by π, which a light's strength does not expect. */
const INTENSITY_PER_STRENGTH = Math.PI;

/** A fixed number of lights, since three.js compiles every lit material again when the number changes. */
export class Lights {
  /** @type {PointLight[]} */
  pool = [];
  #parent;

  /**
   * @param {import("three").Object3D} parent
   * @param {number} capacity
   */
  constructor(parent, capacity) {
    this.#parent = parent;
    for (let index = 0; index < capacity; index++) {
      const light = new PointLight(0xffffff, 0);
      light.layers = parent.layers;
      this.pool.push(light);
      parent.add(light);
    }
  }

  get capacity() {
    return this.pool.length;
  }

  darken() {
    for (const light of this.pool) light.intensity = 0;
  }

  /**
   * @param {number} index
   * @param {Float64Array} position
   * @param {Float32Array} color It is gamma-encoded.
   * @param {number} strength The linear light that it gives at 1 m.
   * @param {number} range The distance at which it has faded to nothing, in metres.
   */
  shine(index, position, color, strength, range) {
    // A parent's scale moves a light, but changes neither its reach nor its intensity.
    const unitsPerMetre = this.#parent.matrixWorld.getMaxScaleOnAxis();
    const light = this.pool[index];
    light.position.fromArray(position);
    light.color.setRGB(color[0], color[1], color[2], SRGBColorSpace);
    light.intensity = strength * INTENSITY_PER_STRENGTH * unitsPerMetre ** 2;
    light.distance = range * unitsPerMetre;
  }

  dispose() {
    for (const light of this.pool.splice(0)) {
      light.removeFromParent();
      light.dispose();
    }
  }
}
