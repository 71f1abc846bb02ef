// One stage, and what an operator can do to it.

import { ask, stagePath, viewLink, withViewToken } from "./api.js";
import { History, chart } from "./chart.js";
import {
  action,
  card,
  el,
  facts,
  field,
  form,
  heading,
  link,
  loss,
  newTabLink,
  noted,
  quiet,
  show,
  suggest,
  table,
  toastOutcome,
} from "./dom.js";
import { bitRate, bytes, count, percent, time } from "./format.js";
import { healthBadge } from "./overview.js";
import { violationTable } from "./tripwires.js";
import { censusTable, laneFacts } from "./viewers.js";

/** The number of rows in each table of the costliest effects. */
const COSTLIEST_ROWS = 8;
/** The label of a stage's budget, by the limit that it comes from. */
const BUDGET_LABELS = {
  stage_bytes_max: "Budget",
  daemon_bytes_max: "Budget, its share",
  tick_percent_max: "Budget, for slow ticks",
};

/**
 * The picture is a viewer like any other, so it starts only when it is asked for.
 * @param {string} stage
 */
function pictureCard(stage) {
  const button = el("button", { type: "button", "aria-pressed": "false" }, "Show the live picture");
  const holder = el("div");
  button.addEventListener("click", () => {
    const isStarting = !holder.firstChild;
    if (isStarting) {
      const iframe = el("iframe", { title: "The live picture" });
      holder.replaceChildren(iframe);
      const loading = withViewToken(viewLink(stage)).then((address) => iframe.setAttribute("src", address));
      toastOutcome(loading, "");
    } else {
      holder.replaceChildren();
    }
    button.setAttribute("aria-pressed", String(isStarting));
  });
  const controls = el("div", { class: "fields" }, button, newTabLink("Open in a new tab", viewLink(stage)));
  return card("Picture", controls, holder);
}

/**
 * @param {string} stage
 * @param {Element} effectNames The datalist that suggests effects.
 */
function testEffectForm(stage, effectNames) {
  /** @type {(name: string, step: string) => Element} */
  const numberField = (name, step) => field(name, { name, type: "number", step, value: 0, required: true });
  /** @param {Record<string, string>} values */
  const spawn = ({ effect, x, y, z, layer }) => {
    const test = { effect, position: [x, y, z].map(Number), layer: Number(layer) };
    toastOutcome(ask(`${stagePath(stage)}/effects`, "POST", test), `${effect} plays for up to 10 s.`);
  };
  return form(
    spawn,
    field("Test effect", { name: "effect", list: "effects", required: true }),
    numberField("x", "any"),
    numberField("y", "any"),
    numberField("z", "any"),
    numberField("layer", "1"),
    el("button", {}, "Spawn"),
    effectNames,
  );
}

/** @param {Stage} stage */
function recordButton({ name, can_record, recording }) {
  if (!can_record) return quiet("To record, start the daemon with --record DIR.");
  const path = `${stagePath(name)}/recording`;
  if (recording) return action("Stop recording", { path, method: "DELETE", done: "The recording is finished." });
  return action("Start recording", { path, method: "PUT", done: "The stage is being recorded." });
}

/** @param {Stage} stage */
function operations(stage) {
  const { name, recorded } = stage;
  const closeButton = action("Close the stage", {
    path: stagePath(name),
    method: "DELETE",
    done: "The stage is closed.",
    confirm: `Close ${name}? Its game servers and viewers are disconnected.`,
  });
  const progress = `${bytes(recorded.bytes)}, ${count(recorded.ticks_lost)} ticks lost`;
  return [
    recordButton(stage),
    closeButton,
    recorded.file && noted(newTabLink(recorded.file, viewLink(recorded.file)), progress),
    recorded.error && el("p", { class: "failing" }, recorded.error),
  ];
}

/**
 * @param {Stage} stage
 * @param {History} history
 */
function charts(stage, history) {
  const tickPeriod = 1 / stage.tick_rate;
  const keyframeShare = percent(stage.last_second?.keyframe_bytes ?? 0, stage.last_second?.frame_bytes ?? 0);
  return el(
    "div",
    { class: "charts" },
    chart(`Tick time, of ${time(tickPeriod)}`, history.series(stage, "tick_seconds"), time, tickPeriod),
    chart("Particles", history.series(stage, "particles"), count),
    chart(`Bit rate, ${keyframeShare} keyframes`, history.series(stage, "frame_bytes"), bitRate),
    chart("Views", history.series(stage, "views"), count),
  );
}

/** @param {Stage} stage */
function presentFacts(stage) {
  /** @type {Record<string, Child>} */
  const values = {
    Tick: count(stage.tick),
    "Game servers": count(stage.game_servers),
    Instances: count(stage.instances),
    Sources: count(stage.sources),
    Events: count(stage.events),
    Backlog: bytes(stage.backlog_bytes),
  };
  if (stage.simulated) {
    values.Memory = bytes(stage.particle_bytes);
    values[BUDGET_LABELS[stage.budget_limit]] = bytes(stage.budget_bytes);
    values.Threads = count(stage.threads);
  }
  return facts(values);
}

/** @param {Stage} stage */
function lossFacts(stage) {
  return facts({
    "Ticks slipped": loss(stage.ticks_slipped),
    "Events refused": loss(stage.events_refused),
    Resyncs: loss(stage.resyncs),
    "Emitters shed": loss(stage.emitters_shed),
    "Particles shed": loss(stage.particles_shed),
    "Sources shed": loss(stage.sources_shed),
    "Births dropped": loss(stage.births_over_cap + stage.births_over_budget),
    "Out of reach": loss(stage.particles_out_of_reach),
    "Marks evicted": loss(stage.marks_evicted),
    "Script faults": loss(stage.faults),
  });
}

/** @param {Stage} stage */
function cacheFacts({ plays, variant_hits, variant_misses, variant_bytes_saved, emitters_resumed }) {
  return facts({
    Plays: count(plays),
    Hits: count(variant_hits),
    Misses: count(variant_misses),
    "Hit rate": percent(variant_hits, variant_hits + variant_misses),
    "Bytes saved": bytes(variant_bytes_saved),
    "Went live": count(emitters_resumed),
  });
}

/** @param {RelayCounters} relay */
function relayFacts(relay) {
  return facts({
    Flowing: relay.flowing ? "yes" : "no",
    Lag: relay.lag_seconds ? time(relay.lag_seconds) : "none",
    "Through NATS": bytes(relay.bytes),
    Keyframes: count(relay.keyframes),
    Gaps: loss(relay.gaps),
  });
}

/**
 * @param {Stage} stage
 * @param {History} history
 */
function summary(stage, history) {
  return [
    charts(stage, history),
    el("div", { class: "pair" }, card("Now", presentFacts(stage)), card("Losses", lossFacts(stage))),
    stage.simulated && card("Sim cache", cacheFacts(stage)),
    card(`Lane: the last frame of each reporting view (${count(stage.lane.views)})`, laneFacts(stage.lane)),
    stage.relay && card("Relay", relayFacts(stage.relay)),
  ];
}

/**
 * An effect's name, as a link that asks why it is unseen. A name in brackets belongs to no effect.
 * @param {Stage} stage
 * @param {string} effect
 */
function effectLink(stage, effect) {
  if (!effect || effect.startsWith("(")) return effect;
  return link(effect, "why", { stage: stage.name, effect });
}

/**
 * @param {StageDetail} stage
 * @param {keyof EffectCounters} key The cost that the effects are ordered by.
 * @param {string} column
 * @param {(value: number) => string} format
 */
function costTable(stage, key, column, format) {
  const costliest = stage.effects.toSorted((first, second) => second[key] - first[key]).slice(0, COSTLIEST_ROWS);
  return table(costliest, "Nothing is playing.", {
    Effect: (row) => effectLink(stage, row.effect),
    "#Instances": (row) => count(row.instances),
    "#Particles": (row) => count(row.particles),
    [column]: (row) => format(row[key]),
  });
}

/** @param {StageDetail} stage */
function tables(stage) {
  /** @type {Record<string, (row: EventRow) => Child>} */
  const eventColumns = {
    "#Tick": (row) => count(row.tick),
    Event: (row) => noted(row.kind, row.id ? `id ${row.id}, from ${row.sender}` : `from ${row.sender}`),
    Effect: (row) => effectLink(stage, row.effect),
    "#Times": (row) => count(row.count),
  };
  const notices = table(stage.notices, "None.", {
    "#Tick": (row) => count(row.tick),
    Notice: (row) => row.name,
    "+Cause": (row) => row.message,
  });
  const pairedCards = [
    card("Costliest in time", costTable(stage, "tick_seconds", "#Of a tick", time)),
    card("Costliest in bytes", costTable(stage, "bytes_per_second", "#For each view", bitRate)),
    card("Census", censusTable(stage.census)),
    card("Notices", notices),
    card("Recent events", table(stage.recent_events, "None yet.", eventColumns)),
    card("Refusals", table(stage.refusals, "None.", { ...eventColumns, "+Cause": (row) => row.refusal })),
  ];
  return [el("div", { class: "pair" }, ...pairedCards), card("Tripwires", violationTable(stage.violations))];
}

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function stagePage(parameters) {
  const name = parameters.get("stage") ?? "main";
  const history = new History();
  const healthHolder = el("span");
  const summaryHolder = el("div");
  const operationsHolder = el("div", { class: "fields" });
  const tablesHolder = el("div");
  const effectNames = el("datalist", { id: "effects" });
  const operateCard = card("Operate", testEffectForm(name, effectNames), operationsHolder);
  const links = el(
    "div",
    { class: "fields" },
    link("Its viewers", "viewers", { stage: name }),
    link("Why is an effect unseen?", "why", { stage: name }),
  );
  return {
    title: name,
    content: [
      heading(name, healthHolder, links),
      summaryHolder,
      el("div", { class: "pair" }, pictureCard(name), operateCard),
      tablesHolder,
    ],
    live: { topics: "stage", stage: name },
    async prepare() {
      await history.load(name);
      /** @type {string[]} */
      const effects = await ask("effects");
      suggest(effectNames, effects.map((value) => ({ value })));
    },
    update({ stage }) {
      history.extend(stage ? [stage] : []);
      operateCard.toggleAttribute("hidden", !stage?.simulated);
      if (!stage) {
        show(summaryHolder, card("", quiet("No stage of this name is open.")));
        for (const holder of [healthHolder, operationsHolder, tablesHolder]) holder.replaceChildren();
        return;
      }
      show(healthHolder, healthBadge(stage));
      show(summaryHolder, ...summary(stage, history));
      show(operationsHolder, ...operations(stage));
      show(tablesHolder, ...tables(stage));
    },
  };
}
