// Every stage, the least healthy first.

import { History, sparkline } from "./chart.js";
import { card, el, facts, field, heading, link, loss, noted, show, table } from "./dom.js";
import { bitRate, bytes, count, percent, tally, time, words } from "./format.js";

const HEALTH_RANKS = { failing: 0, warning: 1, ok: 2 };
const NAME_COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * The orders that the stages can be listed in. Each gives a key, and the stage with the lowest comes first. Stages with
 * equal keys go by name.
 * @type {Record<string, (stage: Stage) => number>}
 */
const SORT_KEYS = {
  health: (stage) => HEALTH_RANKS[stage.health],
  "tick time": (stage) => -(stage.last_second?.tick_seconds ?? 0),
  "bit rate": (stage) => -bytesPerSecond(stage),
  name: () => 0,
};

/** @param {Stage} stage */
function bytesPerSecond(stage) {
  return stage.last_second?.frame_bytes ?? 0;
}

/**
 * A stage's health, with its troubles.
 * @param {Stage} stage
 */
export function healthBadge(stage) {
  const badge = el("span", { class: `health ${stage.health}` }, stage.health);
  return noted(badge, stage.troubles.map(words).join(", "));
}

/** @param {string} currentOrder */
function orderLinks(currentOrder) {
  const links = Object.keys(SORT_KEYS).map((order) => {
    const element = link(`by ${order}`, "overview", { order });
    if (order === currentOrder) element.setAttribute("aria-current", "true");
    return element;
  });
  return el("nav", { "aria-label": "Order" }, ...links);
}

/** @param {Daemon} daemon */
function daemonFacts(daemon) {
  const { stages } = daemon;
  return facts({
    Stages: count(stages.length),
    Unhealthy: loss(stages.filter((stage) => stage.health !== "ok").length),
    Viewers: count(daemon.viewers),
    Particles: count(stages.reduce((sum, stage) => sum + stage.particles, 0)),
    Memory: `${bytes(daemon.particle_bytes)} of ${bytes(daemon.particle_bytes_max)}`,
    "Bit rate": bitRate(stages.reduce((sum, stage) => sum + bytesPerSecond(stage), 0)),
    "Peers refused": loss(daemon.connections_refused),
    "Tokens denied": loss(daemon.denied),
    "Protocol errors": loss(daemon.protocol_errors),
  });
}

/**
 * A paragraph for each thing about the daemon as a whole that an operator should know.
 * @param {Daemon} daemon
 */
function daemonRemarks({ limits_reached, relay, troubles, ready }) {
  /** @type {Element[]} */
  const remarks = [];
  /** @type {(className: string, text: string) => unknown} */
  const add = (className, text) => remarks.push(el("p", { class: className }, text));

  const limits = tally(limits_reached);
  if (limits) add("warning", `Limits reached: ${limits}`);
  if (relay?.connected) add("quiet", `This is an ${relay.role}, and is connected to NATS.`);
  else if (relay) add("failing", `This is an ${relay.role}, and cannot reach NATS.`);
  if (troubles.length > 0) {
    const names = troubles.map(words).join(", ");
    add("failing", `Failing: ${names}. The last good ones stay in use; the log has the cause.`);
  }
  if (!ready) {
    const isCutOff = relay?.role === "edge" && !relay.connected;
    add("failing", isCutOff ? "The daemon is not ready." : "The daemon is stopping.");
  }
  return remarks;
}

/**
 * @param {Daemon} daemon
 * @param {Stage[]} stages Those of the daemon's stages that are to be listed.
 * @param {History} history
 */
function stageTable(daemon, stages, history) {
  /** @type {(stage: Stage, value: string, key: keyof Sample, limit?: number) => Element} */
  const withTrend = (stage, value, key, limit) => el("div", {}, value, sparkline(history.series(stage, key), limit));
  /** @type {Record<string, (stage: Stage) => Child>} */
  const lagColumn = { "#Relay lag": (stage) => time(stage.relay?.lag_seconds ?? 0) };

  const emptyText = daemon.stages.length
    ? "No stage has such a name."
    : "No stage is open. The first game server to name one creates it; try emberline send.";
  return table(stages, emptyText, {
    Stage: (stage) => {
      const isAbandoned = stage.simulated && stage.game_servers === 0;
      return noted(link(stage.name, "stage", { stage: stage.name }), isAbandoned && "no game server");
    },
    Health: healthBadge,
    "#Tick, and share of budget": (stage) => {
      const share = percent(stage.tick_seconds * stage.tick_rate, 1);
      return withTrend(stage, `${time(stage.tick_seconds)} · ${share}`, "tick_seconds", 1 / stage.tick_rate);
    },
    ...(daemon.relay?.role === "edge" ? lagColumn : {}),
    "#Particles": (stage) => withTrend(stage, count(stage.particles), "particles"),
    "#Bit rate": (stage) => withTrend(stage, bitRate(bytesPerSecond(stage)), "frame_bytes"),
    "#Views": (stage) => withTrend(stage, count(stage.views), "views"),
    "#Violations": (stage) => withTrend(stage, count(stage.tripwires), "tripwires"),
  });
}

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function overviewPage(parameters) {
  const order = Object.keys(SORT_KEYS).find((name) => name === parameters.get("order")) ?? "health";
  const sortKey = SORT_KEYS[order];
  const history = new History();
  const search = field("Find a stage", { type: "search" });
  const totals = card("");
  const list = el("section", { class: "card whole" });
  return {
    title: "Overview",
    content: [heading("Stages", orderLinks(order), el("div", { class: "fields" }, search)), totals, list],
    live: { topics: "daemon" },
    prepare: () => history.load(),
    update({ daemon }) {
      history.extend(daemon.stages);
      show(totals, daemonFacts(daemon), ...daemonRemarks(daemon));

      const searchText = search.querySelector("input")?.value.trim().toLowerCase() ?? "";
      const found = daemon.stages.filter((stage) => stage.name.toLowerCase().includes(searchText));
      found.sort((first, second) => sortKey(first) - sortKey(second) || NAME_COLLATOR.compare(first.name, second.name));
      show(list, stageTable(daemon, found, history));
    },
  };
}
