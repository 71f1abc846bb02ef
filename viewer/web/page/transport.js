// Opens a connection to the daemon.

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
 * @param {Destination} destination
 * @param {AbortSignal} signal Aborting it closes the connection.
 * @returns {Promise<{session: WebTransport, name: TransportName}>}
 */
export async function openTransport(destination, signal) {
  const access = await fetchAccess(destination, signal);
  const address = addressOf(access, destination.base);
  const serverCertificateHashes = access.certificates.map((hex) => ({ algorithm: "sha-256", value: bytesOfHex(hex) }));
  signal.throwIfAborted();
  const session = new WebTransport(`https://${address}/`, { serverCertificateHashes });
  signal.addEventListener("abort", () => session.close());
  // The control stream's reader sees the same end, after the daemon's goodbye.
  session.closed.catch(() => {});
  try {
    await session.ready;
  } catch {
    throw new Error(`cannot reach UDP ${address}; check the firewall, and this device's date`);
  }
  return { session, name: "quic" };
}
