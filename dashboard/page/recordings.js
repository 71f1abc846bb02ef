// The recordings that the daemon can play.

import { ask, query, viewLink } from "./api.js";
import { el, field, filter, heading, show, table } from "./dom.js";
import { bytes } from "./format.js";

/** @param {URLSearchParams} wanted @returns {Page} */
export function recordingsPage(wanted) {
  const [find, list] = [wanted.get("find"), el("section", { class: "card whole" })];
  return {
    title: "Recordings",
    content: [heading("Recordings", filter("recordings", field("Part of a name", { name: "find", value: find }))), list],
    live: { topics: "" },
    async prepare() {
      /** @type {{ name: string, bytes: number, modified: number }[]} */
      const files = await ask(`recordings?${query({ find })}`);
      const rows = table(files, find ? "No recording has such a name." : "There are none. The daemon lists those of --record DIR and --replay PATH.", {
        "+Open": (file) => el("a", { href: viewLink(file.name), target: "_blank" }, file.name),
        "#Size": (file) => bytes(file.bytes),
        "#Last written": (file) => new Date(file.modified * 1000).toLocaleString(),
      });
      show(list, rows);
    },
  };
}
