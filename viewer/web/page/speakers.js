// Plays sounds with Web Audio. The viewer decides which, how loudly and on which side.

/** A sound in the middle reaches each ear at the square root of a half, where the viewer's gain means the whole. */
const MIDDLE_GAIN = Math.SQRT2;
/** A change of volume or side is spread over about this long, so that it does not click. */
const GLIDE_SECONDS = 0.01;
/** Many sounds at once are turned down from this level on, so that their sum is not cut off. */
const LIMITER = { threshold: -3, ratio: 20, knee: 0, attack: 0.001 };
/** A browser starts sound only in answer to one of these. */
const GESTURES = ["pointerdown", "pointerup", "keydown"];

/** @typedef {{ source: AudioBufferSourceNode, volume: GainNode, panner: StereoPannerNode }} Voice */

export class Speakers {
  /**
   * Where the voices go. With no destination it is made at the first gesture, before which a browser would refuse to play.
   * @type {AudioNode | undefined}
   */
  #output;
  /** @type {Map<string, Promise<AudioBuffer | undefined>>} */
  #sounds = new Map();
  /** @type {Map<number, Voice>} */
  #voices = new Map();
  /** How many voices have begun to sound. */
  started = 0;

  /**
   * @param {AbortSignal} stopped Aborting it ends all sound.
   * @param {AudioNode} [destination] Where the sound goes, in place of an audio context of its own.
   */
  constructor(stopped, destination) {
    if (destination !== undefined) this.#connect(destination);
    stopped.addEventListener("abort", () => this.#close());
    for (const gesture of GESTURES) {
      addEventListener(gesture, () => this.#open(), { signal: stopped });
    }
  }

  /** @param {AudioNode} destination */
  #connect(destination) {
    this.#output = new DynamicsCompressorNode(destination.context, LIMITER);
    this.#output.connect(destination);
    return this.#output;
  }

  #close() {
    for (const number of this.#voices.keys()) this.stop(number);
    this.#sounds.clear();
    this.#output?.disconnect();
  }

  #open() {
    const output = this.#output ?? this.#connect(new AudioContext().destination);
    // With no audio device this fails or never ends, and the page goes on in silence.
    /** @type {AudioContext} */ (output.context).resume().catch(console.info);
  }

  get canPlay() {
    return this.#output?.context.state === "running";
  }

  /**
   * @param {string} sound
   * @param {Uint8Array<ArrayBuffer>} file
   */
  load(sound, file) {
    const decoded = this.#output?.context.decodeAudioData(file.buffer).catch((error) => {
      console.warn(`the sound ${sound} is silent:`, error);
      return undefined;
    });
    if (decoded !== undefined) this.#sounds.set(sound, decoded);
  }

  /** @param {string} sound */
  unload(sound) {
    this.#sounds.delete(sound);
  }

  /**
   * @param {number} number
   * @param {string} sound
   * @param {number} gain
   * @param {number} pan
   */
  async start(number, sound, gain, pan) {
    if (this.#output === undefined) return;
    const { context } = this.#output;
    const source = new AudioBufferSourceNode(context);
    // A sound has one place, so a file's channels are mixed into one.
    const volume = new GainNode(context, { gain: gain * MIDDLE_GAIN, channelCount: 1, channelCountMode: "explicit" });
    const panner = new StereoPannerNode(context, { pan });
    source.connect(volume).connect(panner).connect(this.#output);
    this.#voices.set(number, { source, volume, panner });

    const buffer = await this.#sounds.get(sound);
    if (buffer === undefined || !this.#voices.has(number)) return;
    source.buffer = buffer;
    source.start();
    this.started += 1;
  }

  /**
   * @param {number} number
   * @param {number} gain
   * @param {number} pan
   */
  adjust(number, gain, pan) {
    const voice = this.#voices.get(number);
    if (voice === undefined) return;
    const now = voice.source.context.currentTime;
    voice.volume.gain.setTargetAtTime(gain * MIDDLE_GAIN, now, GLIDE_SECONDS);
    voice.panner.pan.setTargetAtTime(pan, now, GLIDE_SECONDS);
  }

  /** @param {number} number */
  stop(number) {
    const voice = this.#voices.get(number);
    if (voice === undefined) return;
    this.adjust(number, 0, voice.panner.pan.value);
    this.#voices.delete(number);
    // A source that has no buffer has not started, and may not be stopped.
    if (voice.source.buffer !== null) voice.source.stop(voice.source.context.currentTime + 5 * GLIDE_SECONDS);
  }
}
