// One stage, and what an operator can do to it.

import { ask, stagePath, viewLink, withViewToken } from "./api.js";
import { History, chart } from "./chart.js";
import { action, card, el, facts, field, form, heading, link, loss, noted, quiet, show, suggest, table, tell } from "./dom.js";
import { bitRate, bytes, count, percent, time } from "./format.js";
import { health } from "./overview.js";
import { violationTable } from "./tripwires.js";
import { censusTable, laneFacts } from "./viewers.js";

/** The picture is a viewer like any other, so it starts only when asked. @param {string} stage */
function picture(stage) {
  const [button, holder] = [el("button", { type: "button", "aria-pressed": "false" }, "Show the live picture"), el("div")];
  button.addEventListener("click", () => {
    const isOn = !holder.firstChild;
    const frame = el("iframe", { title: "The live picture" });
    holder.replaceChildren(...(isOn ? [frame] : []));
    if (isOn) tell(withViewToken(viewLink(stage)).then((address) => frame.setAttribute("src", address)), "");
    button.setAttribute("aria-pressed", String(isOn));
  });
  return card("Picture", el("div", { class: "fields" }, button, el("a", { href: viewLink(stage), target: "_blank" }, "Open in a new tab")), holder);
}

/** @param {string} stage @param {Element} effects */
function testEffect(stage, effects) {
  const number = (/** @type {string} */ name, step = "any") => field(name, { name, type: "number", step, value: 0, required: true });
  return form(
    ({ effect, x, y, z, layer }) => {
      const test = { effect, position: [x, y, z].map(Number), layer: Number(layer) };
      tell(ask(`${stagePath(stage)}/effects`, "POST", test), `${effect} plays for up to 10 s.`);
    },
    field("Test effect", { name: "effect", list: "effects", required: true }),
    ...["x", "y", "z"].map((axis) => number(axis)),
    number("layer", "1"),
    el("button", {}, "Spawn"),
    effects,
  );
}

/** @param {StageDetail} stage */
function buttons({ name, can_record, recording, recorded }) {
  const path = `${stagePath(name)}/recording`;
  const record = recording ? action("Stop recording", { path, method: "DELETE", done: "The recording is finished." }) : action("Start recording", { path, method: "PUT", done: "The stage is being recorded." });
  const confirm = `Close ${name}? Its game servers and viewers are disconnected.`;
  return [
    can_record ? record : quiet("To record, start the daemon with --record DIR."),
    action("Close the stage", { path: stagePath(name), method: "DELETE", done: "The stage is closed.", confirm }),
    recorded.file && noted(el("a", { href: viewLink(recorded.file), target: "_blank" }, recorded.file), `${bytes(recorded.bytes)}, ${count(recorded.ticks_lost)} ticks lost`),
    recorded.error && el("p", { class: "failing" }, recorded.error),
  ];
}

/** @param {NonNullable<Stage["relay"]>} relay */
const relayCard = ({ flowing, lag_seconds, bytes: sent, keyframes, gaps }) =>
  card("Relay", facts({ Flowing: flowing ? "yes" : "no", Lag: lag_seconds ? time(lag_seconds) : "none", "Through NATS": bytes(sent), Keyframes: count(keyframes), Gaps: loss(gaps) }));

const BUDGET_CAUSES = { stage_bytes_max: "", daemon_bytes_max: ", its share", tick_percent_max: ", for slow ticks" };

/** @param {Stage} stage */
const budget = (stage) => ({ Memory: bytes(stage.particle_bytes), [`Budget${BUDGET_CAUSES[stage.budget_limit]}`]: bytes(stage.budget_bytes), Threads: count(stage.threads) });

/** @param {StageDetail} stage @param {History} history */
function summary(stage, history) {
  const { frame_bytes: sent = 0, keyframe_bytes: keyframes = 0 } = stage.last_second ?? {};
  const charts = [
    chart(`Tick time, of ${time(1 / stage.tick_rate)}`, history.series(stage, "tick_seconds"), time, 1 / stage.tick_rate),
    chart("Particles", history.series(stage, "particles"), count),
    chart(`Bit rate, ${percent(keyframes, sent)} keyframes`, history.series(stage, "frame_bytes"), bitRate),
    chart("Views", history.series(stage, "views"), count),
  ];
  const now = facts({ Tick: count(stage.tick), "Game servers": count(stage.game_servers), Instances: count(stage.instances), Sources: count(stage.sources), Events: count(stage.events), Backlog: bytes(stage.backlog_bytes), ...(stage.simulated && budget(stage)) });
  const losses = facts({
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
  const lane = card(`Lane: the last frame of each reporting view (${count(stage.lane.views)})`, laneFacts(stage.lane));
  return [el("div", { class: "charts" }, ...charts), el("div", { class: "pair" }, card("Now", now), card("Losses", losses)), lane, stage.relay && relayCard(stage.relay)];
}

/** @param {StageDetail} stage */
function tables(stage) {
  /** @param {{ effect: string }} row */
  const named = ({ effect }) => (effect.startsWith("(") || !effect ? effect : link(effect, "why", { stage: stage.name, effect }));
  /** @param {"tick_seconds" | "bytes_per_second"} key @param {(value: number) => string} format @param {string} column */
  const costs = (key, format, column) => {
    const rows = stage.effects.toSorted((a, b) => b[key] - a[key]).slice(0, 8);
    return table(rows, "Nothing is playing.", { Effect: named, "#Instances": (row) => count(row.instances), "#Particles": (row) => count(row.particles), [column]: (row) => format(row[key]) });
  };
  /** @type {Record<string, (row: EventRow) => Child>} */
  const event = { "#Tick": (row) => count(row.tick), Event: (row) => noted(row.kind, `${row.id ? `id ${row.id}, ` : ""}from ${row.sender}`), Effect: named, "#Times": (row) => count(row.count) };
  const notices = table(stage.notices, "None.", { "#Tick": (row) => count(row.tick), Notice: (row) => row.name, "+Cause": (row) => row.message });
  return [
    el(
      "div",
      { class: "pair" },
      card("Costliest in time", costs("tick_seconds", time, "#Of a tick")),
      card("Costliest in bytes", costs("bytes_per_second", bitRate, "#For each view")),
      card("Census", censusTable(stage.census)),
      card("Notices", notices),
      card("Recent events", table(stage.recent_events, "None yet.", event)),
      card("Refusals", table(stage.refusals, "None.", { ...event, "+Cause": (row) => row.refusal })),
    ),
    card("Tripwires", violationTable(stage.violations)),
  ];
}

/** @param {URLSearchParams} wanted @returns {Page} */
export function stagePage(wanted) {
  const name = wanted.get("stage") ?? "main";
  const [history, state, top, rest, operations, effects] = [new History(), el("span"), el("div"), el("div"), el("div", { class: "fields" }), el("datalist", { id: "effects" })];
  const operate = card("Operate", testEffect(name, effects), operations);
  const links = el("div", { class: "fields" }, link("Its viewers", "viewers", { stage: name }), link("Why is an effect unseen?", "why", { stage: name }));
  return {
    title: name,
    content: [heading(name, state, links), top, el("div", { class: "pair" }, picture(name), operate), rest],
    live: { topics: "stage", stage: name },
    async prepare() {
      await history.load(name);
      suggest(effects, (await ask("effects")).map((/** @type {string} */ effect) => [effect]));
    },
    update({ stage }) {
      history.extend(stage ? [stage] : []);
      operate.toggleAttribute("hidden", !stage?.simulated);
      show(state, stage && health(stage));
      show(top, ...(stage ? summary(stage, history) : [card("", quiet("No stage of this name is open."))]));
      show(operations, ...(stage ? buttons(stage) : []));
      show(rest, ...(stage ? tables(stage) : []));
    },
  };
}
