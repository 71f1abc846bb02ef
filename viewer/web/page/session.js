// One session with the daemon: it moves bytes between the browser's streams and a viewer, and knows no message.
// The viewer's page and the three.js package both use it.

import { lookUp } from "./assets.js";
import { openTransport } from "./transport.js";

/**
 * @typedef {object} Viewer The WebAssembly object that makes sense of a session's bytes.
 * @property {() => void} connect
 * @property {(cause: string) => void} disconnect
 * @property {(stream: number, bytes: Uint8Array) => void} receive
 * @property {(stream: number, finished: boolean) => void} end
 * @property {() => Uint8Array} takeOutgoing
 * @property {() => Uint8Array[]} takeLookups
 * @property {(hash: Uint8Array, content: Uint8Array | undefined) => void} lookedUp
 */

/**
 * @typedef {object} Client A viewer, with all that its sessions need.
 * @property {Viewer} viewer
 * @property {import("./transport.js").Destination} destination
 * @property {EventTarget} frames It gets the event `frame` after each frame, when the viewer may have something to say.
 * @property {() => Promise<void>} [untilUsable] Waits until the viewer can take bytes, if it cannot always.
 * @property {import("./transport.js").TransportName} [transport] Each session notes here what it runs over.
 */

/** The viewer's number for the two-way stream. One-way streams are numbered from 1, as they arrive. */
const CONTROL_STREAM = 0;
/** The time allowed for asking where the daemon is, the handshake and the welcome together. */
const OPENING_MS_MAX = 15_000;

/**
 * Reads one chunk at a time, so that a slow page slows the daemon through flow control and holds no backlog.
 * @template T
 * @param {ReadableStream<T>} stream
 * @param {(chunk: T) => unknown} take
 * @returns {Promise<boolean>} Whether the stream was finished, rather than reset or lost.
 */
async function drain(stream, take) {
  const reader = stream.getReader();
  for (;;) {
    const read = await reader.read().catch(() => undefined);
    if (read === undefined) return false;
    if (read.done) return true;
    await take(read.value);
  }
}

/** The streams of one session. Whatever fails aborts the session, with its error as the reason. */
class Session {
  /** Whether the daemon has answered the hello. */
  wasWelcomed = false;
  #client;
  #viewer;
  #controller;
  #lastStreamNumber = CONTROL_STREAM;

  /**
   * @param {Client} client
   * @param {AbortController} controller
   */
  constructor(client, controller) {
    this.#client = client;
    this.#viewer = client.viewer;
    this.#controller = controller;
  }

  /**
   * Connects, and reads the control stream to its end. It ends only by throwing.
   * @param {() => void} onAnswer Is called whenever bytes come on the control stream.
   */
  async run(onAnswer) {
    const { signal } = this.#controller;
    const { session: transport, name } = await openTransport(this.#client.destination, signal);
    this.#client.transport = name;
    const control = await transport.createBidirectionalStream();
    const writer = control.writable.getWriter();
    await this.#callViewer(() => {
      this.#viewer.connect();
      this.#flush(writer);
    });
    this.#client.frames.addEventListener("frame", () => this.#flush(writer), { signal });

    // Nothing here is awaited, so that all one-way streams are read side by side.
    drain(transport.incomingUnidirectionalStreams, (stream) => {
      this.#readOneWay(stream).catch((error) => this.#controller.abort(error));
    });
    await drain(control.readable, (bytes) => {
      onAnswer();
      this.wasWelcomed = true;
      return this.#callViewer(() => this.#viewer.receive(CONTROL_STREAM, bytes));
    });
    throw new Error("the connection was lost");
  }

  /**
   * Makes a call once the viewer is usable, unless the session is over: the viewer may be in another by then, or freed.
   * @param {() => void} call
   */
  async #callViewer(call) {
    await this.#client.untilUsable?.();
    this.#controller.signal.throwIfAborted();
    call();
  }

  /** @param {ReadableStream<Uint8Array>} stream */
  async #readOneWay(stream) {
    this.#lastStreamNumber += 1;
    const number = this.#lastStreamNumber;
    const finished = await drain(stream, (bytes) => this.#callViewer(() => this.#viewer.receive(number, bytes)));
    await this.#callViewer(() => this.#viewer.end(number, finished));
  }

  /**
   * Writes what the viewer has to say, and starts its lookups in the cache.
   * @param {WritableStreamDefaultWriter<Uint8Array>} writer
   */
  #flush(writer) {
    // While the stream has no room, messages wait in the viewer, which keeps only the latest camera.
    const hasRoom = (writer.desiredSize ?? 0) > 0;
    if (!hasRoom) return;
    const bytes = this.#viewer.takeOutgoing();
    if (bytes.length > 0) writer.write(bytes).catch(() => {});
    for (const hash of this.#viewer.takeLookups()) {
      this.#answerLookup(hash).catch((error) => this.#controller.abort(error));
    }
  }

  /** @param {Uint8Array} hash */
  async #answerLookup(hash) {
    const content = await lookUp(hash);
    await this.#callViewer(() => this.#viewer.lookedUp(hash, content));
  }
}

/**
 * Runs a session until it ends, or `controller` is aborted.
 * @param {Client} client
 * @param {AbortController} controller
 * @returns {Promise<{cause: unknown, wasWelcomed: boolean}>}
 */
export async function runSession(client, controller) {
  const giveUp = () => controller.abort(new Error("the daemon did not answer in time"));
  const openingTimer = setTimeout(giveUp, OPENING_MS_MAX);
  const stopTimer = () => clearTimeout(openingTimer);
  const aborted = new Promise((resolve) => controller.signal.addEventListener("abort", resolve));

  const session = new Session(client, controller);
  session.run(stopTimer).catch((error) => controller.abort(error));
  await aborted;

  stopTimer();
  return { cause: controller.signal.reason, wasWelcomed: session.wasWelcomed };
}
