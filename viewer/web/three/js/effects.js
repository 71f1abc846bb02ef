// The package's one export: the object that shows a stage's effects in a three.js scene.

import { Group } from "three";

import { keep } from "../../page/assets.js";
import { stayConnected } from "../../page/reconnect.js";
import { Speakers } from "../../page/speakers.js";
import { messageOf } from "../../page/status.js";
import loadModule, { Viewer } from "../viewer.js";
import { checkPointLights, destinationOf, idOf, maskOf } from "./arguments.js";
import { Draws } from "./draws.js";
import { Lights } from "./lights.js";
import { News } from "./news.js";
import { Resources } from "./resources.js";
import { Viewpoint } from "./view.js";

/**
 * @typedef {object} EffectsOptions
 * @property {string} [stage] The name of the stage or the recording to show. The default is `main`.
 * @property {string} [token] A token with the role `view`, for a daemon that asks for one.
 * @property {"quic" | "websocket"} [transport] The only transport to try. By default QUIC is tried first.
 * @property {readonly number[]} [stageLayers] The stage's layers to see, beside layer 0.
 * @property {number} [pointLights] How many of the effects' lights shine on the scene, from 0 to 32. The default is 4.
 * @property {import("three").AudioListener} [listener] Where the stage's sounds are played. With none, they are not.
 * @property {string | URL} [wasmUrl] Where `viewer_bg.wasm` is, if it is not beside the package's script.
 */

/**
 * @typedef {object} PlayOptions
 * @property {import("three").QuaternionLike} [quaternion] The effect's rotation.
 * @property {number} [scale] The effect's scale, which must be one that it was preloaded at. The default is 1.
 * @property {readonly [number, number, number, number]} [tint] The tint that the game server will give its spawn.
 */

/**
 * @typedef {object} Cue A sound that has come due.
 * @property {string} sound Its name.
 * @property {import("three").Vector3} position Where it sounds, in the stage.
 * @property {number} volume What multiplies its samples.
 * @property {number} priority Where there are too many sounds, those of the highest are kept.
 * @property {number} range The distance at which it has faded to nothing, in metres.
 * @property {number} seconds How long its file sounds, or 0 if the daemon has none.
 * @property {bigint} owner The id of the instance that makes it, or 0.
 */

/**
 * @typedef {object} Notice Something that cannot be drawn as it should be. Each comes once.
 * @property {string} name A stable name for its kind, such as `asset-unusable`.
 * @property {string} message What is wrong, for people.
 */

/**
 * @typedef {import("three").Object3DEventMap & {cue: Cue, notice: Notice, error: {error: Error}}} EffectsEventMap
 */

const DEFAULT_POINT_LIGHTS = 4;
const UNROTATED = { x: 0, y: 0, z: 0, w: 1 };

/** @type {Promise<unknown> | undefined} The loading of the WebAssembly, which all objects share. */
let loading;

/** @param {string | URL | undefined} wasmUrl */
function loadOnce(wasmUrl) {
  loading ??= loadModule({ module_or_path: wasmUrl ?? new URL("viewer_bg.wasm", import.meta.url) }).catch((cause) => {
    loading = undefined;
    throw new Error(`cannot load viewer_bg.wasm; give its address as \`wasmUrl\` (${messageOf(cause)})`, { cause });
  });
  return loading;
}

/** @param {import("three").Vector3Like} position */
function numbersOfPosition({ x, y, z }) {
  return [x, y, z];
}

/** @param {import("three").QuaternionLike} quaternion */
function numbersOfQuaternion({ x, y, z, w }) {
  return [x, y, z, w];
}

/**
 * The effects of one stage. Add it to a scene, and call `update` before each frame is rendered.
 *
 * The stage's space is this object's own. It stays connected by itself, until `dispose` is called.
 * @extends {Group<EffectsEventMap>}
 */
export class Effects extends Group {
  /** Whether the renderer's tone mapping applies to effects that are drawn straight to the screen, as to a material. */
  toneMapped = true;
  /** @type {Viewer | undefined} It is there from `connect` until `dispose`. */
  #viewer;
  /** @type {import("../../page/session.js").Client | undefined} */
  #client;
  /** @type {Speakers | undefined} */
  #speakers;
  /** @type {Error | undefined} What has ended the connection for good. */
  #failure;
  #stopping = new AbortController();
  #viewpoint = new Viewpoint(this);
  #resources = new Resources();
  #draws = new Draws(this, this.#resources, this.#viewpoint);
  #lights = new Lights(this, 0);

  /**
   * Loads the decoder, and starts to follow a stage. It does not wait for the daemon, which need not be running yet.
   * @param {string | URL} address The daemon's HTTP port, such as `http://127.0.0.1:4701`.
   * @param {EffectsOptions} [options]
   */
  static async connect(address, options = {}) {
    const { stage = "main", stageLayers = [], pointLights = DEFAULT_POINT_LIGHTS, listener } = options;
    const destination = destinationOf(address, options);
    const layerMask = maskOf(stageLayers);
    checkPointLights(pointLights);
    await loadOnce(options.wasmUrl);

    const effects = new Effects();
    const { signal } = effects.#stopping;
    effects.name = "emberline";
    effects.#lights = new Lights(effects, pointLights);
    const viewer = new Viewer(stage, destination.token, keep, effects.#resources, effects.#draws, effects.#lights);
    viewer.setLayers(layerMask);
    effects.#viewer = viewer;
    effects.#speakers = listener && new Speakers(signal, listener.getInput());
    effects.#client = { viewer, destination, frames: new EventTarget() };
    stayConnected(effects.#client, signal).catch((cause) => effects.#fail(cause));
    return effects;
  }

  /** Whether the stream is playing, and all that it shows has come. */
  get isReady() {
    return this.#viewer !== undefined && this.trouble === undefined && this.#viewer.isReady;
  }

  /**
   * Why nothing new is showing, in words for people. It is undefined while all is well.
   * @returns {string | undefined}
   */
  get trouble() {
    return this.#failure?.message ?? this.#viewer?.trouble;
  }

  /**
   * What the latest connection runs over. It is undefined before the first.
   * @returns {"quic" | "websocket" | undefined}
   */
  get transport() {
    return this.#client?.transport;
  }

  /**
   * The lights that the brightest of the effects' lights are given to. One that is not in use has no intensity.
   * @returns {readonly import("three").PointLight[]}
   */
  get pointLights() {
    return this.#lights.pool;
  }

  /**
   * Moves time on, and makes the frame that the next renders draw. Then it dispatches that frame's cues and notices.
   * @param {import("three").PerspectiveCamera} camera
   * @param {number} [gameTime] The moment to show, on the game server's clock. The default is the latest smooth one.
   */
  update(camera, gameTime) {
    const viewer = this.#openViewer();
    if (this.#failure !== undefined) return;
    const hasColorCopy = !this.#draws.copies.color?.hasFailed;
    viewer.frame(this.#viewpoint.follow(camera), gameTime, hasColorCopy);
    if (this.#speakers !== undefined) viewer.playSounds(this.#speakers);
    this.#client?.frames.dispatchEvent(new Event("frame"));

    const news = new News();
    viewer.takeNews(news);
    for (const cue of news.cues) this.dispatchEvent({ type: "cue", ...cue });
    for (const notice of news.notices) {
      console.warn(`Emberline: ${notice.message}`);
      this.dispatchEvent({ type: "notice", ...notice });
    }
  }

  /**
   * Draws all that follows a hosted owner where the game draws that owner, from the next `update` on.
   * @param {number | bigint} owner
   * @param {import("three").Vector3Like} position
   * @param {import("three").QuaternionLike} [quaternion]
   */
  setOwnerPose(owner, position, quaternion = UNROTATED) {
    const id = idOf("an owner's id", owner);
    this.#openViewer().setOwnerPose(id, numbersOfPosition(position), numbersOfQuaternion(quaternion));
  }

  /**
   * Lets an owner go back to the pose that the stream has for it.
   * @param {number | bigint} owner
   */
  clearOwnerPose(owner) {
    this.#openViewer().clearOwnerPose(idOf("an owner's id", owner));
  }

  /**
   * Plays a preloaded effect from the next `update` on, without waiting for the daemon. If the game server then spawns
   * it with the same key, the two are one play. If this does not start, that spawn shows as any other does.
   * @param {string} effect
   * @param {number | bigint} key
   * @param {import("three").Vector3Like} position
   * @param {PlayOptions} [options]
   * @returns {{started: boolean, cause?: string}} Whether it has started, and if not, why.
   */
  play(effect, key, position, { quaternion = UNROTATED, scale = 1, tint = [1, 1, 1, 1] } = {}) {
    if (typeof effect !== "string") throw new TypeError(`an effect's name is a string, not ${effect}`);
    if (tint.length !== 4) throw new TypeError("a tint is four numbers: red, green, blue and opacity");
    const id = idOf("a play's key", key);
    const rotation = numbersOfQuaternion(quaternion);
    const cause = this.#openViewer().play(effect, id, numbersOfPosition(position), rotation, scale, [...tint]);
    return cause === undefined ? { started: true } : { started: false, cause };
  }

  /**
   * Moves what `play` has started. Returns false if it has ended, or the pose is out of range.
   * @param {number | bigint} key
   * @param {import("three").Vector3Like} position
   * @param {import("three").QuaternionLike} [quaternion]
   * @returns {boolean}
   */
  movePlay(key, position, quaternion = UNROTATED) {
    const id = idOf("a play's key", key);
    return this.#openViewer().movePlay(id, numbersOfPosition(position), numbersOfQuaternion(quaternion));
  }

  /**
   * Chooses the stage's layers to see, beside layer 0. They have nothing to do with three.js's own `layers`.
   * @param {readonly number[]} layers
   */
  setStageLayers(layers) {
    this.#openViewer().setLayers(maskOf(layers));
  }

  /** Closes the connection, and frees the decoder's state and all GPU resources. The object is then empty for good. */
  dispose() {
    this.#stopping.abort();
    this.#viewer?.free();
    this.#viewer = undefined;
    this.#client = undefined;
    this.#speakers = undefined;
    this.#draws.dispose();
    this.#resources.dispose();
    this.#lights.dispose();
    super.dispose();
  }

  #openViewer() {
    if (this.#viewer !== undefined) return this.#viewer;
    const wasDisposed = this.#stopping.signal.aborted;
    throw new Error(wasDisposed ? "these effects have been disposed of" : "make effects with `await Effects.connect()`");
  }

  /** @param {unknown} cause */
  #fail(cause) {
    const error = cause instanceof Error ? cause : new Error(messageOf(cause));
    this.#failure = error;
    console.error(`Emberline: ${error.message}`);
    this.dispatchEvent({ type: "error", error });
  }
}
