// Keeps assets and variants between visits. The viewer checks each against its hash or its checksum, so the cache is
// never trusted. Without one, as in some private windows or with a full disk, they are simply downloaded.

/**
 * @typedef {object} CacheKind One of the two caches. Past either of its limits, what was stored first is removed.
 * @property {string} folder Its name, and the folder of its keys' URLs. Nothing is ever fetched from those.
 * @property {number} bytesMax
 * @property {number} entriesMax
 */

/** @type {CacheKind} */
const ASSETS = { folder: "assets", bytesMax: 256 << 20, entriesMax: 4096 };
/**
 * It holds no more than a viewer keeps in memory, since all of it is read as the page opens.
 * @type {CacheKind}
 */
const VARIANTS = { folder: "variants", bytesMax: 64 << 20, entriesMax: 4096 };
/** A variant's file begins with a checksum of this many bytes, which serves as its key. */
const CHECKSUM_BYTES = 32;

/** The latest store. Stores go one at a time, so that each trims what the one before it left. */
let lastStore = Promise.resolve();
let hasWarned = false;

/** @param {CacheKind} kind */
function open(kind) {
  return caches.open(`emberline-${kind.folder}`);
}

/**
 * The URL under which a cache keeps something. It is beside the page's own, so daemons behind one proxy keep apart.
 * @param {CacheKind} kind
 * @param {Uint8Array} hash
 */
function cacheUrlOf(kind, hash) {
  const hexPairs = Array.from(hash, (byte) => byte.toString(16).padStart(2, "0"));
  return new URL(`${kind.folder}/${hexPairs.join("")}`, location.href).href;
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
 * @param {Cache} cache
 * @param {RequestInfo} key
 */
async function read(cache, key) {
  const response = await cache.match(key);
  return response && new Uint8Array(await response.arrayBuffer());
}

/**
 * Finds an asset's content in the cache.
 * @param {Uint8Array} hash
 * @returns {Promise<Uint8Array | undefined>}
 */
export async function lookUp(hash) {
  try {
    return await read(await open(ASSETS), cacheUrlOf(ASSETS, hash));
  } catch (error) {
    warnOnce(error);
    return undefined;
  }
}

/**
 * Hands over each variant that has been kept of this page's daemon, and removes those that are refused.
 * @param {(file: Uint8Array) => boolean} take
 */
export async function readVariants(take) {
  try {
    const cache = await open(VARIANTS);
    const ownFolder = cacheUrlOf(VARIANTS, new Uint8Array());
    const keys = (await cache.keys()).filter((key) => key.url.startsWith(ownFolder));
    const files = await Promise.all(keys.map((key) => read(cache, key)));
    for (const [index, key] of keys.entries()) {
      const file = files[index];
      if (file && !take(file)) await cache.delete(key);
    }
  } catch (error) {
    warnOnce(error);
  }
}

/**
 * Stores an asset in the cache, in the background.
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
export function keep(hash, content) {
  lastStore = lastStore.then(() => store(ASSETS, hash, content)).catch(warnOnce);
}

/**
 * Stores a variant in the cache, in the background.
 * @param {Uint8Array<ArrayBuffer>} file
 */
export function keepVariant(file) {
  lastStore = lastStore.then(() => store(VARIANTS, file.subarray(0, CHECKSUM_BYTES), file)).catch(warnOnce);
}

/**
 * @param {CacheKind} kind
 * @param {Uint8Array} hash
 * @param {Uint8Array<ArrayBuffer>} content
 */
async function store(kind, hash, content) {
  const cache = await open(kind);
  // A key carries its content's size, so that trimming reads none.
  const key = new Request(cacheUrlOf(kind, hash), { headers: { size: `${content.length}` } });
  await cache.put(key, new Response(content));
  await trim(kind, cache);
}

/**
 * Keeps the newest entries that fit within both limits, and removes the rest.
 * @param {CacheKind} kind
 * @param {Cache} cache
 */
async function trim(kind, cache) {
  const newestFirst = [...(await cache.keys())].reverse();
  let bytes = 0;
  let entries = 0;
  for (const key of newestFirst) {
    bytes += Number(key.headers.get("size"));
    entries += 1;
    if (entries > kind.entriesMax || bytes > kind.bytesMax) await cache.delete(key);
  }
}
