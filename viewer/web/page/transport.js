// Opens a connection to the daemon: by WebTransport where that gets through, and otherwise by a WebSocket.
//
// qmux gives a WebSocket the streams and the interface of WebTransport, so nothing else need know which it has.

import WebSocketSession from "@moq/qmux";

/**
 * @typedef {"quic" | "websocket"} TransportName
 * @typedef {{ip: string, host: string | null, port: number, certificates: string[]}} Access What `/api/transport` answers.
 */

/**
 * @typedef {object} Destination Which daemon to connect to, and how.
 * @property {string} base The URL of the daemon's HTTP site, such as `http://host:4701/`.
 * @property {string} token A token with the role `view`, or an empty string for none.
 * @property {TransportName | undefined} transport The only transport to try, if one is forced.
 */

/** @typedef {{session: WebTransport, name: TransportName}} Opened */

/** WebTransport has this long before a WebSocket is tried beside it. So one is open within a second. */
const QUIC_HEAD_START_MS = 700;
/** A stream's receive window on a WebSocket, which is that of a native client. */
const STREAM_WINDOW_BYTES = 2n << 20n;
/** @type {import("@moq/qmux").SessionOptions} */
const WEBSOCKET_OPTIONS = {
  protocols: ["emberline"],
  versions: { emberline: "qmux-02" },
  requireProtocol: true,
  config: {
    maxStreamsBidi: 0n,
    // The daemon opens a stream for each of eight views, one that replaces it, and a few for assets.
    maxStreamsUni: 20n,
    maxStreamDataBidiLocal: STREAM_WINDOW_BYTES,
    maxStreamDataUni: STREAM_WINDOW_BYTES,
    // The streams' own windows bound memory.
    maxData: 1n << 61n,
    maxDatagramFrameSize: 0n,
  },
};

/** The loopback address of a daemon that listens on every address. */
const LOOPBACKS = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);
const LOCAL_HOSTNAME = /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/;

/**
 * The host and port to connect to.
 *
 * The UDP port is on the host that the daemon advertises, or else on that of its site. But a browser tries only one of the
 * addresses of `localhost`, so on the daemon's machine it is given the one that the daemon listens on.
 * @param {Access} access
 * @param {string} base
 */
function addressOf({ ip, host, port }, base) {
  const { hostname } = new URL(base);
  const isOnDaemonsMachine = LOCAL_HOSTNAME.test(hostname);
  if (host === null && !isOnDaemonsMachine) return `${hostname}:${port}`;
  const target = host ?? LOOPBACKS.get(ip) ?? ip;
  const isIpv6 = target.includes(":");
  return isIpv6 ? `[${target}]:${port}` : `${target}:${port}`;
}

/**
 * Asks where the daemon is, and for its certificates. They change when it restarts, and every few days.
 * @param {Destination} destination
 * @param {AbortSignal} signal
 * @returns {Promise<Access>}
 */
async function fetchAccess({ base, token }, signal) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(new URL("api/transport", base), { signal, headers }).catch(() => undefined);
  if (response && [401, 403].includes(response.status)) {
    const denial = await response.text();
    throw new Error(denial.trim());
  }
  if (response?.ok) return response.json();
  // A browser does not tell a page why another site has not answered.
  const isOtherSite = new URL(base).origin !== location.origin;
  const advice = isOtherSite ? `, or was started without --allow-origin ${location.origin}` : "";
  throw new Error(`the daemon does not answer${advice}`);
}

/** @param {string} hex */
function bytesOfHex(hex) {
  const pairs = hex.match(/../g) ?? [];
  return Uint8Array.from(pairs, (pair) => parseInt(pair, 16));
}

/**
 * Waits until a new session is ready.
 * @param {WebTransport} session
 * @param {AbortSignal} signal Aborting it closes the session.
 * @param {string} failure What to say if it never is.
 */
async function whenReady(session, signal, failure) {
  signal.addEventListener("abort", () => session.close());
  // The control stream's reader sees the same end, after the daemon's goodbye.
  session.closed.catch(() => {});
  try {
    await session.ready;
  } catch {
    throw new Error(failure);
  }
}

/**
 * @param {Access} access
 * @param {string} base
 * @param {AbortSignal} signal
 * @returns {Promise<Opened>}
 */
async function openQuic(access, base, signal) {
  signal.throwIfAborted();
  // A page that came over plain HTTP from another machine has none.
  if (typeof WebTransport === "undefined") {
    throw new Error("QUIC needs a browser with WebTransport, and a page on HTTPS or localhost");
  }
  const address = addressOf(access, base);
  const serverCertificateHashes = access.certificates.map((hex) => ({ algorithm: "sha-256", value: bytesOfHex(hex) }));
  const session = new WebTransport(`https://${address}/`, { serverCertificateHashes });
  await whenReady(session, signal, `cannot reach UDP ${address}; check the firewall, and this device's date`);
  return { session, name: "quic" };
}

/**
 * @param {string} base
 * @param {AbortSignal} signal
 * @returns {Promise<Opened>}
 */
async function openWebSocket(base, signal) {
  signal.throwIfAborted();
  const url = new URL("api/socket", base);
  const session = new WebSocketSession(url, WEBSOCKET_OPTIONS);
  await whenReady(session, signal, `no WebSocket opens at ${url}; the daemon may be full, or a proxy may pass none`);
  return { session, name: "websocket" };
}

/**
 * Tries QUIC, and a WebSocket too once that has failed or had its head start. The slower of the two is closed.
 * @param {Access} access
 * @param {string} base
 * @param {AbortSignal} signal
 */
async function openEither(access, base, signal) {
  const attempts = { quic: new AbortController(), websocket: new AbortController() };
  signal.addEventListener("abort", () => Object.values(attempts).forEach((attempt) => attempt.abort()));

  const byQuic = openQuic(access, base, attempts.quic.signal);
  const fallingBack = new Promise((resolve) => {
    setTimeout(resolve, QUIC_HEAD_START_MS);
    byQuic.catch(resolve);
  });
  const byWebSocket = fallingBack.then(() => openWebSocket(base, attempts.websocket.signal));

  // If both fail, the WebSocket's error is the one to show, since that is the way that should always work.
  const opened = await Promise.any([byQuic, byWebSocket]).catch(() => byWebSocket);
  const slower = opened.name === "quic" ? attempts.websocket : attempts.quic;
  slower.abort();
  return opened;
}

/**
 * Connects to the daemon.
 * @param {Destination} destination
 * @param {AbortSignal} signal Aborting it closes the connection.
 * @returns {Promise<Opened>}
 */
export async function openTransport(destination, signal) {
  // A WebSocket needs nothing of the answer, but only this request can say why a page is turned away.
  const access = await fetchAccess(destination, signal);
  signal.throwIfAborted();
  const { base, transport } = destination;
  if (transport === "quic") return openQuic(access, base, signal);
  if (transport === "websocket") return openWebSocket(base, signal);
  return openEither(access, base, signal);
}
