// One frame's draws, as meshes that three.js sorts among the scene's own transparent objects.
//
// Each batch has a mesh, but meshes share their geometries and materials. Just before three.js draws one, it puts its
// range, blend and uniforms into them. Only then are the renderer, the camera and the target known, too.

import { NoToneMapping } from "three";

import { BatchMesh } from "./batch-mesh.js";
import { Buffers } from "./buffers.js";
import { Copies } from "./copies.js";
import { isScreen } from "./view.js";

/** @import { Camera, Scene, Texture, WebGLRenderer } from "three" */

export class Draws {
  buffers = new Buffers();
  copies = new Copies();
  #parent;
  #resources;
  #viewpoint;
  /** @type {BatchMesh[]} Meshes are reused in the order of their making, which is how three.js orders equals. */
  #meshes = [];
  /** How many of the meshes this frame uses. */
  #meshCount = 0;
  #frameUniforms = new Float32Array();
  #drawUniforms = new Float32Array();
  /** @type {Texture[]} */
  #textures = [];
  /** @type {{renderer: WebGLRenderer, number: number, camera: Camera} | undefined} The uniforms' render. */
  #render;
  #usesDepthCopy = false;
  /** @type {import("./material.js").ProgramMaterial | undefined} The material of the mesh that was drawn last. */
  #lastMaterial;

  /**
   * @param {import("three").Object3D & {toneMapped: boolean}} parent
   * @param {import("./resources.js").Resources} resources
   * @param {import("./view.js").Viewpoint} viewpoint
   */
  constructor(parent, resources, viewpoint) {
    this.#parent = parent;
    this.#resources = resources;
    this.#viewpoint = viewpoint;
  }

  /**
   * @param {Float32Array} frameUniforms
   * @param {Float32Array} drawUniforms
   */
  begin(frameUniforms, drawUniforms) {
    this.#frameUniforms = frameUniforms.slice();
    this.#drawUniforms = drawUniforms.slice();
    this.#textures.length = 0;
    this.#meshCount = 0;
    this.#render = undefined;
  }

  /**
   * @param {number} picture
   * @param {number} wrapS
   * @param {number} wrapT
   * @param {boolean} isNearest
   * @param {boolean} hasMipmaps
   */
  addTexture(picture, wrapS, wrapT, isNearest, hasMipmaps) {
    this.#textures.push(this.#resources.texture(picture, wrapS, wrapT, isNearest, hasMipmaps));
  }

  /**
   * Adds the frame's next mesh, at a position that serves only to sort it.
   * @param {number} program
   * @param {number} layout
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  addMesh(program, layout, x, y, z) {
    const geometry = this.buffers.geometries[layout];
    const material = this.#resources.material(program);
    const mesh = this.#meshes[this.#meshCount] ?? this.#adopt(new BatchMesh(geometry, material));
    this.#meshCount += 1;
    mesh.geometry = geometry;
    mesh.material = material;
    mesh.position.set(x, y, z);
    mesh.visible = true;
    return mesh;
  }

  /** Hides the meshes that the frame has not used. */
  end() {
    for (let index = this.#meshCount; index < this.#meshes.length; index++) this.#meshes[index].visible = false;
  }

  /** @param {BatchMesh} mesh */
  #adopt(mesh) {
    mesh.frustumCulled = false;
    mesh.layers = this.#parent.layers;
    mesh.onBeforeRender = (renderer, scene, camera) => this.#prepare(mesh, renderer, scene, camera);
    this.#meshes.push(mesh);
    this.#parent.add(mesh);
    return mesh;
  }

  /**
   * @param {BatchMesh} mesh
   * @param {WebGLRenderer} renderer
   * @param {Scene} scene
   * @param {Camera} camera
   */
  #prepare(mesh, renderer, scene, camera) {
    if (scene.overrideMaterial) {
      mesh.skip();
      return;
    }
    this.#followRender(renderer, camera);
    if (mesh.copiesDepth && this.#usesDepthCopy) this.copies.depth?.take();
    if (mesh.copiesColor) this.copies.color?.take();

    const { material } = mesh;
    mesh.applyState();
    material.setInputs(this.#drawUniforms, mesh.firstVector, this.#textures, mesh.firstTexture);
    material.uniforms.emberline_frame.value = this.#frameUniforms;
    material.uniforms.emberline_depth.value = this.copies.depth?.texture ?? null;
    material.uniforms.emberline_color.value = this.copies.color?.texture ?? null;
    // As with three.js's own materials, what goes into a render target is tone-mapped by a later pass.
    const isToneMapped = this.#parent.toneMapped && isScreen(renderer.getRenderTarget());
    material.setToneMapping(isToneMapped ? renderer.toneMapping : NoToneMapping, renderer.toneMappingExposure);
    // three.js uploads uniforms by itself when the material changes, and would do so twice if it were asked to then.
    material.uniformsNeedUpdate = material === this.#lastMaterial;
    this.#lastMaterial = material;
  }

  /**
   * Takes the camera and the target of a render, at the first of its meshes.
   * @param {WebGLRenderer} renderer
   * @param {Camera} camera
   */
  #followRender(renderer, camera) {
    const number = renderer.info.render.frame;
    const last = this.#render;
    if (last?.renderer === renderer && last.number === number && last.camera === camera) return;
    this.#render = { renderer, number, camera };
    this.copies.follow(renderer);
    // Shaders compare the copy with depths from the frame's own camera, so another camera's is of no use.
    this.#usesDepthCopy = camera === this.#viewpoint.camera && !this.copies.depth?.hasFailed;
    this.#viewpoint.writeRender(this.#frameUniforms, renderer, camera, this.#usesDepthCopy);
  }

  dispose() {
    this.#parent.remove(...this.#meshes);
    this.#meshes = [];
    this.begin(new Float32Array(), new Float32Array());
    this.#lastMaterial = undefined;
    this.buffers.dispose();
    this.copies.dispose();
  }
}
