// The notices above the editor: another version of the file, and trouble with the browser's storage.

import { recording } from "./backend.js";
import { isTableFile } from "./data_files.js";
import { button, byId, el, fill, prose } from "./dom.js";
import { adoptDraft, dropStoredDraft, isUnsaved, keepDrafts, otherVersions } from "./drafts.js";
import { draftInEditor, showChange } from "./editor.js";
import { changeDraft } from "./history.js";
import { keptFaults, writeKept } from "./kept.js";
import { download } from "./site_files.js";
import { otherTemplates } from "./templates.js";

/** @typedef {[text: string, ...choices: [string, () => unknown][]]} Notice */

/** The texts of other tabs that the user does not want here. A tab that is still open keeps its own. */
const declinedVersions = new Set();
/** So that a button is not replaced while it is being pressed. */
let shownNotices = "";

/**
 * @param {Draft} draft
 * @returns {Notice[]}
 */
function noticesOfDraft(draft) {
  /** @type {Notice[]} */
  const notices = [];
  const { name, newer, followed } = draft;
  if (newer !== undefined) {
    const keep = () => Object.assign(draft, { base: draft.newer ?? draft.base, newer: undefined });
    const take = () => changeDraft(draft, keep().base ?? newer);
    notices.push([`\`${name}\` has changed on the disk.`, ["Use the disk's version", take], ["Keep mine", keep]]);
  } else if (followed?.text === draft.text) {
    const forget = () => (draft.followed = undefined);
    const goBack = () => changeDraft(draft, draft.followed?.older ?? draft.text);
    notices.push([`\`${name}\` has changed on the disk, and this is the new text.`, ["Undo", goBack], ["OK", forget]]);
  }
  const findOther = () => otherVersions(draft).find(({ text }) => !declinedVersions.has(text));
  if (findOther()) {
    const show = () => {
      const other = findOther();
      keepDrafts();
      if (other) adoptDraft(other);
    };
    const discard = () => {
      const other = findOther();
      declinedVersions.add(other?.text);
      if (other) dropStoredDraft(other);
    };
    const verb = isUnsaved(draft) ? "Switch to it" : "Show it";
    notices.push([`Another tab has had other unsaved edits of \`${name}\`.`, [verb, show], ["Discard it", discard]]);
  }
  if (isTableFile(name) && !recording()) {
    const text = `Edits of \`${name}\` apply to the run and stay in this browser, but Save cannot write them.`;
    notices.push([text, ["Download it", () => download(name, draftInEditor()?.text ?? draft.text)]]);
  }
  const templates = otherTemplates(draft);
  if (templates.length > 0) notices.push([`\`${name}\` is new, and is not written until you save it.`, ...templates]);
  return notices;
}

export function showNotices() {
  const draft = draftInEditor();
  const notices = draft ? noticesOfDraft(draft) : [];
  if (keptFaults.unwritten.size > 0) {
    notices.push(["The browser's storage is full or turned off, so a reload may lose your edits. Save them."]);
  }
  if (keptFaults.unread.size > 0) {
    const remove = () => {
      for (const name of keptFaults.unread) writeKept("localStorage", name, null);
      keptFaults.unread.clear();
    };
    const text = "Some of what the browser kept is damaged, or is from a later gatta. The rest is restored.";
    notices.push([text, ["Leave it", () => keptFaults.unread.clear()], ["Remove it", remove]]);
  }
  const picture = JSON.stringify(notices);
  if (picture === shownNotices) return;
  shownNotices = picture;
  /** @type {(choice: [string, () => unknown]) => HTMLElement} */
  const offer = ([label, act]) =>
    button(label, () => {
      act();
      showChange();
      byId("text").focus({ preventScroll: true });
    });
  fill(
    "notices",
    notices.map(([text, ...choices]) =>
      el("div", { class: "row" }, el("span", {}, ...prose(text)), ...choices.map(offer)),
    ),
  );
}
