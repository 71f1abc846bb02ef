// Each viewer's link, and what it reports.

import { action, card, el, facts, field, filter, heading, link, loss, noted, quiet, show, table } from "./dom.js";
import { age, bitRate, bytes, count, percent, tally, time } from "./format.js";

/** A viewer's bit rate is measured over at least this long. */
const RATE_WINDOW_SECONDS = 2;

/** Measures each viewer's bit rate, from the total that the API gives. */
class RateMeter {
  /**
   * Each viewer's age and total at the end of its last window, with its rate over that window, by its id.
   * @type {Map<number, { seconds: number, bytesSent: number, bytesPerSecond: number }>}
   */
  #windows = new Map();

  /**
   * Takes the latest totals, and forgets the viewers that have gone.
   * @param {Viewer[]} viewers
   */
  update(viewers) {
    this.#windows = new Map(viewers.map((viewer) => [viewer.id, this.#latestWindow(viewer)]));
  }

  /** @param {Viewer} viewer */
  #latestWindow({ id, seconds, bytes_sent: bytesSent }) {
    const last = this.#windows.get(id) ?? { seconds: 0, bytesSent: 0, bytesPerSecond: bytesSent / seconds };
    const elapsed = seconds - last.seconds;
    if (elapsed < RATE_WINDOW_SECONDS) return last;
    return { seconds, bytesSent, bytesPerSecond: (bytesSent - last.bytesSent) / elapsed };
  }

  /** @param {Viewer} viewer */
  bytesPerSecond(viewer) {
    return this.#windows.get(viewer.id)?.bytesPerSecond ?? 0;
  }
}

/** @param {LaneCounters} lane */
export function laneFacts(lane) {
  return facts({
    Particles: count(lane.particles),
    Vertices: count(lane.vertices),
    "Draws recorded": count(lane.draws_recorded),
    "Draws merged": count(lane.draws_merged),
    "Draw calls": count(lane.draw_calls),
    Uploads: count(lane.uploads),
    Uploaded: bytes(lane.upload_bytes),
  });
}

/** @param {Census} census */
export function censusTable(census) {
  const rows = Object.entries(census).map(([family, counts]) => ({ family, ...counts }));
  return table(rows, "There are no sources.", {
    Family: (row) => row.family,
    "#Sources": (row) => count(row.live),
    "#Drawn": (row) => count(row.drawn),
    Hidden: (row) => tally(row.hidden),
  });
}

/**
 * @param {Viewer} viewer
 * @param {keyof ViewCounters} key
 */
function sumOverViews(viewer, key) {
  return viewer.views.reduce((total, view) => total + view[key], 0);
}

/** @param {Viewer} viewer */
function budgetCell(viewer) {
  const budgets = viewer.views.map((view) => view.budget_bytes_per_second).filter((budget) => budget !== null);
  if (budgets.length === 0) return "no limit";
  const total = budgets.reduce((sum, budget) => sum + budget);
  const shed = `${count(sumOverViews(viewer, "sources_shed"))} sources shed`;
  return noted(el("span", { class: "warning" }, bitRate(total)), shed);
}

/** @param {Viewer} viewer */
function nameCell({ id, address, browser, transport, seconds }) {
  const client = browser ? "browser" : "native";
  const kind = transport === "websocket" ? `${client}, WebSocket` : client;
  return noted(link(`#${id} ${address}`, "viewers", { find: id }), `${kind}, for ${age(seconds)}`);
}

/** @param {Viewer} viewer */
function actionsCell({ id, stage, address }) {
  const disconnect = action("Disconnect", {
    path: `viewers/${id}`,
    method: "DELETE",
    done: `Viewer ${id} is disconnected.`,
    confirm: `Disconnect viewer ${id} at ${address}?`,
  });
  return el("div", { class: "fields" }, link("Why?", "why", { stage, viewer: id }), disconnect);
}

/**
 * @param {Viewer[]} viewers
 * @param {string} emptyText
 * @param {RateMeter} rates
 */
function viewerTable(viewers, emptyText, rates) {
  return table(viewers, emptyText, {
    Viewer: nameCell,
    // A recording has no page of its own.
    Stage: ({ stage }) => (stage.endsWith(".mcap") ? stage : link(stage, "stage", { stage })),
    "#Round trip": (viewer) => time(viewer.round_trip_seconds),
    "#Loss": (viewer) => percent(viewer.packets_lost, viewer.packets_sent),
    "#Bit rate": (viewer) => bitRate(rates.bytesPerSecond(viewer)),
    "#Backlog": (viewer) => bytes(sumOverViews(viewer, "backlog_bytes")),
    "#Budget": budgetCell,
    "#Resyncs": (viewer) => loss(sumOverViews(viewer, "resyncs")),
    "#Tripwires": (viewer) => loss(sumOverViews(viewer, "tripwires")),
    "#Notices": (viewer) => loss(viewer.views.flatMap((view) => view.notices).length),
    "+Actions": actionsCell,
  });
}

/** @param {View} view */
function viewCard(view) {
  const sent = `${count(view.frames)} frames sent, ${bytes(view.frame_bytes)}.`;
  const held = `${count(view.sources)} sources listed, ${count(view.assets_missing)} assets missing.`;
  return card(
    `View ${view.view}: layers ${view.layers.join(", ") || "none"}`,
    quiet(`${sent} ${held}`),
    view.lane ? laneFacts(view.lane) : quiet("It has not reported."),
    view.lane && censusTable(view.census),
    view.notices.length > 0 &&
      table(view.notices, "", { Notice: (notice) => notice.name, "+Cause": (notice) => notice.message }),
  );
}

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function viewersPage(parameters) {
  const stage = parameters.get("stage");
  const find = parameters.get("find") ?? "";
  const search = filter(
    "viewers",
    field("Stage", { name: "stage", value: stage }),
    field("Id or address", { name: "find", value: find }),
  );
  const emptyText = stage || find ? "No such viewer is connected." : "No viewer is connected.";
  const list = el("div", { class: "whole" });
  const rates = new RateMeter();
  return {
    title: "Viewers",
    content: [heading("Viewers", search), list],
    live: { topics: "viewers", find, ...(stage && { stage }) },
    update({ viewers: { total, viewers } }) {
      rates.update(viewers);
      const overflow =
        total > viewers.length &&
        quiet(`These are the first ${count(viewers.length)} of ${count(total)}. Filter to find others.`);
      const viewCards = total === 1 ? viewers[0].views.map(viewCard) : [];
      show(list, card("", viewerTable(viewers, emptyText, rates), overflow), ...viewCards);
    },
  };
}
