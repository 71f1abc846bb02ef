// Dropped draws, by rule and producer.

import { viewLink } from "./api.js";
import { el, field, filter, heading, link, noted, show, table } from "./dom.js";
import { age, count } from "./format.js";

const ADVICE = new Map([
  ["commit-before-clear", "A host wrote to the lane before the frame began. Write after begin."],
  ["commit-after-take", "A host wrote to the lane after the frame was drawn. Write before draw."],
  ["partial-primitive", "Send vertices in fours for quads, and in threes for triangles."],
  ["begin-without-commit", "A draw was begun and dropped. End every path with quads or tris."],
  ["non-finite-vertex", "A position, UV or colour is NaN or infinite. Look for a normalised zero vector."],
  ["non-finite-anchor", "The anchor or sort bias is NaN or infinite. Check the owner's position."],
  ["vertex-limit", "There is too much geometry. Lower the effect's rate or range, or split the batch."],
]);

/** @param {Violation[]} violations */
export const violationTable = (violations) =>
  table(violations, "No tripwire has dropped a draw.", {
    Rule: (row) => el("span", { class: "failing" }, row.rule),
    Producer: (row) => row.producer,
    Stage: (row) => link(row.stage, "stage", { stage: row.stage }),
    "#Count": (row) => count(row.count),
    "#First tick": (row) => count(row.first_tick),
    "#Last tick": (row) => noted(count(row.tick), `${age(row.seconds_ago)} ago`),
    "+What to do": (row) => ADVICE.get(row.rule) ?? "A newer viewer reported this rule. See that version's manual.",
    Recording: (row) => (row.recording ? el("a", { href: viewLink(row.recording, { tick: row.recorded_tick, paused: "true" }), target: "_blank" }, "Open that moment") : "not recorded"),
  });

/** @param {URLSearchParams} wanted @returns {Page} */
export function tripwiresPage(wanted) {
  const [stage, list] = [wanted.get("stage"), el("section", { class: "card whole" })];
  /** @param {Violation} row */
  const key = (row) => `${row.rule}\n${row.producer}\n${row.stage}`;
  return {
    title: "Tripwires",
    content: [heading("Tripwires", filter("tripwires", field("Stage", { name: "stage", value: stage }))), list],
    live: { topics: "tripwires", ...(stage && { stage }) },
    update: ({ tripwires }) => show(list, violationTable(tripwires.sort((a, b) => key(a).localeCompare(key(b), "en", { numeric: true })))),
  };
}
