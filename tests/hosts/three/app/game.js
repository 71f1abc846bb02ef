// A game that uses the package, and that the tests steer through `globalThis.game`. It renders only when it is asked to.

import { census } from "./census.js";

import { Effects } from "@emberline/three";
import * as THREE from "three";
import { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { RenderPass } from "three/addons/postprocessing/RenderPass.js";

/** Effects are updated this often between pictures, which keeps their connection going. */
const UPDATE_MS = 30;
const MULTISAMPLES = 4;

const colorOf = ([red, green, blue]) => new THREE.Color(`rgb(${red}, ${green}, ${blue})`);
const vectorOf = (numbers) => new THREE.Vector3(...numbers);

class Game {
  #scene = new THREE.Scene();
  /** The camera, the wall and the effects are all in this, so that they can be moved together. */
  #world = new THREE.Group();
  #renderer;
  #camera;
  #composer;
  #effects;
  #timer;
  #events = [];

  /** Makes the renderer and the scene. `way` has the renderer's parameters, and what else is to be unusual. */
  setUp({ width, height, fovY, eye, target, background, wall }, way) {
    this.#renderer = new THREE.WebGLRenderer(way.renderer);
    this.#renderer.setPixelRatio(way.pixelRatio ?? 1);
    this.#renderer.setSize(width, height);
    this.#renderer.toneMapping = THREE[way.toneMapping ?? "NoToneMapping"];
    document.body.append(this.#renderer.domElement);

    this.#camera = new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(fovY), width / height, 0.1, 1000);
    this.#camera.position.set(...eye);
    this.#camera.lookAt(...target);
    this.#scene.background = colorOf(background);
    this.#scene.add(this.#world.add(this.#camera));
    this.addPane(wall.centre, wall.size, wall.color, "MeshBasicMaterial", {});

    if (way.isMoved) {
      this.#world.position.set(50_000, -300, 7);
      this.#world.rotation.set(0.3, 2, -1);
      this.#world.scale.setScalar(3);
    }
    if (way.hasComposer) this.#addComposer(width, height);
  }

  #addComposer(width, height) {
    const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.HalfFloatType, samples: MULTISAMPLES });
    this.#composer = new EffectComposer(this.#renderer, target);
    this.#composer.addPass(new RenderPass(this.#scene, this.#camera));
    this.#composer.addPass(new OutputPass());
  }

  /** Adds an upright rectangle of the game's own. */
  addPane(centre, size, color, materialName, parameters) {
    const material = new THREE[materialName]({ color: colorOf(color), ...parameters });
    const pane = new THREE.Mesh(new THREE.PlaneGeometry(...size), material);
    pane.position.set(...centre);
    this.#world.add(pane);
  }

  async connect(address, { hasListener, ...options }) {
    const listener = hasListener ? new THREE.AudioListener() : undefined;
    this.#effects = await Effects.connect(address, { ...options, listener });
    this.#world.add(this.#effects);
    this.#effects.addEventListener("cue", ({ type, sound, position, volume }) => {
      this.#events.push({ type, sound, position: position.toArray(), volume });
    });
    this.#effects.addEventListener("error", ({ type, error }) => this.#events.push({ type, message: error.message }));
    this.#timer = setInterval(() => this.#effects.update(this.#camera), UPDATE_MS);
  }

  dispose() {
    clearInterval(this.#timer);
    this.#effects.dispose();
    this.#effects.removeFromParent();
    this.#effects = undefined;
  }

  status() {
    const { isReady, trouble, transport } = this.#effects ?? {};
    return { isReady, trouble: trouble ?? null, transport, events: this.#events, ...census() };
  }

  #render() {
    if (this.#composer) this.#composer.render();
    else this.#renderer.render(this.#scene, this.#camera);
  }

  /** Draws a frame, and returns it as a PNG file in base 64. */
  picture() {
    this.#effects?.update(this.#camera);
    this.#render();
    return this.#renderer.domElement.toDataURL().split(",")[1];
  }

  /** Draws a frame, and returns its red, green and blue at each of some points of the world. */
  colorsAt(...points) {
    this.#effects.update(this.#camera);
    this.#render();
    return points.map((point) => this.#colorAt(vectorOf(point), this.#camera));
  }

  #colorAt(point, camera) {
    const gl = this.#renderer.getContext();
    const { x, y } = this.#world.localToWorld(point).project(camera).addScalar(1).divideScalar(2);
    const pixel = new Uint8Array(4);
    gl.readPixels(x * gl.drawingBufferWidth, y * gl.drawingBufferHeight, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [...pixel.subarray(0, 3)];
  }

  /** Renders the last frame from another place, and returns the colour in the middle of that picture. */
  colorSeenFrom(eye, target) {
    const camera = this.#camera.clone();
    camera.position.set(...eye);
    camera.lookAt(...target);
    this.#effects.update(this.#camera);
    this.#renderer.render(this.#scene, camera);
    return this.#colorAt(vectorOf(target), camera);
  }

  /** Counts the triangles of a frame in which the effects are told to cast shadows, and one material overrides all. */
  countTrianglesOfOtherPasses() {
    this.#renderer.shadowMap.enabled = true;
    const sun = new THREE.DirectionalLight();
    sun.castShadow = true;
    this.#scene.add(sun);
    this.#scene.overrideMaterial = new THREE.MeshNormalMaterial();
    this.#renderer.info.autoReset = false;
    this.#renderer.info.reset();
    this.#effects.update(this.#camera);
    this.#effects.traverse((object) => (object.castShadow = object.isMesh));
    this.#render();
    return this.#renderer.info.render.triangles;
  }

  setOwnerPose(owner, position) {
    this.#effects.setOwnerPose(owner, vectorOf(position));
  }

  clearOwnerPose(owner) {
    this.#effects.clearOwnerPose(owner);
  }

  play(effect, key, position) {
    return this.#effects.play(effect, key, vectorOf(position));
  }

  movePlay(key, position) {
    return this.#effects.movePlay(key, vectorOf(position));
  }

  setStageLayers(layers) {
    this.#effects.setStageLayers(layers);
  }

  async loseAndRestoreContext() {
    const canvas = this.#renderer.domElement;
    const nextEvent = (name) => new Promise((resolve) => canvas.addEventListener(name, resolve, { once: true }));
    const extension = this.#renderer.getContext().getExtension("WEBGL_lose_context");
    extension.loseContext();
    await nextEvent("webglcontextlost");
    // A context may be restored only once that event's dispatch has ended.
    setTimeout(() => extension.restoreContext());
    await nextEvent("webglcontextrestored");
  }

  /** Draws at each animation frame for a while, and returns each frame's number of draw calls. */
  async animate(seconds) {
    clearInterval(this.#timer);
    const calls = [];
    const end = performance.now() + seconds * 1000;
    while (performance.now() < end) {
      await new Promise(requestAnimationFrame);
      this.#effects.update(this.#camera);
      this.#render();
      calls.push(this.#renderer.info.render.calls);
    }
    return calls;
  }
}

globalThis.game = new Game();
