// Saves the text in view, when the user asks.

import { inTurn, load } from "./actions.js";
import { showAnswer } from "./answers.js";
import { recording, send } from "./backend.js";
import { byId } from "./dom.js";
import { loadAnyEdits } from "./editor.js";
import { render } from "./render.js";
import { draftInView, edits, state } from "./state.js";

export function setUpSaving() {
  if (recording()) return;
  byId("save").addEventListener("click", (event) => save(event.shiftKey));
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save(event.shiftKey);
  });
  addEventListener("beforeunload", (event) => Object.keys(edits()).length && event.preventDefault());
}

/**
 * @param {Draft} draft
 * @returns {string} beside the original if that is on the disk, so that it finds the same files
 */
function nameOfCopy({ name, is_on_disk: isOnDisk }) {
  return name.replace(/^(.*[/\\])?/, (folder) => `${isOnDisk ? folder : ""}my_`);
}

/** @param {boolean} wantsNewName */
async function save(wantsNewName) {
  const draft = draftInView();
  if (!draft) return;
  loadAnyEdits();
  const isCopy = wantsNewName || !draft.is_on_disk;
  const name = isCopy ? prompt("Save as", nameOfCopy(draft)) : draft.name;
  if (!name) return;
  const { text } = draft;
  let isSaved = false;
  await inTurn(async () => {
    const reply = await send({ do: "save", name, text, base: isCopy ? null : draft.base });
    isSaved = !reply.errors;
    if (!isSaved) return showAnswer(reply);
    state.catalogue = (await send({ do: "catalogue" })).catalogue ?? state.catalogue;
  });
  if (!isSaved) return;
  if (!isCopy) draft.base = text;
  await load((setup) => (isCopy ? replaced(setup, draft, name) : setup), true);
  if (state.tabs.includes(name)) state.tab = name;
  state.note = `Saved \`${name}\`.`;
  render();
}

/**
 * Puts a saved copy wherever its original was used, and takes the edits off the original.
 * @param {Setup} setup
 * @param {Draft} original
 * @param {string} copy
 * @returns {Setup}
 */
function replaced(setup, original, copy) {
  const [, folder, file] = original.name.match(/^rules\/(.*)\/(.*)\.rules$/) ?? [];
  const names = [original.name, file === "game" ? folder : file];
  /** @type {(name: string) => string} */
  const swap = (name) => (names.includes(name) ? copy : name);
  const { main, seats = [], adviser, facts = [] } = setup;
  if ([main, adviser, ...seats, ...facts].some((name) => name && names.includes(name))) original.text = original.base;
  return {
    ...setup,
    main: swap(main),
    seats: seats.map(swap),
    adviser: adviser && swap(adviser),
    facts: facts.map(swap),
  };
}
