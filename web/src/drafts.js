// Each file's text in the editor, and its copy in the browser's storage while it is not saved.
//
// Tabs share that storage. A tab replaces or removes a record only if it still holds the text that this tab last saw
// there. Otherwise it writes a record of its own, so both versions are kept.

import { changeDraft } from "./history.js";
import { keptFaults, keptNames, readKept, writeKept } from "./kept.js";
import { state } from "./state.js";

/** @type {KeptDraft[]} every draft in the storage, newest first */
let storedDrafts = [];

/**
 * @param {SourceFile} file
 * @param {string | null} base
 * @returns {Draft}
 */
export function addDraft({ name, text, is_on_disk: isOnDisk }, base) {
  /** @type {Draft} */
  const draft = { name, text, is_on_disk: isOnDisk, base, undo: [], redo: [], selection: [0, 0], scroll: 0 };
  state.drafts.set(name, draft);
  return draft;
}

/** @type {(draft: Draft | undefined) => boolean} */
export const isUnsaved = (draft) => draft?.text !== draft?.base;

/**
 * Takes note of a file's text as it is stored. A draft follows it only if that loses no edits.
 * @param {SourceFile} file
 */
export function takeStoredText(file) {
  const draft = state.drafts.get(file.name) ?? addDraft(file, file.text);
  if (!isUnsaved(draft) && draft.text !== file.text) {
    const older = draft.text;
    changeDraft(draft, file.text);
    draft.followed = { older, text: file.text };
  }
  if (draft.text === file.text) draft.base = file.text;
  draft.newer = draft.base === file.text ? undefined : file.text;
  draft.is_on_disk = file.is_on_disk;
}

/** @type {(kept: KeptDraft) => boolean} */
export const isSoundDraft = ({ name, text, base }) =>
  typeof name === "string" && typeof text === "string" && (base === null || typeof base === "string");

/** @type {(id: string) => KeptDraft | null} */
const readKeptDraft = (id) => readKept("localStorage", id, isSoundDraft);

/** @type {(draft: Draft, id: string) => KeptDraft} */
export const recordOfDraft = ({ name, text, base, is_on_disk }, id) => ({
  id,
  name,
  text,
  base,
  is_on_disk,
  time: Date.now(),
});

export function listStoredDrafts() {
  storedDrafts = [];
  for (const id of keptNames("draft:")) {
    const kept = readKeptDraft(id);
    if (kept) storedDrafts.push({ ...kept, id });
  }
  storedDrafts.sort((one, other) => other.time - one.time);
  return storedDrafts;
}

/**
 * @param {KeptDraft} kept
 * @returns {Draft}
 */
export function adoptDraft(kept) {
  const draft = state.drafts.get(kept.name) ?? addDraft(kept, kept.base);
  changeDraft(draft, kept.text);
  draft.base = kept.base;
  draft.kept = { id: kept.id, text: kept.text };
  return draft;
}

/**
 * @param {Draft} draft
 * @returns {KeptDraft[]} other unsaved texts of its file, from other tabs
 */
export function otherVersions(draft) {
  const known = [draft.text, draft.base, draft.newer, draft.kept?.text];
  return storedDrafts.filter(({ name, text }) => name === draft.name && !known.includes(text));
}

/** @param {KeptDraft} kept */
export function dropStoredDraft(kept) {
  if (readKeptDraft(kept.id)?.text === kept.text) writeKept("localStorage", kept.id, null);
  listStoredDrafts();
}

export function keepDrafts() {
  keptFaults.unwritten.clear();
  for (const draft of state.drafts.values()) keepDraft(draft);
  // What has been saved needs no draft, whichever tab had it.
  for (const kept of listStoredDrafts()) {
    const draft = state.drafts.get(kept.name);
    if (draft?.base === kept.text && draft.newer === undefined) dropStoredDraft(kept);
  }
}

/** @param {Draft} draft */
function keepDraft(draft) {
  const { kept, text } = draft;
  const stored = kept && readKeptDraft(kept.id);
  const ownId = kept && stored?.text === kept.text ? kept.id : null;
  if (!isUnsaved(draft)) {
    if (ownId) writeKept("localStorage", ownId, null);
    draft.kept = undefined;
    return;
  }
  // A text that was only taken over is left to the tab that is working on it.
  if (kept?.text === text && (ownId ? stored?.base === draft.base : !draft.isTypedHere)) return;
  const id = ownId ?? `draft:${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  if (writeKept("localStorage", id, recordOfDraft(draft, id))) draft.kept = { id, text };
  else keptFaults.unwritten.add(draft.name);
}

/** @param {Draft} draft one that has no file */
export function forgetDraft(draft) {
  draft.base = draft.text;
  keepDraft(draft);
  state.drafts.delete(draft.name);
}
