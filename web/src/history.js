// Undo and redo. The text area's own history would run on from one file into the next, so each draft keeps its own.

import { sharedEnds } from "./text.js";

const MAX_UNDO_STEPS = 2000;

/**
 * Changes a draft's text, as a step that can be undone.
 * @param {Draft} draft
 * @param {string} text
 * @param {TextRange} selection the one after the change
 * @param {string} [group] changes of one group in a row are one step
 */
export function changeDraft(draft, text, selection = draft.selection, group = "") {
  if (text === draft.text) return;
  const last = draft.undo.at(-1);
  const joins = last && group !== "" && last.group === group;
  const before = joins ? withoutStep(draft.text, last) : draft.text;
  if (joins) draft.undo.pop();
  const [head, tail] = sharedEnds(before, text);
  draft.undo.push({
    from: head,
    removed: before.slice(head, before.length - tail),
    inserted: text.slice(head, text.length - tail),
    before: joins ? last.before : draft.selection,
    after: selection,
    group,
  });
  if (draft.undo.length > MAX_UNDO_STEPS) draft.undo.shift();
  draft.redo = [];
  draft.text = text;
  draft.selection = selection;
  draft.isTypedHere = true;
}

/** @param {Draft} draft */
export function endUndoStep(draft) {
  const last = draft.undo.at(-1);
  if (last) last.group = "";
}

/** @type {(text: string, step: UndoStep) => string} */
const withoutStep = (text, { from, removed, inserted }) =>
  text.slice(0, from) + removed + text.slice(from + inserted.length);

/**
 * @param {Draft} draft
 * @param {"undo" | "redo"} direction
 */
export function moveInHistory(draft, direction) {
  const step = draft[direction].pop();
  if (!step) return;
  draft.text = withoutStep(draft.text, step);
  draft.selection = step.before;
  draft[direction === "undo" ? "redo" : "undo"].push({
    from: step.from,
    removed: step.inserted,
    inserted: step.removed,
    before: step.after,
    after: step.before,
    group: "",
  });
  endUndoStep(draft);
}
