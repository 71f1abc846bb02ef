// One WebTransport session: it moves bytes between the browser's streams and the viewer, and knows no message.

import { lookUp } from "./assets.js";

/**
 * @typedef {import("./viewer.js").Viewer} Viewer
 * @typedef {import("./display.js").Display} Display
 * @typedef {{ip: string, host: string | null, port: number, certificates: string[]}} Access What `/api/transport` answers.
 */

/** The viewer's number for the two-way stream. One-way streams are numbered from 1, as they arrive. */
const CONTROL_STREAM = 0;
/** The time allowed for asking where the daemon is, the handshake and the welcome together. */
const OPENING_MS_MAX = 15_000;
/** The loopback address of a daemon that listens on every address. */
const LOOPBACKS = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);
const LOCAL_HOSTNAME = /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/;

/** The link's options, as one query. Those after a `#` reach no server's log, which suits a token. */
export function linkQuery() {
  const parts = [location.search.slice(1), location.hash.slice(1)];
  return parts.filter((part) => part !== "").join("&");
}

/**
 * The host and port to connect to.
 *
 * The UDP port is on the host that the daemon advertises, or else on the page's own. But a browser tries only one of the
 * addresses of `localhost`, so on the daemon's machine it is given the one that the daemon listens on.
 * @param {Access} access
 */
function addressOf({ ip, host, port }) {
  const isOnDaemonsMachine = LOCAL_HOSTNAME.test(location.hostname);
  if (host === null && !isOnDaemonsMachine) return `${location.hostname}:${port}`;
  const target = host ?? LOOPBACKS.get(ip) ?? ip;
  const isIpv6 = target.includes(":");
  return isIpv6 ? `[${target}]:${port}` : `${target}:${port}`;
}

/**
 * Asks where the daemon is, and for its certificates. They change when it restarts, and every few days.
 * @param {AbortSignal} signal
 * @returns {Promise<Access>}
 */
async function fetchAccess(signal) {
  const token = new URLSearchParams(linkQuery()).get("token") ?? "";
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch("api/transport", { signal, headers }).catch(() => undefined);
  if (response && [401, 403].includes(response.status)) {
    const denial = await response.text();
    throw new Error(denial.trim());
  }
  if (!response?.ok) throw new Error("the daemon does not answer");
  return response.json();
}

/** @param {string} hex */
function bytesOfHex(hex) {
  const pairs = hex.match(/../g) ?? [];
  return Uint8Array.from(pairs, (pair) => parseInt(pair, 16));
}

/**
 * Connects to the daemon.
 * @param {AbortSignal} signal Aborting it closes the connection.
 */
async function openTransport(signal) {
  const access = await fetchAccess(signal);
  const serverCertificateHashes = access.certificates.map((hex) => ({ algorithm: "sha-256", value: bytesOfHex(hex) }));
  signal.throwIfAborted();
  const transport = new WebTransport(`https://${addressOf(access)}/`, { serverCertificateHashes });
  signal.addEventListener("abort", () => transport.close());
  // The control stream's reader sees the same end, after the daemon's goodbye.
  transport.closed.catch(() => {});
  try {
    await transport.ready;
  } catch {
    throw new Error(`cannot reach UDP ${addressOf(access)}; check the firewall, and this device's date`);
  }
  return transport;
}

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
  #viewer;
  #display;
  #controller;
  #lastStreamNumber = CONTROL_STREAM;

  /**
   * @param {Viewer} viewer
   * @param {Display} display
   * @param {AbortController} controller
   */
  constructor(viewer, display, controller) {
    this.#viewer = viewer;
    this.#display = display;
    this.#controller = controller;
  }

  /**
   * Connects, and reads the control stream to its end. It ends only by throwing.
   * @param {() => void} onAnswer Is called whenever bytes come on the control stream.
   */
  async run(onAnswer) {
    const { signal } = this.#controller;
    const transport = await openTransport(signal);
    const control = await transport.createBidirectionalStream();
    const writer = control.writable.getWriter();
    await this.#callViewer(() => {
      this.#viewer.connect();
      this.#flush(writer);
    });
    this.#display.addEventListener("frame", () => this.#flush(writer), { signal });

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
   * Makes a call once the viewer has a device, unless the session is over: the viewer may be in another by then.
   * @param {() => void} call
   */
  async #callViewer(call) {
    await this.#display.untilUsable(this.#viewer);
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
 * @param {Viewer} viewer
 * @param {Display} display
 * @param {AbortController} controller
 * @returns {Promise<{cause: unknown, wasWelcomed: boolean}>}
 */
export async function runSession(viewer, display, controller) {
  const giveUp = () => controller.abort(new Error("the daemon did not answer in time"));
  const openingTimer = setTimeout(giveUp, OPENING_MS_MAX);
  const stopTimer = () => clearTimeout(openingTimer);
  const aborted = new Promise((resolve) => controller.signal.addEventListener("abort", resolve));

  const session = new Session(viewer, display, controller);
  session.run(stopTimer).catch((error) => controller.abort(error));
  await aborted;

  stopTimer();
  return { cause: controller.signal.reason, wasWelcomed: session.wasWelcomed };
}
