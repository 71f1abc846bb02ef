// Why can't this viewer see that effect?

import { ask, query, stagePath } from "./api.js";
import { card, el, field, form, heading, quiet, show, suggest } from "./dom.js";
import { count, tally, words } from "./format.js";

/** @param {Record<string, string>} question @returns {Promise<Child[]>} */
async function answer({ stage, effect, id, viewer }) {
  try {
    const { cause, message, tick, instances } = await ask(`${stagePath(stage)}/why?${query({ effect, id, viewer })}`);
    const kind = ["drawn", "playing"].includes(cause) ? "ok" : "warning";
    const playing = tally(instances) && ` Instances playing: ${tally(instances)}.`;
    return [el("h2", { class: `health ${kind}`, "data-cause": cause }, words(cause)), el("p", {}, message), quiet(`At tick ${count(tick)}.${playing}`)];
  } catch (error) {
    return [el("p", { class: "failing" }, `No answer: ${/** @type {Error} */ (error).message}.`)];
  }
}

/** @param {URLSearchParams} wanted @returns {Page} */
export function whyPage(wanted) {
  const [stages, effects, viewers] = ["stages", "effects", "viewers"].map((id) => el("datalist", { id }));
  const result = el("section", { id: "answer", class: "card", "aria-live": "polite" }, quiet("Name an effect or an id. With a viewer, the answer covers its camera, layers, link and assets too."));
  const submit = async (/** @type {Record<string, string>} */ question) => {
    history.replaceState(null, "", `#why?${query(question)}`);
    show(result, ...(await answer(question)));
  };
  const number = { inputmode: "numeric", pattern: "[0-9]*", title: "a whole number" };
  const stage = field("Stage", { name: "stage", list: "stages", value: wanted.get("stage"), required: true });
  const question = form(
    submit,
    stage,
    field("Effect", { name: "effect", list: "effects", value: wanted.get("effect") }),
    field("Instance or owner id", { name: "id", value: wanted.get("id"), ...number }),
    field("Viewer", { name: "viewer", list: "viewers", value: wanted.get("viewer"), ...number }),
    el("button", {}, "Explain"),
  );
  const listViewers = async () => {
    const found = await ask(`viewers?${query({ stage: stage.querySelector("input")?.value })}`);
    suggest(viewers, found.viewers.map((/** @type {Viewer} */ { id, address }) => [String(id), address]));
  };
  // Suggestions are only a help, and the question itself says what is wrong.
  stage.addEventListener("change", () => listViewers().catch(() => suggest(viewers, [])));
  if (wanted.has("stage") && (wanted.has("effect") || wanted.has("id"))) submit(Object.fromEntries(wanted));
  return {
    title: "Why unseen?",
    content: [heading("Why can't this viewer see that effect?"), card("", question), result, stages, effects, viewers],
    live: { topics: "" },
    async prepare() {
      suggest(stages, (await ask("stages")).map((/** @type {Stage} */ { name }) => [name]));
      suggest(effects, (await ask("effects")).map((/** @type {string} */ name) => [name]));
      await listViewers();
    },
  };
}
