// Keeps assets between visits, by hash. The viewer checks each against its hash, so the cache is never trusted.
// Without one, as in some private windows or with a full disk, assets are simply downloaded.

const CACHE_NAME = "emberline-assets";
/** When the cache holds more bytes than this, the assets that were stored first are removed. */
const CACHE_BYTES_MAX = 256 << 20;
/** When the cache holds more assets than this, those that were stored first are removed. */
const CACHE_ENTRIES_MAX = 4096;

/** The latest store. Stores go one at a time, so that each trims what the one before it left. */
let lastStore = Promise.resolve();
let hasWarned = false;

/**
 * The URL under which the cache keeps an asset. Nothing is ever fetched from it.
 * @param {Uint8Array} hash
 */
function cacheUrlOf(hash) {
  const hexPairs = Array.from(hash, (byte) => byte.toString(16).padStart(2, "0"));
  return `assets/${hexPairs.join("")}`;
}

/**
 * Says, the first time only, that the cache does not work.
 * @param {unknown} error
 */
function warnOnce(error) {
  if (hasWarned) return;
  hasWarned = true;
  console.warn("assets will not be kept for the next visit:", error);
}

/**
 * Finds an asset's content in the cache.
 * @param {Uint8Array} hash
 * @returns {Promise<Uint8Array | undefined>}
 */
export async function lookUp(hash) {
  try {
    const response = await caches.match(cacheUrlOf(hash), { cacheName: CACHE_NAME });
    if (!response) return undefined;
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    warnOnce(error);
    return undefined;
  }
}

/**
 * Stores an asset in the cache, in the background.
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
export function keep(hash, content) {
  lastStore = lastStore.then(() => store(hash, content)).catch(warnOnce);
}

/**
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
async function store(hash, content) {
  const cache = await caches.open(CACHE_NAME);
  // A key carries its asset's size, so that trimming reads no content.
  const key = new Request(cacheUrlOf(hash), { headers: { size: `${content.length}` } });
  await cache.put(key, new Response(content));
  await trim(cache);
}

/**
 * Keeps the newest assets that fit within both limits, and removes the rest.
 * @param {Cache} cache
 */
async function trim(cache) {
  const newestFirst = [...(await cache.keys())].reverse();
  let bytes = 0;
  let entries = 0;
  for (const key of newestFirst) {
    bytes += Number(key.headers.get("size"));
    entries += 1;
    if (entries > CACHE_ENTRIES_MAX || bytes > CACHE_BYTES_MAX) await cache.delete(key);
  }
}
