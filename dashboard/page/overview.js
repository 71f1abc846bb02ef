// Every stage, the least healthy first.

import { History, sparkline } from "./chart.js";
import { card, el, facts, field, heading, link, loss, noted, show, table } from "./dom.js";
import { bitRate, bytes, count, percent, tally, time, words } from "./format.js";

const RANKS = { failing: 0, warning: 1, ok: 2 };

/** @param {Stage} stage */
const rate = (stage) => stage.last_second?.frame_bytes ?? 0;

/** @type {Record<string, (a: Stage, b: Stage) => number>} */
const ORDERS = {
  health: (a, b) => RANKS[a.health] - RANKS[b.health],
  "tick time": (a, b) => (b.last_second?.tick_seconds ?? 0) - (a.last_second?.tick_seconds ?? 0),
  "bit rate": (a, b) => rate(b) - rate(a),
  name: () => 0,
};
const NAMES = new Intl.Collator("en", { numeric: true });

/** @param {Stage} stage */
export const health = (stage) => noted(el("span", { class: `health ${stage.health}` }, stage.health), stage.troubles.map(words).join(", "));

/** @param {URLSearchParams} wanted @returns {Page} */
export function overviewPage(wanted) {
  const [history, totals, list, find] = [new History(), card(""), el("section", { class: "card whole" }), field("Find a stage", { type: "search" })];
  const order = Object.keys(ORDERS).find((name) => name === wanted.get("order")) ?? "health";
  const orders = el("nav", { "aria-label": "Order" }, ...Object.keys(ORDERS).map((name) => link(`by ${name}`, "overview", { order: name })));
  orders.children[Object.keys(ORDERS).indexOf(order)].setAttribute("aria-current", "true");
  /** @param {Stage} stage @param {string} value @param {keyof Sample} key @param {number} [limit] */
  const trend = (stage, value, key, limit) => el("div", {}, value, sparkline(history.series(stage, key), limit));
  return {
    title: "Overview",
    content: [heading("Stages", orders, el("div", { class: "fields" }, find)), totals, list],
    live: { topics: "daemon" },
    prepare: () => history.load(),
    update({ daemon }) {
      const { stages, limits_reached: limits } = daemon;
      history.extend(stages);
      show(
        totals,
        facts({
          Stages: count(stages.length),
          Unhealthy: loss(stages.filter((stage) => stage.health !== "ok").length),
          Viewers: count(daemon.viewers),
          Particles: count(stages.reduce((sum, stage) => sum + stage.particles, 0)),
          Memory: `${bytes(daemon.particle_bytes)} of ${bytes(daemon.particle_bytes_max)}`,
          "Bit rate": bitRate(stages.reduce((sum, stage) => sum + rate(stage), 0)),
          "Peers refused": loss(daemon.connections_refused),
          "Tokens denied": loss(daemon.denied),
          "Protocol errors": loss(daemon.protocol_errors),
        }),
        tally(limits) && el("p", { class: "warning" }, `Limits reached: ${tally(limits)}`),
        daemon.relay && el("p", { class: daemon.relay.connected ? "quiet" : "failing" }, `This is an ${daemon.relay.role}, and ${daemon.relay.connected ? "is connected to" : "cannot reach"} NATS.`),
        daemon.troubles.length > 0 && el("p", { class: "failing" }, `Failing: ${daemon.troubles.map(words).join(", ")}. The last good ones stay in use; the log has the cause.`),
        !daemon.ready && el("p", { class: "failing" }, daemon.relay?.role === "edge" && !daemon.relay.connected ? "The daemon is not ready." : "The daemon is stopping."),
      );
      const part = find.querySelector("input")?.value.trim().toLowerCase() ?? "";
      const found = stages.filter((stage) => stage.name.toLowerCase().includes(part)).sort((a, b) => ORDERS[order](a, b) || NAMES.compare(a.name, b.name));
      const none = stages.length ? "No stage has such a name." : "No stage is open. The first game server to name one creates it; try emberline send.";
      show(
        list,
        table(found, none, {
          Stage: (stage) => noted(link(stage.name, "stage", { stage: stage.name }), stage.simulated && stage.game_servers === 0 && "no game server"),
          Health: health,
          "#Tick, and share of budget": (stage) => trend(stage, `${time(stage.tick_seconds)} · ${percent(stage.tick_seconds * stage.tick_rate, 1)}`, "tick_seconds", 1 / stage.tick_rate),
          ...(daemon.relay?.role === "edge" && { "#Relay lag": (/** @type {Stage} */ stage) => time(stage.relay?.lag_seconds ?? 0) }),
"#Particles": (stage) => trend(stage, count(stage.particles), "particles"),
          "#Bit rate": (stage) => trend(stage, bitRate(rate(stage)), "frame_bytes"),
          "#Views": (stage) => trend(stage, count(stage.views), "views"),
          "#Violations": (stage) => trend(stage, count(stage.tripwires), "tripwires"),
        }),
      );
    },
  };
}
