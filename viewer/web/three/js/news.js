// What a frame has to tell the game. It waits here until the viewer has returned, since a listener may call it again.

import { Vector3 } from "three";

/** @import { Cue, Notice } from "./effects.js" */

export class News {
  /** @type {Cue[]} */
  cues = [];
  /** @type {Notice[]} */
  notices = [];

  /**
   * @param {string} sound
   * @param {Float64Array} position
   * @param {Float32Array} levels
   * @param {bigint} owner
   */
  addCue(sound, position, [volume, priority, range, seconds], owner) {
    this.cues.push({ sound, position: new Vector3().fromArray(position), volume, priority, range, seconds, owner });
  }

  /**
   * @param {string} name
   * @param {string} message
   */
  addNotice(name, message) {
    this.notices.push({ name, message });
  }
}
