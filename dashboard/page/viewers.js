// Each viewer's link, and what it reports.

import { action, card, el, facts, field, filter, heading, link, loss, noted, quiet, show, table } from "./dom.js";
import { age, bitRate, bytes, count, percent, tally, time } from "./format.js";

/** @param {Lane} lane */
export const laneFacts = (lane) =>
  facts({
    Particles: count(lane.particles),
    Vertices: count(lane.vertices),
    "Draws recorded": count(lane.draws_recorded),
    "Draws merged": count(lane.draws_merged),
    "Draw calls": count(lane.draw_calls),
    Uploads: count(lane.uploads),
    Uploaded: bytes(lane.upload_bytes),
  });

/** @param {Census} census */
export const censusTable = (census) =>
  table(Object.entries(census), "There are no sources.", {
    Family: ([family]) => family,
    "#Sources": ([, { live }]) => count(live),
    "#Drawn": ([, { drawn }]) => count(drawn),
    Hidden: ([, { hidden }]) => tally(hidden),
  });

/** @param {Viewer} viewer @param {ViewCounter} key */
const sum = (viewer, key) => viewer.views.reduce((total, view) => total + view[key], 0);

/** @param {Viewer} viewer */
function budget(viewer) {
  const budgets = viewer.views.flatMap((view) => view.budget_bytes_per_second ?? []);
  const limited = () => el("span", { class: "warning" }, bitRate(budgets.reduce((a, b) => a + b)));
  return budgets.length ? noted(limited(), `${count(sum(viewer, "sources_shed"))} sources shed`) : "no limit";
}

/** @param {View} view */
const report = (view) =>
  card(
    `View ${view.view}: layers ${view.layers.join(", ") || "none"}`,
    quiet(`${count(view.frames)} frames sent, ${bytes(view.frame_bytes)}. ${count(view.sources)} sources listed, ${count(view.assets_missing)} assets missing.`),
    view.lane ? laneFacts(view.lane) : quiet("It has not reported."),
    view.lane && censusTable(view.census),
    view.notices.length > 0 && table(view.notices, "", { Notice: (notice) => notice.name, "+Cause": (notice) => notice.message }),
  );

/** @param {URLSearchParams} wanted @returns {Page} */
export function viewersPage(wanted) {
  const [stage, find, list] = [wanted.get("stage"), wanted.get("find") ?? "", el("div", { class: "whole" })];
  /** Each viewer's age and bytes some seconds ago, and the rate before that. @type {Map<number, number[]>} */
  let marks = new Map();
  /** @param {Viewer} viewer */
  const mark = ({ id, seconds, bytes_sent }) => {
    const [then, sent, rate] = marks.get(id) ?? [0, 0, bytes_sent / seconds];
    return seconds - then < 2 ? [then, sent, rate] : [seconds, bytes_sent, (bytes_sent - sent) / (seconds - then)];
  };
  return {
    title: "Viewers",
    content: [heading("Viewers", filter("viewers", field("Stage", { name: "stage", value: stage }), field("Id or address", { name: "find", value: find }))), list],
    live: { topics: "viewers", find, ...(stage && { stage }) },
    update({ viewers: { total, viewers } }) {
      marks = new Map(viewers.map((viewer) => [viewer.id, mark(viewer)]));
      const rows = table(viewers, stage || find ? "No such viewer is connected." : "No viewer is connected.", {
        Viewer: ({ id, address, browser, seconds }) => noted(link(`#${id} ${address}`, "viewers", { find: id }), `${browser ? "browser" : "native"}, for ${age(seconds)}`),
        Stage: (viewer) => (viewer.stage.endsWith(".mcap") ? viewer.stage : link(viewer.stage, "stage", { stage: viewer.stage })),
        "#Round trip": (viewer) => time(viewer.round_trip_seconds),
        "#Loss": (viewer) => percent(viewer.packets_lost, viewer.packets_sent),
        "#Bit rate": (viewer) => bitRate(marks.get(viewer.id)?.[2] ?? 0),
        "#Backlog": (viewer) => bytes(sum(viewer, "backlog_bytes")),
        "#Budget": budget,
        "#Resyncs": (viewer) => loss(sum(viewer, "resyncs")),
        "#Tripwires": (viewer) => loss(sum(viewer, "tripwires")),
        "#Notices": (viewer) => loss(viewer.views.flatMap((view) => view.notices).length),
        "+Actions": ({ id, stage, address }) =>
          el("div", { class: "fields" }, link("Why?", "why", { stage, viewer: id }), action("Disconnect", { path: `viewers/${id}`, method: "DELETE", done: `Viewer ${id} is disconnected.`, confirm: `Disconnect viewer ${id} at ${address}?` })),
      });
      const more = total > viewers.length && quiet(`These are the first ${count(viewers.length)} of ${count(total)}. Filter to find others.`);
      show(list, card("", rows, more), ...(total === 1 ? viewers[0].views.map(report) : []));
    },
  };
}
