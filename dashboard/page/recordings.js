// The recordings that the daemon can play.

import { ask, query, viewLink } from "./api.js";
import { el, field, filter, heading, newTabLink, show, table } from "./dom.js";
import { bytes } from "./format.js";

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function recordingsPage(parameters) {
  const find = parameters.get("find");
  const search = filter("recordings", field("Part of a name", { name: "find", value: find }));
  const list = el("section", { class: "card whole" });
  const emptyText = find
    ? "No recording has such a name."
    : "There are none. The daemon lists those of --record DIR and --replay PATH.";
  return {
    title: "Recordings",
    content: [heading("Recordings", search), list],
    // A stream with no topics still shows whether the daemon is there.
    live: { topics: "" },
    async prepare() {
      /** @type {RecordingFile[]} */
      const files = await ask(`recordings?${query({ find })}`);
      const fileTable = table(files, emptyText, {
        "+Open": (file) => newTabLink(file.name, viewLink(file.name)),
        "#Size": (file) => bytes(file.bytes),
        "#Last written": (file) => new Date(file.modified * 1000).toLocaleString(),
      });
      show(list, fileTable);
    },
  };
}
