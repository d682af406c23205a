// Saves the text in view, when the user asks.

import { inTurn, load } from "./actions.js";
import { showAnswer } from "./answers.js";
import { recording, send } from "./backend.js";
import { copyBooks } from "./book.js";
import { noteCopy, suggestedName } from "./copies.js";
import { isTableFile } from "./data_files.js";
import { checkDisk, whileSaving } from "./disk.js";
import { byId } from "./dom.js";
import { addDraft, forgetDraft, isUnsaved, keepDrafts } from "./drafts.js";
import { draftInEditor, loadAnyEdits, noteCaret, showChange } from "./editor.js";
import { changeDraft } from "./history.js";
import { openFile } from "./menus.js";
import { policyOf } from "./parameters.js";
import { plainPath, referencesOf, withReferences } from "./references.js";
import { render } from "./render.js";
import { keepSession } from "./session.js";
import { state } from "./state.js";

export function setUpSaving() {
  if (recording()) return;
  byId("save").addEventListener("click", (event) => save(event.shiftKey));
  byId("revert").addEventListener("click", revertDraft);
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save(event.shiftKey);
  });
}

function revertDraft() {
  const draft = draftInEditor();
  if (!draft) return;
  draft.base = draft.newer ?? draft.base;
  draft.newer = undefined;
  if (draft.base !== null) {
    changeDraft(draft, draft.base);
    showChange();
    byId("text").focus({ preventScroll: true });
  } else if (confirm(`Discard ${draft.name}? It is not saved anywhere.`)) {
    forgetDraft(draft);
    state.tabs = state.tabs.filter((name) => name !== draft.name);
    if (state.setup.main === draft.name) openFile(state.catalogue?.lessons[0].example ?? "");
    else load((setup) => setup, true);
  }
}

/**
 * @param {Draft} draft
 * @returns {string | null}
 */
function askForName(draft) {
  const name = prompt("Save as", suggestedName(draft))?.trim().replace(/^\.\//, "");
  if (!name) return null;
  if (/\.(rules|facts)$/.test(name)) return name;
  return name + (draft.name.endsWith(".facts") ? ".facts" : ".rules");
}

/**
 * Saving does not wait its turn, so it works while a run is stuck.
 * @param {boolean} wantsNewName
 */
async function save(wantsNewName) {
  const draft = draftInEditor();
  if (!draft) return;
  if (isTableFile(draft.name)) {
    state.note = `Save cannot write \`${draft.name}\`. Press Download it.`;
    return render();
  }
  const texts = new Map([...state.drafts.values()].map((other) => [other, other.text]));
  const name = wantsNewName || !draft.is_on_disk ? askForName(draft) : draft.name;
  if (!name) return;
  /** @type {Reply | null} */
  const reply = await whileSaving(() => writeDraft(draft, name));
  if (!reply) return;
  if (reply.errors) {
    showAnswer(reply);
    // A load of the latest edits would clear the error, so it is shown again after that.
    loadAnyEdits();
    inTurn(async () => showAnswer(reply));
    return checkDisk();
  }
  const remark = name === draft.name ? "" : remarkOnUsers(draft.name, name, texts);
  const showSaved = () => {
    const others = reply.copied?.map(([, copy]) => `\`${copy}\``).join(", ");
    state.note = `Saved \`${name}\`${others ? `, with ${others}` : ""}.${remark}`;
    render();
    if (reply.warnings?.length) showAnswer({ errors: reply.warnings });
  };
  loadAnyEdits();
  const loaded = load((setup) => setup, true);
  showSaved();
  keepSession();
  await loaded;
  if (!isUnsaved(state.drafts.get(name)) && state.tabs.some((tab) => tab === name || tab === draft.name)) showSaved();
}

/** @type {(source: SourceFile, name: string) => boolean} */
const namesFile = (source, name) => referencesOf(source).some(({ file }) => file === plainPath(name));

/**
 * @param {string} original
 * @param {string} copy
 * @param {Map<Draft, string>} texts as they were before the copy was saved
 * @returns {string} what has become of the files that named the original
 */
function remarkOnUsers(original, copy, texts) {
  let remark = "";
  for (const [draft, text] of texts) {
    if (!namesFile({ ...draft, text }, original)) continue;
    if (namesFile(draft, copy)) remark += ` \`${draft.name}\` now names it; save that too.`;
    else if (state.tabs.includes(draft.name) && state.tabs.includes(original))
      remark += ` \`${draft.name}\` still names \`${original}\`.`;
  }
  return remark;
}

/**
 * Gives the copy of a program a copy of the `.facts` file of its name. It replaces nothing.
 * @param {string} original
 * @param {string} copy
 * @param {Reply} reply to the program's save, which is added to
 */
async function copyFacts(original, copy, reply) {
  const [from, name] = [original, copy].map((file) => file.replace(/\.rules$/, ".facts"));
  const text = state.drafts.get(from)?.base;
  if (original !== state.setup.main || !state.setup.facts?.includes(from) || typeof text !== "string") return;
  if (name === copy) return;
  const [existing] = (await send({ do: "read", names: [name], follows_names: false }, null)).documents ?? [];
  if (existing) return;
  const { errors } = await send({ do: "save", name, text, base: null, original: null }, null);
  if (errors) reply.warnings = [...(reply.warnings ?? []), ...errors];
  else reply.copied = [...(reply.copied ?? []), [from, name]];
}

/**
 * Edits the user's files that name the original, so that they name the copy.
 * @param {Draft} original
 * @param {string} copy
 * @returns {boolean} whether the run has such a file
 */
function redirectUsers(original, copy) {
  let isInRun = false;
  for (const draft of state.drafts.values()) {
    const isOpen = state.tabs.includes(draft.name);
    const isOwn = draft.is_on_disk || draft.base === null;
    // An original that has no file is about to go, so files that are not open need the change too.
    if (!isOwn || !(isOpen || original.base === null) || draft.name === copy) continue;
    if (!namesFile(draft, original.name)) continue;
    changeDraft(
      draft,
      withReferences(draft, ({ file }) => (file === plainPath(original.name) ? copy : undefined)),
    );
    isInRun ||= isOpen;
  }
  return isInRun;
}

/**
 * @param {Draft} draft
 * @param {string} name
 * @returns {Promise<Reply | null>} `null` if the user would rather not replace a file
 */
async function writeDraft(draft, name) {
  const { text } = draft;
  const isCopy = name !== draft.name;
  let base = draft.base;
  if (isCopy || !draft.is_on_disk) {
    const [existing] = (await send({ do: "read", names: [name], follows_names: false }, null)).documents ?? [];
    base = existing?.is_on_disk ? existing.text : null;
    const wouldLose = (base !== null && base !== text) || (isCopy && isUnsaved(state.drafts.get(name)));
    if (wouldLose && !confirm(`${name} is there already. Replace it?`)) return null;
  }
  const reply = await send({ do: "save", name, text, base, original: isCopy ? draft.name : null }, null);
  if (reply.errors) return reply;
  if (isCopy) await copyFacts(draft.name, name, reply);
  state.catalogue = (await send({ do: "catalogue" }, null)).catalogue ?? state.catalogue;
  if (isCopy) {
    noteCopy(draft.name, name);
    // The files that came along are copies of what was stored, so their edits move over as edits.
    for (const [original, copy] of reply.copied ?? []) {
      const companion = state.drafts.get(original);
      if (companion && companion.base !== null) moveToCopy(companion, copy, companion.base);
    }
    moveToCopy(draft, name, text, true);
  } else {
    Object.assign(draft, { base: text, newer: undefined, is_on_disk: true });
  }
  return reply;
}

/**
 * Goes on editing in the copy, with the same history. The original is as it was before the edits, unless the run still needs them.
 * @param {Draft} original
 * @param {string} name
 * @param {string} base
 * @param {boolean} [isAsked] the user saved this file, and not one that names it
 */
function moveToCopy(original, name, base, isAsked = false) {
  noteCaret();
  const replacedDraft = state.drafts.get(name);
  if (replacedDraft) forgetDraft(replacedDraft);
  const { text, undo, redo, selection, scroll } = original;
  const copy = addDraft({ name, text, is_on_disk: true }, base);
  Object.assign(copy, { undo: structuredClone(undo), redo: structuredClone(redo), selection, scroll });
  const names = namesOfFile(original.name);
  const { main, seats = [], adviser, facts = [] } = state.setup;
  const isInSetup = [main, adviser, ...seats, ...facts].some((used) => used && names.includes(policyOf(used)));
  const isRedirected = isAsked && (!isInSetup || original.base === null) && redirectUsers(original, name);
  if (isAsked && !isInSetup && !isRedirected) return;
  copyBooks(names, name);
  state.setup = replaced(state.setup, names, name);
  state.tabs = [...new Set(state.tabs.map((tab) => (tab === original.name ? name : tab)))];
  if (state.tab === original.name) state.tab = name;
  if (original.base === null) forgetDraft(original);
  else changeDraft(original, original.base);
  keepDrafts();
}

/**
 * @param {string} name
 * @returns {string[]} with the short name that a bundled game or policy has in a setup
 */
function namesOfFile(name) {
  const [, folder, file] = name.match(/^rules\/(.*)\/(.*)\.rules$/) ?? [];
  return file ? [name, file === "game" ? folder : file] : [name];
}

/**
 * Puts a saved copy wherever its original was used.
 * @param {Setup} setup
 * @param {string[]} names those of the original
 * @param {string} copy
 * @returns {Setup}
 */
function replaced(setup, names, copy) {
  /** @type {(name: string) => string} */
  const swap = (name) => (names.includes(policyOf(name)) ? copy + name.slice(policyOf(name).length) : name);
  const { main, seats = [], adviser, facts = [] } = setup;
  return {
    ...setup,
    main: swap(main),
    seats: seats.map(swap),
    adviser: adviser && swap(adviser),
    facts: facts.map(swap),
  };
}
