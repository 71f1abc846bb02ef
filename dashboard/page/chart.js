// Each stage's last two minutes, and charts of them.

import { ask, query } from "./api.js";
import { el } from "./dom.js";

/** The daemon keeps as many seconds. */
const SECONDS_KEPT = 120;
/** A chart spans at least this many seconds, so that a young stage's few samples are not stretched across it. */
const SPAN_SECONDS_MIN = 20;
/** The height of a chart's view box. */
const HEIGHT = 100;
/** The top of a chart is this many times its highest value. */
const HEADROOM = 1.1;

/** The daemon's history of each stage, which is loaded once and then kept going from the live stream. */
export class History {
  /** @type {Map<string, Sample[]>} */
  #samples = new Map();

  /** @param {string} [stage] Without a name, the history of every stage is loaded. */
  async load(stage) {
    const samplesByStage = await ask(`history?${query({ stage })}`);
    this.#samples = new Map(Object.entries(samplesByStage));
  }

  /**
   * Adds the latest second of each stage, and forgets the stages that have closed.
   * @param {Stage[]} stages
   */
  extend(stages) {
    this.#samples = new Map(stages.map((stage) => [stage.name, this.#extended(stage)]));
  }

  /** @param {Stage} stage */
  #extended({ name, last_second: latest }) {
    if (!latest) return [];
    const known = this.#samples.get(name) ?? [];
    const earlier = known.filter(({ index }) => index < latest.index && index > latest.index - SECONDS_KEPT);
    return [...earlier, latest];
  }

  /**
   * @param {Stage} stage
   * @param {keyof Sample} key
   */
  series(stage, key) {
    const samples = this.#samples.get(stage.name) ?? [];
    return samples.map((sample) => sample[key]);
  }
}

/**
 * A small chart with no axes, whose present is at the right.
 * @param {number[]} values
 * @param {number} limit This is drawn as a line once a value is over half of it.
 */
export function sparkline(values, limit = Infinity) {
  // The floor keeps a series of zeros from dividing by zero.
  const highest = Math.max(...values, 1e-9);
  const showsLimit = highest > limit / 2;
  const top = HEADROOM * Math.max(highest, showsLimit ? limit : 0);
  const y = (/** @type {number} */ value) => (HEIGHT - (HEIGHT * value) / top).toFixed(0);

  const width = Math.max(values.length - 1, SPAN_SECONDS_MIN);
  const firstX = width - values.length + 1;
  const points = values.map((value, index) => `${firstX + index},${y(value)}`).join(" ");
  return el(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    el("polygon", { points: `${firstX},${HEIGHT} ${points} ${width},${HEIGHT}` }),
    el("polyline", { points }),
    showsLimit && el("line", { x1: 0, x2: width, y1: y(limit), y2: y(limit) }),
  );
}

/**
 * A card with a sparkline, its latest value and its peak.
 * @param {string} title
 * @param {number[]} values
 * @param {(value: number) => string} format
 * @param {number} [limit]
 */
export function chart(title, values, format, limit) {
  const caption = el("figcaption", {}, title);
  const latest = el("strong", {}, format(values.at(-1) ?? 0));
  const peak = el("small", {}, `peak ${format(Math.max(0, ...values))} in ${values.length} s`);
  return el("div", { class: "card" }, el("figure", {}, caption, latest, sparkline(values, limit), peak));
}
