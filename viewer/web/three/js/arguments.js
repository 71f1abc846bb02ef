// Checks what a game passes in, so that a mistake is named here and never reaches the WebAssembly.

/** A stage has this many layers. */
const LAYERS = 64;
/** Each point light takes uniforms in every lit material, and a device may have room for no more than this many. */
const POINT_LIGHTS_MAX = 32;
const TRANSPORTS = [undefined, "quic", "websocket"];
const ID_MAX = 2n ** 64n - 1n;

/**
 * The daemon to connect to.
 * @param {string | URL} address Its HTTP site, which may be relative to the page.
 * @param {import("./effects.js").EffectsOptions} options
 * @returns {import("../../page/transport.js").Destination}
 */
export function destinationOf(address, { token = "", transport }) {
  const base = URL.canParse(address, location.href) ? new URL(address, location.href) : undefined;
  if (!address || base === undefined || !["http:", "https:"].includes(base.protocol)) {
    // The address is left out, since it may hold a token.
    throw new TypeError("the daemon's address must be that of its HTTP port, such as http://127.0.0.1:4701");
  }
  if (base.search !== "") throw new TypeError("the daemon's address takes no query; `stage` and `token` are options");
  if (!TRANSPORTS.includes(transport)) throw new TypeError(`the transport is "quic" or "websocket", not ${transport}`);
  if (!base.pathname.endsWith("/")) base.pathname += "/";
  return { base: base.href, token, transport };
}

/** @param {number} count */
export function checkPointLights(count) {
  if (Number.isInteger(count) && count >= 0 && count <= POINT_LIGHTS_MAX) return;
  throw new RangeError(`pointLights must be a whole number from 0 to ${POINT_LIGHTS_MAX}, not ${count}`);
}

/**
 * A mask with a bit for each of a stage's layers.
 * @param {readonly number[]} layers
 */
export function maskOf(layers) {
  let mask = 0n;
  for (const layer of layers) {
    const isLayer = Number.isInteger(layer) && layer >= 0 && layer < LAYERS;
    if (!isLayer) throw new RangeError(`a stage's layer is a whole number below ${LAYERS}, not ${layer}`);
    mask |= 1n << BigInt(layer);
  }
  return mask;
}

/**
 * An owner's id or a play's key, as its 64 bits.
 * @param {string} what
 * @param {number | bigint} id
 */
export function idOf(what, id) {
  const isExact = typeof id === "bigint" || Number.isSafeInteger(id);
  if (isExact && id > 0 && id <= ID_MAX) return BigInt(id);
  throw new RangeError(`${what} must be a whole number from 1 to 2^53 - 1, or a bigint of up to 64 bits, not ${id}`);
}
