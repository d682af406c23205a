// Reads files as they are stored, without running them, and notices when something else changes them.

import { recording, send } from "./backend.js";
import { takeStoredText } from "./drafts.js";
import { loadSoon, showEditor } from "./editor.js";
import { state } from "./state.js";

const PAUSE_BETWEEN_READS = 2000;

/** Goes up as a save starts and as it ends. A read that overlaps a save may have the older text, and is ignored. */
let saveEvents = 0;
/** @type {Promise<unknown>} */
let lastSave = Promise.resolve();
let isCheckingDisk = false;

export function setUpDiskWatch() {
  if (recording()) return;
  addEventListener("focus", checkDisk);
  setInterval(() => document.hidden || checkDisk(), PAUSE_BETWEEN_READS);
}

/**
 * Runs a save, after any that is under way.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export function whileSaving(work) {
  const saved = lastSave.then(() => countSave(work));
  lastSave = saved.catch(() => null);
  return saved;
}

/** @type {<T>(work: () => Promise<T>) => Promise<T>} */
async function countSave(work) {
  saveEvents++;
  try {
    return await work();
  } finally {
    saveEvents++;
  }
}

/**
 * Gives each file a draft, or brings its draft up to date.
 * @param {string[]} names
 * @param {boolean} followsNames whether to read the files that these name too
 * @returns {Promise<SourceFile[] | undefined>} those that exist, or nothing if the studio does not answer
 */
export async function readFiles(names, followsNames) {
  const before = saveEvents;
  const { documents } = await send({ do: "read", names, follows_names: followsNames }, null);
  const isCurrent = before === saveEvents && before % 2 === 0;
  for (const file of documents ?? []) {
    if (isCurrent || !state.drafts.has(file.name)) takeStoredText(file);
  }
  for (const name of isCurrent && documents ? names : []) {
    const draft = state.drafts.get(name);
    // The file has been deleted, so the draft is all that is left of it.
    if (draft?.is_on_disk && !documents?.some((file) => file.name === name)) {
      draft.base = null;
      draft.newer = undefined;
    }
  }
  return documents;
}

export async function checkDisk() {
  const drafts = state.tabs.flatMap((name) => state.drafts.get(name) ?? []).filter((draft) => draft.is_on_disk);
  if (isCheckingDisk || drafts.length === 0) return;
  isCheckingDisk = true;
  const before = drafts.map(({ base, newer }) => ({ base, newer }));
  const saves = saveEvents;
  await readFiles(
    drafts.map(({ name }) => name),
    false,
  );
  isCheckingDisk = false;
  if (saves !== saveEvents) return;
  const hasNewBase = drafts.some(({ base }, index) => base !== before[index].base);
  if (hasNewBase) loadSoon();
  if (hasNewBase || drafts.some(({ newer }, index) => newer !== before[index].newer)) showEditor();
}
