// Keeps assets between visits, by hash. The viewer checks each against its hash, so the cache is never trusted.
// Without one, as in some private windows or with a full disk, assets are simply downloaded.

const CACHE_NAME = "emberline-assets";
/** Past either, the assets that were stored first are removed. */
const CACHE_BYTES_MAX = 256 << 20;
const CACHE_ENTRIES_MAX = 4096;

/** @type {(hash: Uint8Array) => string} Nothing is ever fetched from it. */
const addressOf = (hash) => `assets/${Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;

/** Stores go one at a time, so that each trims what the last one left. */
let storing = Promise.resolve();
let hasWarned = false;

/** @param {unknown} error */
function warn(error) {
  if (!hasWarned) console.warn("assets will not be kept for the next visit:", error);
  hasWarned = true;
  return undefined;
}

/**
 * @param {Uint8Array} hash
 * @returns {Promise<Uint8Array | undefined>}
 */
export async function lookUp(hash) {
  try {
    const found = await caches.match(addressOf(hash), { cacheName: CACHE_NAME });
    return found && new Uint8Array(await found.arrayBuffer());
  } catch (error) {
    return warn(error);
  }
}

/**
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
export function keep(hash, content) {
  storing = storing.then(() => store(hash, content)).catch(warn);
}

/**
 * A key carries its asset's size, so that trimming reads no content.
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
async function store(hash, content) {
  const cache = await caches.open(CACHE_NAME);
  await cache.put(new Request(addressOf(hash), { headers: { size: `${content.length}` } }), new Response(content));
  let [bytes, entries] = [0, 0];
  for (const key of [...(await cache.keys())].reverse()) {
    bytes += Number(key.headers.get("size"));
    if (++entries > CACHE_ENTRIES_MAX || bytes > CACHE_BYTES_MAX) await cache.delete(key);
  }
}
