// Dropped draws, by rule and producer.

import { viewLink } from "./api.js";
import { el, field, filter, heading, link, newTabLink, noted, show, table } from "./dom.js";
import { age, count } from "./format.js";

/** What to do about each tripwire, by its name. */
const ADVICE = new Map([
  ["commit-before-clear", "A host wrote to the lane before the frame began. Write after begin."],
  ["commit-after-take", "A host wrote to the lane after the frame was drawn. Write before draw."],
  ["partial-primitive", "Send vertices in fours for quads, and in threes for triangles."],
  ["begin-without-commit", "A draw was begun and dropped. End every path with quads or tris."],
  ["non-finite-vertex", "A position, UV or colour is NaN or infinite. Look for a normalised zero vector."],
  ["non-finite-anchor", "The anchor or sort bias is NaN or infinite. Check the owner's position."],
  ["vertex-limit", "There is too much geometry. Lower the effect's rate or range, or split the batch."],
]);

/** @param {Violation} violation */
function recordingLink({ recording, recorded_tick }) {
  if (!recording) return "not recorded";
  return newTabLink("Open that moment", viewLink(recording, { tick: recorded_tick, paused: "true" }));
}

/** @param {Violation[]} violations */
export function violationTable(violations) {
  return table(violations, "No tripwire has dropped a draw.", {
    Rule: (row) => el("span", { class: "failing" }, row.rule),
    Producer: (row) => row.producer,
    Stage: (row) => link(row.stage, "stage", { stage: row.stage }),
    "#Count": (row) => count(row.count),
    "#First tick": (row) => count(row.first_tick),
    "#Last tick": (row) => noted(count(row.tick), `${age(row.seconds_ago)} ago`),
    "+What to do": (row) => ADVICE.get(row.rule) ?? "A newer viewer reported this rule. See that version's manual.",
    Recording: recordingLink,
  });
}

/**
 * The API lists the latest first. Ordering by name instead keeps the rows from jumping at each update.
 * @param {Violation} first
 * @param {Violation} second
 */
function compareByName(first, second) {
  const sortKey = (/** @type {Violation} */ row) => `${row.rule}\n${row.producer}\n${row.stage}`;
  return sortKey(first).localeCompare(sortKey(second), "en", { numeric: true });
}

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function tripwiresPage(parameters) {
  const stage = parameters.get("stage");
  const search = filter("tripwires", field("Stage", { name: "stage", value: stage }));
  const list = el("section", { class: "card whole" });
  return {
    title: "Tripwires",
    content: [heading("Tripwires", search), list],
    live: { topics: "tripwires", ...(stage && { stage }) },
    update({ tripwires }) {
      show(list, violationTable(tripwires.toSorted(compareByName)));
    },
  };
}
