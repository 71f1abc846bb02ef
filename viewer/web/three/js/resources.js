// The textures and materials that draws use. The viewer says when each comes, and when it goes.

import {
  ClampToEdgeWrapping,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MirroredRepeatWrapping,
  NearestFilter,
  NearestMipmapLinearFilter,
  RepeatWrapping,
} from "three";

import { ProgramMaterial } from "./material.js";

/**
 * @typedef {object} Picture
 * @property {{data: Uint8Array, width: number, height: number}[]} levels Its mipmaps, the largest first. They are kept,
 *   so that three.js can upload them again after a lost context.
 * @property {Map<string, DataTexture>} textures A texture for each way in which it is sampled.
 */

/** @type {Record<number, import("three").Wrapping>} three.js's name for each of WebGL's ways to wrap. */
const WRAPPINGS = { 0x2901: RepeatWrapping, 0x812f: ClampToEdgeWrapping, 0x8370: MirroredRepeatWrapping };

/**
 * Finds what the viewer has said is there.
 * @template T
 * @param {Map<number, T>} table
 * @param {number} id
 */
function find(table, id) {
  const entry = table.get(id);
  if (entry === undefined) throw new Error(`a draw uses the resource ${id}, which has not come`);
  return entry;
}

export class Resources {
  /** @type {Map<number, Picture>} */
  #pictures = new Map();
  /** @type {Map<number, ProgramMaterial>} */
  #materials = new Map();

  /**
   * Adds a picture's next smaller mipmap. The first one adds the picture.
   * @param {number} id
   * @param {number} width
   * @param {number} height
   * @param {Uint8Array} pixels
   */
  addLevel(id, width, height, pixels) {
    if (!this.#pictures.has(id)) this.#pictures.set(id, { levels: [], textures: new Map() });
    find(this.#pictures, id).levels.push({ data: pixels.slice(), width, height });
  }

  /** @param {number} id */
  removePicture(id) {
    this.#pictures.get(id)?.textures.forEach((texture) => texture.dispose());
    this.#pictures.delete(id);
  }

  /**
   * A picture's texture for one way of sampling it. It has no colour space, since shaders want its plain bytes.
   * @param {number} id
   * @param {number} wrapS
   * @param {number} wrapT
   * @param {boolean} isNearest
   * @param {boolean} hasMipmaps
   */
  texture(id, wrapS, wrapT, isNearest, hasMipmaps) {
    const { levels, textures } = find(this.#pictures, id);
    const sampling = `${wrapS} ${wrapT} ${isNearest} ${hasMipmaps}`;
    const existing = textures.get(sampling);
    if (existing !== undefined) return existing;

    const texture = new DataTexture(levels[0].data, levels[0].width, levels[0].height);
    texture.wrapS = WRAPPINGS[wrapS];
    texture.wrapT = WRAPPINGS[wrapT];
    texture.magFilter = isNearest ? NearestFilter : LinearFilter;
    texture.minFilter = texture.magFilter;
    if (hasMipmaps) {
      texture.mipmaps = levels;
      texture.minFilter = isNearest ? NearestMipmapLinearFilter : LinearMipmapLinearFilter;
    }
    texture.needsUpdate = true;
    textures.set(sampling, texture);
    return texture;
  }

  /**
   * @param {number} id
   * @param {string} vertexShader
   * @param {string} fragmentShader
   * @param {number} textureCount
   * @param {number} drawVectors The length of its array of uniforms for each draw.
   */
  addProgram(id, vertexShader, fragmentShader, textureCount, drawVectors) {
    this.#materials.set(id, new ProgramMaterial(vertexShader, fragmentShader, textureCount, drawVectors));
  }

  /** @param {number} id */
  removeProgram(id) {
    this.#materials.get(id)?.dispose();
    this.#materials.delete(id);
  }

  /** @param {number} program */
  material(program) {
    return find(this.#materials, program);
  }

  dispose() {
    for (const id of this.#pictures.keys()) this.removePicture(id);
    for (const id of this.#materials.keys()) this.removeProgram(id);
  }
}
