// Why can't this viewer see that effect?

import { ask, query, stagePath } from "./api.js";
import { card, el, field, form, heading, quiet, show, suggest } from "./dom.js";
import { count, tally, words } from "./format.js";

/** The causes that mean that nothing is wrong. */
const GOOD_CAUSES = ["drawn", "playing"];
const WHOLE_NUMBER = { inputmode: "numeric", pattern: "[0-9]*", title: "a whole number" };
const HINT = "Name an effect or an id. With a viewer, the answer covers its camera, layers, link and assets too.";

/**
 * @param {Record<string, string>} question
 * @returns {Promise<Child[]>}
 */
async function answerTo({ stage, effect, id, viewer }) {
  try {
    const { cause, message, tick, instances } = await ask(`${stagePath(stage)}/why?${query({ effect, id, viewer })}`);
    const health = GOOD_CAUSES.includes(cause) ? "ok" : "warning";
    const playing = tally(instances) && ` Instances playing: ${tally(instances)}.`;
    return [
      el("h2", { class: `health ${health}`, "data-cause": cause }, words(cause)),
      el("p", {}, message),
      quiet(`At tick ${count(tick)}.${playing}`),
    ];
  } catch (error) {
    return [el("p", { class: "failing" }, `No answer: ${/** @type {Error} */ (error).message}.`)];
  }
}

/**
 * @param {URLSearchParams} parameters
 * @returns {Page}
 */
export function whyPage(parameters) {
  const stageNames = el("datalist", { id: "stages" });
  const effectNames = el("datalist", { id: "effects" });
  const viewerIds = el("datalist", { id: "viewers" });
  const answer = el("section", { id: "answer", class: "card", "aria-live": "polite" }, quiet(HINT));

  /** @param {Record<string, string>} question */
  async function submit(question) {
    // With the question in the address, the page can be reloaded or shared.
    history.replaceState(null, "", `#why?${query(question)}`);
    show(answer, ...(await answerTo(question)));
  }

  const stageField = field("Stage", { name: "stage", list: "stages", value: parameters.get("stage"), required: true });
  const questionForm = form(
    submit,
    stageField,
    field("Effect", { name: "effect", list: "effects", value: parameters.get("effect") }),
    field("Instance or owner id", { name: "id", value: parameters.get("id"), ...WHOLE_NUMBER }),
    field("Viewer", { name: "viewer", list: "viewers", value: parameters.get("viewer"), ...WHOLE_NUMBER }),
    el("button", {}, "Explain"),
  );

  async function suggestViewers() {
    /** @type {{ viewers: Viewer[] }} */
    const { viewers } = await ask(`viewers?${query({ stage: stageField.querySelector("input")?.value })}`);
    suggest(viewerIds, viewers.map(({ id, address }) => ({ value: String(id), label: address })));
  }
  // Suggestions are only a help, and the question itself says what is wrong.
  stageField.addEventListener("change", () => suggestViewers().catch(() => suggest(viewerIds, [])));

  const hasQuestion = parameters.has("stage") && (parameters.has("effect") || parameters.has("id"));
  if (hasQuestion) submit(Object.fromEntries(parameters));

  const title = heading("Why can't this viewer see that effect?");
  return {
    title: "Why unseen?",
    content: [title, card("", questionForm), answer, stageNames, effectNames, viewerIds],
    live: { topics: "" },
    async prepare() {
      /** @type {Stage[]} */
      const stages = await ask("stages");
      suggest(stageNames, stages.map(({ name }) => ({ value: name })));
      /** @type {string[]} */
      const effects = await ask("effects");
      suggest(effectNames, effects.map((value) => ({ value })));
      await suggestViewers();
    },
  };
}
