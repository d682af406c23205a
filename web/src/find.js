// Finds and replaces in the file in view.

import { byId, field } from "./dom.js";
import { draftInEditor, paintEditor, scrollToCaret } from "./editor.js";
import { replaceRange, selectedRange } from "./typing.js";

const MAX_MARKED_MATCHES = 2000;

export function setUpFind() {
  byId("open-find").addEventListener("click", openFind);
  byId("rules").addEventListener("keydown", (event) => {
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (event.isComposing || !draftInEditor()) return;
    if (isCommand && (event.key === "f" || event.key === "h")) openFind();
    else if (event.key === "F3" && !byId("find").hidden) goToMatch(event.shiftKey ? "previous" : "next");
    else if (event.key === "Enter" && event.target === byId("sought")) goToMatch(event.shiftKey ? "previous" : "next");
    else if (event.key === "Enter" && event.target === byId("replacement")) replaceMatch();
    else if (event.key === "Escape" && !byId("find").hidden) closeFind();
    else return;
    event.preventDefault();
  });
  for (const id of ["sought", "matches-case"]) byId(id).addEventListener("input", () => goToMatch("nearest"));
  byId("find-next").addEventListener("click", () => goToMatch("next"));
  byId("find-previous").addEventListener("click", () => goToMatch("previous"));
  byId("replace-one").addEventListener("click", replaceMatch);
  byId("replace-all").addEventListener("click", replaceAllMatches);
  byId("close-find").addEventListener("click", closeFind);
}

function openFind() {
  const selected = field("text").value.slice(...selectedRange());
  if (selected && !selected.includes("\n")) field("sought").value = selected;
  byId("find").hidden = false;
  field("sought").focus();
  field("sought").select();
  paintEditor();
}

function closeFind() {
  byId("find").hidden = true;
  field("text").focus({ preventScroll: true });
  paintEditor();
}

/** @returns {RegExp} for the text as it was typed, in which no character is special */
function soughtPattern() {
  const escaped = field("sought").value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped, field("matches-case").checked ? "gu" : "giu");
}

/** @returns {TextRange[]} */
function foundRanges() {
  if (byId("find").hidden || !field("sought").value) return [];
  return [...field("text").value.matchAll(soughtPattern())].map(({ index, 0: found }) => [index, index + found.length]);
}

/** @type {(range: TextRange) => boolean} */
const isSelectedRange = (range) => String(range) === String(selectedRange());

/** @returns {StyledRange[]} the matches to mark. It also shows their count. */
export function showMatches() {
  const ranges = foundRanges();
  const current = ranges.findIndex(isSelectedRange);
  const count = current < 0 ? `${ranges.length} found` : `${current + 1} of ${ranges.length}`;
  byId("found").textContent = field("sought").value ? count : "";
  const first = Math.max(0, current - MAX_MARKED_MATCHES / 2);
  return ranges
    .slice(first, first + MAX_MARKED_MATCHES)
    .map((range) => ({ range, style: range === ranges[current] ? "found is-current" : "found" }));
}

/** @param {"nearest" | "next" | "previous"} which */
function goToMatch(which) {
  const ranges = foundRanges();
  const [from, to] = selectedRange();
  const range =
    which === "previous"
      ? (ranges.findLast(([start]) => start < from) ?? ranges.at(-1))
      : (ranges.find(([start]) => start >= (which === "next" ? to : from)) ?? ranges[0]);
  if (range) field("text").setSelectionRange(...range);
  paintEditor();
  if (range) scrollToCaret();
}

function replaceMatch() {
  if (foundRanges().some(isSelectedRange)) replaceRange(selectedRange(), field("replacement").value);
  goToMatch("nearest");
}

function replaceAllMatches() {
  const ranges = foundRanges();
  if (ranges.length === 0) return;
  const text = field("text").value;
  const replaced = text.replace(soughtPattern(), () => field("replacement").value);
  replaceRange([0, text.length], replaced, [ranges[0][0], ranges[0][0]]);
  byId("found").textContent = `${ranges.length} replaced`;
}
