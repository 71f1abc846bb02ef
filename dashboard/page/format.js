// Numbers, for people.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value @param {string[]} units Each is a thousand times the last. */
function scaled(value, units) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return `${SHORT.format(value / 1000 ** power)} ${units[power]}`;
}

/** @param {number} value */
export const count = (value) => WHOLE.format(value);
/** @param {number} value */
export const bytes = (value) => scaled(value, ["B", "kB", "MB", "GB", "TB"]);
/** @param {number} bytesPerSecond */
export const bitRate = (bytesPerSecond) => scaled(bytesPerSecond * 8, ["bit/s", "kbit/s", "Mbit/s", "Gbit/s"]);
/** @param {number} seconds */
export const time = (seconds) => scaled(Math.round(seconds * 1e6), ["µs", "ms", "s"]);
/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(part * 10 < whole ? 1 : 0)}%`;
/** @param {number} seconds */
export const age = (seconds) => (seconds < 120 ? `${count(seconds)} s` : seconds < 7200 ? `${count(seconds / 60)} min` : `${count(seconds / 3600)} h`);
/** @param {string} name Such as `wrong-layer`. */
export const words = (name) => name.replaceAll(/[-_]/g, " ");
/** @param {Record<string, number>} counts */
export const tally = (counts) => Object.entries(counts).map(([name, value]) => `${count(value)} ${words(name)}`).join(", ");
