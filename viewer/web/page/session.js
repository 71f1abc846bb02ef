// One WebTransport session: it moves bytes between the browser's streams and the viewer, and knows no message.

import { lookUp } from "./assets.js";

/**
 * @typedef {import("./viewer.js").Viewer} Viewer
 * @typedef {import("./display.js").Display} Display
 * @typedef {{ip: string, host: string | null, port: number, certificates: string[]}} Access What `/api/transport` answers.
 */

const CONTROL_STREAM = 0;
/** For asking where the daemon is, the handshake and the welcome together. */
const OPENING_MS_MAX = 15_000;
/** The loopback address of a daemon that listens on every address. */
const LOOPBACKS = new Map([["0.0.0.0", "127.0.0.1"], ["::", "::1"]]);

/**
 * The UDP port is on the host that the daemon advertises, or else on the page's own. But a browser tries only one of the
 * addresses of `localhost`, so on the daemon's machine it is given the one that the daemon listens on.
 * @param {Access} access
 */
function addressOf({ ip, host, port }) {
  const isLocal = /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  if (host === null && !isLocal) return `${location.hostname}:${port}`;
  const dialled = host ?? LOOPBACKS.get(ip) ?? ip;
  return dialled.includes(":") ? `[${dialled}]:${port}` : `${dialled}:${port}`;
}

/** The link's options. Those after a `#` reach no server's log, which suits a token. */
export function linkQuery() {
  return [location.search.slice(1), location.hash.slice(1)].filter(Boolean).join("&");
}

/**
 * Asks for the certificates each time, since they change when the daemon restarts, and every few days.
 * @param {AbortSignal} signal Closes it.
 */
async function openTransport(signal) {
  const headers = { authorization: `Bearer ${new URLSearchParams(linkQuery()).get("token") ?? ""}` };
  const response = await fetch("api/transport", { signal, headers }).catch(() => undefined);
  if (response && [401, 403].includes(response.status)) throw new Error((await response.text()).trim());
  if (!response?.ok) throw new Error("the daemon does not answer");
  /** @type {Access} */
  const access = await response.json();
  const serverCertificateHashes = access.certificates.map((hex) => ({
    algorithm: "sha-256",
    value: Uint8Array.from(hex.match(/../g) ?? [], (byte) => parseInt(byte, 16)),
  }));
  signal.throwIfAborted();
  const transport = new WebTransport(`https://${addressOf(access)}/`, { serverCertificateHashes });
  signal.addEventListener("abort", () => transport.close());
  // The control stream's reader sees the same end, after the daemon's goodbye.
  transport.closed.catch(() => {});
  await transport.ready.catch(() => {
    throw new Error(`cannot reach UDP ${addressOf(access)}; check the firewall, and this device's date`);
  });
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
  for (const reader = stream.getReader(); ; ) {
    const read = await reader.read().catch(() => undefined);
    if (!read || read.done) return read !== undefined;
    await take(read.value);
  }
}

/**
 * Runs a session until it ends, or `session` is aborted.
 * @param {Viewer} viewer
 * @param {Display} display
 * @param {AbortController} session
 * @returns {Promise<{cause: unknown, wasWelcomed: boolean}>}
 */
export async function runSession(viewer, display, session) {
  const { signal } = session;
  const opening = setTimeout(() => session.abort(new Error("the daemon did not answer in time")), OPENING_MS_MAX);
  let [wasWelcomed, streams] = [false, CONTROL_STREAM];
  /** @type {(error: unknown) => void} */
  const fail = (error) => session.abort(error);

  /** @param {() => void} call Is not made once the session is over, as the viewer may be in another by then. */
  async function tell(call) {
    await display.usable(viewer);
    signal.throwIfAborted();
    call();
  }

  /** @param {ReadableStream<Uint8Array>} stream */
  async function readOneWay(stream) {
    const number = ++streams;
    const finished = await drain(stream, (bytes) => tell(() => viewer.receive(number, bytes)));
    await tell(() => viewer.end(number, finished));
  }

  /** @param {WritableStreamDefaultWriter<Uint8Array>} writer */
  function flush(writer) {
    if ((writer.desiredSize ?? 0) <= 0) return;
    const bytes = viewer.takeOutgoing();
    if (bytes.length > 0) writer.write(bytes).catch(() => {});
    for (const hash of viewer.takeLookups()) {
      lookUp(hash).then((content) => tell(() => viewer.lookedUp(hash, content))).catch(fail);
    }
  }

  async function run() {
    const transport = await openTransport(signal);
    const control = await transport.createBidirectionalStream();
    const writer = control.writable.getWriter();
    await tell(() => (viewer.connect(), flush(writer)));
    display.addEventListener("frame", () => flush(writer), { signal });
    drain(transport.incomingUnidirectionalStreams, (stream) => void readOneWay(stream).catch(fail));
    await drain(control.readable, (bytes) => {
      clearTimeout(opening);
      wasWelcomed = true;
      return tell(() => viewer.receive(CONTROL_STREAM, bytes));
    });
    throw new Error("the connection was lost");
  }

  await new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    run().catch(fail);
  });
  clearTimeout(opening);
  return { cause: signal.reason, wasWelcomed };
}
