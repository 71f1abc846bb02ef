// Each stage's last two minutes, and charts of them.

import { ask, query } from "./api.js";
import { el } from "./dom.js";

const SECONDS = 120;

/** Keeps the daemon's history going from the stream. */
export class History {
  /** @type {Map<string, Sample[]>} */
  #samples = new Map();

  /** @param {string} [stage] All, without one. */
  async load(stage) {
    this.#samples = new Map(Object.entries(await ask(`history?${query({ stage })}`)));
  }

  /** Forgets those that have closed. @param {Stage[]} stages */
  extend(stages) {
    const extended = (/** @type {Stage} */ { name, last_second: last }) => {
      const earlier = (this.#samples.get(name) ?? []).filter(({ index }) => last && index < last.index && index > last.index - SECONDS);
      return last ? [...earlier, last] : [];
    };
    this.#samples = new Map(stages.map((stage) => [stage.name, extended(stage)]));
  }

  /** @param {Stage} stage @param {keyof Sample} key */
  series(stage, key) {
    return (this.#samples.get(stage.name) ?? []).map((sample) => sample[key]);
  }
}

/** The present is at the right. @param {number[]} values @param {number} limit Drawn once a value comes near it. */
export function sparkline(values, limit = Infinity) {
  const most = Math.max(...values, 1e-9);
  const isNear = most > limit / 2;
  const [top, span] = [1.1 * Math.max(most, isNear ? limit : 0), Math.max(values.length - 1, 20)];
  const y = (/** @type {number} */ value) => (100 - (100 * value) / top).toFixed(0);
  const points = values.map((value, at) => `${span - values.length + 1 + at},${y(value)}`).join(" ");
  return el(
    "svg",
    { viewBox: `0 0 ${span} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    el("polygon", { points: `${span - values.length + 1},100 ${points} ${span},100` }),
    el("polyline", { points }),
    isNear && el("line", { x1: 0, x2: span, y1: y(limit), y2: y(limit) }),
  );
}

/** @param {string} title @param {number[]} values @param {(value: number) => string} format @param {number} [limit] */
export function chart(title, values, format, limit) {
  const peak = el("small", {}, `peak ${format(Math.max(0, ...values))} in ${values.length} s`);
  const figure = el("figure", {}, el("figcaption", {}, title), el("strong", {}, format(values.at(-1) ?? 0)), sparkline(values, limit), peak);
  return el("div", { class: "card" }, figure);
}
