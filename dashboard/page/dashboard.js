// Polls /api/stages and shows each stage. Names come from peers, so they only ever go in as text.

const POLL_MS = 500;
const TIMEOUT_MS = 3000;

/**
 * @typedef {{rule: string, producer: string, tick: number, count: number}} Violation
 * @typedef {{name: string, message: string, tick: number}} Notice
 * @typedef {Record<"views" | "particles" | "vertices" | "draws_recorded" | "draws_merged" | "draw_calls" | "uploads"
 *   | "upload_bytes", number>} Lane
 * @typedef {Record<"tick" | "tick_rate" | "tick_seconds" | "ticks_slipped" | "game_servers" | "views" | "instances"
 *   | "sources" | "particles" | "events_refused" | "births_over_cap" | "particles_out_of_reach" | "frame_bytes"
 *   | "resyncs" | "tripwires" | "marks_evicted" | "faults", number>
 *   & {name: string, epoch: string, lane: Lane, violations: Violation[], notices: Notice[],
 *   can_record: boolean, recording: boolean, recorded: Recorded}} Stage
 * @typedef {Record<"files" | "bytes" | "ticks_lost" | "files_removed", number> & {file: string, error: ?string}} Recorded
 * @typedef {[label: string, value: string, bad?: boolean]} Figure
 */

/** @type {Map<string, {card: HTMLElement, last: Stage}>} By epoch, which no two stages share. */
const shown = new Map();

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
function find(parent, selector) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Leaves unchanged text alone, so that a selection survives an update.
 * @param {Element} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives `parent` one `rowTag` for each row, holding one of `cellTags` for each of its texts.
 * @param {Element} parent
 * @param {string} rowTag
 * @param {string[]} cellTags
 * @param {string[][]} rows
 */
function setRows(parent, rowTag, cellTags, rows) {
  while (parent.children.length > rows.length) parent.lastElementChild?.remove();
  while (parent.children.length < rows.length) {
    parent.appendChild(document.createElement(rowTag)).append(...cellTags.map((tag) => document.createElement(tag)));
  }
  rows.forEach((texts, row) => texts.forEach((text, cell) => setText(parent.children[row].children[cell], text)));
}

/**
 * @param {Element} list
 * @param {Figure[]} figures
 */
function setFigures(list, figures) {
  setRows(list, "div", ["dt", "dd"], figures.map(([label, value]) => [label, value]));
  figures.forEach(([, , bad], row) => list.children[row].classList.toggle("bad", bad === true));
}

/** @type {(number: number) => string} */
const count = (number) => number.toLocaleString("en");

/** @type {(number: number, unit: string) => string} */
function scaled(number, unit) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(number, 1)) / 3));
  return `${Number((number / 1000 ** power).toPrecision(3))} ${["", "k", "M", "G"][power]}${unit}`;
}

/** @type {(label: string, number: number) => Figure} */
const loss = (label, number) => [label, count(number), number > 0];

/**
 * @param {HTMLElement} card
 * @param {Stage} stage
 */
function showRecorder(card, { name, can_record, recording, recorded }) {
  const [button, file] = [find(card, ".recorder button"), find(card, ".file")];
  find(card, ".recorder").hidden = !can_record;
  setText(file, recording ? (recorded.error ?? recorded.file) : "off");
  file.classList.toggle("bad", recording && recorded.error !== null);
  setText(button, recording ? "Stop" : "Start");
  // The next poll shows the outcome.
  button.onclick = () =>
    fetch(`api/stages/${encodeURIComponent(name)}/recording`, {
      method: recording ? "DELETE" : "PUT",
      headers: credentials(),
    });
  setFigures(find(card, ".recorded"), [
    ["Files", count(recorded.files)],
    ["Written", scaled(recorded.bytes, "B")],
    ["Old files removed", count(recorded.files_removed)],
    loss("Ticks lost", recorded.ticks_lost),
  ]);
}

/**
 * @param {HTMLElement} card
 * @param {Stage} stage
 * @param {Stage} last The same stage at the poll before.
 */
function showStage(card, stage, last) {
  const { lane, violations } = stage;
  const seconds = (stage.tick - last.tick) / stage.tick_rate;
  const load = stage.tick_seconds * stage.tick_rate;
  setText(find(card, "h2"), stage.name);
  find(card, ".watch").setAttribute("href", `view?stage=${encodeURIComponent(stage.name)}`);
  setText(find(card, ".clock"), `tick ${count(stage.tick)} at ${stage.tick_rate} Hz`);
  setFigures(find(card, ".simulation"), [
    ["Particles", count(stage.particles)],
    ["Sources", count(stage.sources)],
    ["Instances", count(stage.instances)],
    [`Tick time, of ${(1000 / stage.tick_rate).toFixed(1)} ms`, `${(stage.tick_seconds * 1000).toFixed(2)} ms`, load > 0.8],
    ["Sent to all views", seconds > 0 ? scaled(((stage.frame_bytes - last.frame_bytes) * 8) / seconds, "bit/s") : "–"],
    ["Views", count(stage.views)],
    ["Game servers", count(stage.game_servers)],
  ]);
  const reporting = `the last frames of ${count(lane.views)} ${lane.views === 1 ? "view" : "views"}`;
  setText(find(card, ".reporting"), lane.views > 0 ? reporting : "no viewer is reporting");
  setFigures(find(card, ".lane"), [
    ["Particles drawn", count(lane.particles)],
    ["Vertices", count(lane.vertices)],
    ["Draws recorded", count(lane.draws_recorded)],
    ["Draws merged", count(lane.draws_merged)],
    ["Draw calls", count(lane.draw_calls)],
    ["Uploads", count(lane.uploads)],
    ["Uploaded", scaled(lane.upload_bytes, "B")],
  ]);
  setFigures(find(card, ".losses"), [
    loss("Events refused", stage.events_refused),
    loss("Births over a cap", stage.births_over_cap),
    loss("Flown out of reach", stage.particles_out_of_reach),
    loss("Marks evicted", stage.marks_evicted),
    loss("Script faults", stage.faults),
    loss("Ticks slipped", stage.ticks_slipped),
    loss("Viewer resyncs", stage.resyncs),
    loss("Draws dropped", stage.tripwires),
  ]);
  showRecorder(card, stage);
find(card, ".clean").hidden = violations.length > 0;
  find(card, ".violations").hidden = violations.length === 0;
  const rows = violations.map((row) => [row.rule, row.producer, count(row.tick), count(row.count)]);
  setRows(find(card, ".violations tbody"), "tr", ["td", "td", "td", "td"], rows);
  find(card, ".notices").hidden = stage.notices.length === 0;
  const notices = stage.notices.map((notice) => [notice.name, notice.message, count(notice.tick)]);
  setRows(find(card, ".notices tbody"), "tr", ["td", "td", "td"], notices);
}

/** @param {Stage[]} stages */
function showStages(stages) {
  const list = find(document, "#stages");
  const template = /** @type {HTMLTemplateElement} */ (find(document, "#stage"));
  const open = new Set(stages.map((stage) => stage.epoch));
  for (const [epoch, { card }] of shown) {
    if (!open.has(epoch)) {
      card.remove();
      shown.delete(epoch);
    }
  }
  stages.forEach((stage, place) => {
    const known = shown.get(stage.epoch);
    const card = known?.card ?? find(document.importNode(template.content, true), ".stage");
    if (list.children[place] !== card) list.insertBefore(card, list.children[place] ?? null);
    showStage(card, stage, known?.last ?? stage);
    shown.set(stage.epoch, { card, last: stage });
  });
  find(document, "#empty").hidden = stages.length > 0;
}

/** The token is kept for this tab alone, and goes in a header, so that no other site can have it sent. */
function credentials() {
  return { authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` };
}

/** @param {string | null} token */
function keepToken(token) {
  if (token) sessionStorage.setItem("token", token.replace(/[^\w.-]/g, ""));
}

async function poll() {
  const asked = { signal: AbortSignal.timeout(TIMEOUT_MS), headers: credentials() };
  const response = await fetch("api/stages", asked).catch(() => undefined);
  /** @type {Stage[] | undefined} */
  const stages = response?.ok ? await response.json().catch(() => undefined) : undefined;
  const denial = response && [401, 403].includes(response.status) ? await response.text().catch(() => "denied") : "";
  setTimeout(poll, POLL_MS);
  document.body.classList.toggle("lost", !stages);
  find(document, "#sign-in").hidden = !denial;
  setText(find(document, "#link"), stages ? "Live" : denial || "The daemon does not answer; these figures are old");
  if (stages) showStages(stages);
}

find(document, "#sign-in").onsubmit = (event) => {
  event.preventDefault();
  keepToken(/** @type {HTMLInputElement} */ (find(document, "#sign-in input")).value);
};
keepToken(new URLSearchParams(location.hash.slice(1)).get("token"));
if (location.hash) history.replaceState(null, "", location.pathname);

poll();
