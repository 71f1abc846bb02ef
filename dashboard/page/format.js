// Numbers, for people.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const MINUTE_SECONDS = 60;
const HOUR_SECONDS = 60 * MINUTE_SECONDS;

/**
 * @param {number} value
 * @param {string[]} units Each unit is a thousand times the one before.
 */
function scaled(value, units) {
  const thousands = Math.floor(Math.log10(value) / 3);
  const power = Math.max(0, Math.min(units.length - 1, thousands));
  return `${SHORT.format(value / 1000 ** power)} ${units[power]}`;
}

/** @param {number} value */
export function count(value) {
  return WHOLE.format(value);
}

/** @param {number} value */
export function bytes(value) {
  return scaled(value, ["B", "kB", "MB", "GB", "TB"]);
}

/** @param {number} bytesPerSecond */
export function bitRate(bytesPerSecond) {
  return scaled(bytesPerSecond * 8, ["bit/s", "kbit/s", "Mbit/s", "Gbit/s"]);
}

/**
 * A short time, such as that of a tick.
 * @param {number} seconds
 */
export function time(seconds) {
  return scaled(Math.round(seconds * 1e6), ["µs", "ms", "s"]);
}

/**
 * A share, with one decimal while it is under 10%.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const value = whole ? (100 * part) / whole : 0;
  const decimals = part * 10 < whole ? 1 : 0;
  return `${value.toFixed(decimals)}%`;
}

/**
 * A long time, in the largest unit of which it has at least two.
 * @param {number} seconds
 */
export function age(seconds) {
  if (seconds < 2 * MINUTE_SECONDS) return `${count(seconds)} s`;
  if (seconds < 2 * HOUR_SECONDS) return `${count(seconds / MINUTE_SECONDS)} min`;
  return `${count(seconds / HOUR_SECONDS)} h`;
}

/**
 * Makes `wrong layer` of a name such as `wrong-layer`.
 * @param {string} name
 */
export function words(name) {
  return name.replaceAll(/[-_]/g, " ");
}

/**
 * Lists named counts, as in `3 shed, 1 empty`.
 * @param {Record<string, number>} counts
 */
export function tally(counts) {
  const items = Object.entries(counts).map(([name, value]) => `${count(value)} ${words(name)}`);
  return items.join(", ");
}
