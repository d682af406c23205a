// Marks a result as out of date once the rules or the setup are not those that it came from.

import { byId, el } from "./dom.js";
import { state } from "./state.js";

/** These have no bearing on a result, or are compared as the files' texts. */
const NOT_OF_THE_SETUP = ["edits", "memories", "games_played"];

/** @type {Map<string, { setup: string, texts: [string, string | null][] }>} by the id of the box that shows the result */
const resultSources = new Map();

/**
 * @param {Setup} setup
 * @returns {string} which does not depend on the order of the keys, nor on whether the empty ones are there
 */
function setupAsText(setup) {
  const entries = Object.entries(setup).filter(
    ([key, value]) => !NOT_OF_THE_SETUP.includes(key) && !["null", "[]", "{}"].includes(JSON.stringify(value ?? null)),
  );
  return JSON.stringify(entries.sort(([a], [b]) => a.localeCompare(b)));
}

/**
 * Notes that a box has just been filled from the run that last loaded, which the editor may already be ahead of.
 * @param {string} id
 */
export function markAsResult(id) {
  const setup = state.recipe?.setup ?? state.setup;
  /** @type {[string, string | null][]} */
  const texts = [...state.drafts.values()].map(({ name, base }) => [name, setup.edits?.[name] ?? base]);
  resultSources.set(id, { setup: setupAsText(setup), texts });
  showFreshness();
}

/** @param {string} id of a box that no longer has a result */
export function unmarkResult(id) {
  resultSources.delete(id);
  byId(id).classList.remove("is-outdated");
}

export function showFreshness() {
  for (const [id, { setup, texts }] of resultSources) {
    const box = byId(id);
    const isEdited = texts.some(([name, text]) => (state.drafts.get(name)?.text ?? text) !== text);
    const isOutdated = isEdited || setup !== setupAsText(state.setup);
    box.classList.toggle("is-outdated", isOutdated);
    const warning = isEdited ? "Out of date: the rules have been edited." : "Out of date: the setup has changed.";
    const shown = box.querySelector(".outdated");
    if (isOutdated && shown?.textContent === warning) continue;
    shown?.remove();
    if (isOutdated) box.prepend(el("p", { class: "outdated" }, warning));
  }
}
