// What the keys do in the editor: typing, undoing, indenting and commenting out.

import { closeCompletions, completionTakesKey, offerCompletions } from "./completion.js";
import { field } from "./dom.js";
import { draftInEditor, showChange } from "./editor.js";
import { changeDraft, endUndoStep, moveInHistory } from "./history.js";
import { showHover } from "./hover.js";
import { codeOf, indentAt, lineEndAt, lineStartAt, openBracketAt } from "./text.js";

const ONE_INDENT = "  ";

/** After Escape, Tab leaves the editor. */
let isTabReleased = false;

export function setUpTyping() {
  const area = field("text");
  area.addEventListener("beforeinput", (event) => {
    const draft = draftInEditor();
    if (!draft) return;
    draft.selection = selectedRange();
    if (event.inputType.startsWith("history")) {
      event.preventDefault();
      undoOrRedo(event.inputType === "historyUndo" ? "undo" : "redo");
    } else if (event.inputType === "insertText" && event.cancelable && event.data?.includes("\n")) {
      // Chromium would enter it a line at a time, as if it were typed.
      event.preventDefault();
      closeCompletions();
      replaceRange(draft.selection, event.data.replace(/\r\n?/g, "\n"));
    }
  });
  area.addEventListener("input", (event) => takeInput(/** @type {InputEvent} */ (event)));
  area.addEventListener("compositionstart", () => {
    const draft = draftInEditor();
    if (draft) endUndoStep(draft);
  });
  area.addEventListener("keydown", (event) => {
    // Safari ends a composition before the key that confirms it, which then has only this code.
    if (event.isComposing || event.keyCode === 229 || area.readOnly) return;
    if (completionTakesKey(event) || editorTakesKey(event)) event.preventDefault();
    if (event.key !== "Shift") isTabReleased = event.key === "Escape";
  });
  area.addEventListener("blur", () => (isTabReleased = false));
}

/** @returns {TextRange} */
export function selectedRange() {
  return [field("text").selectionStart ?? 0, field("text").selectionEnd ?? 0];
}

/** @param {InputEvent} event */
function takeInput({ inputType = "", data, isComposing }) {
  const draft = draftInEditor();
  if (!draft) return;
  const [from, to] = draft.selection;
  const isCharacter = inputType === "insertText" && [...(data ?? "")].length === 1;
  const isDeletion = inputType.startsWith("deleteContent") && from === to;
  let group = "";
  if (inputType.includes("Composition")) {
    group = "composition";
  } else if (isCharacter || isDeletion) {
    group = inputType;
    let pair = (draft.text[from - 1] ?? "") + data;
    if (isDeletion) pair = draft.text.slice(Math.max(0, from - 1), from + 1);
    const hasMoved = from !== to || draft.undo.at(-1)?.after[0] !== from;
    if (hasMoved || /^[^\p{XIDC}?][\p{XIDC}?]/u.test(pair)) endUndoStep(draft);
  }
  changeDraft(draft, field("text").value, selectedRange(), group);
  showChange();
  if (isCharacter && ")]}".includes(data ?? "")) alignClosingBracket();
  if (!isComposing) offerCompletions(isCharacter ? "typed" : "other");
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
function editorTakesKey({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey) return false;
  if (!ctrlKey && !metaKey) {
    if (key === "Enter") breakLine();
    else if (key === "Tab" && !isTabReleased) indentOrOutdent(shiftKey);
    else return false;
    return true;
  }
  // A keyboard for another script still has its shortcuts where the Latin letters are.
  const letter = /^[ -~]$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
  if (letter === "z") undoOrRedo(shiftKey ? "redo" : "undo");
  else if (letter === "y") undoOrRedo("redo");
  else if (letter === "i" && !shiftKey) showHover(selectedRange()[0]);
  else if (key === "/") toggleComment();
  else return false;
  return true;
}

/** @param {"undo" | "redo"} direction */
function undoOrRedo(direction) {
  const draft = draftInEditor();
  if (!draft?.[direction].length) return;
  moveInHistory(draft, direction);
  showChange();
  offerCompletions("other");
}

/**
 * Edits the text in view, as one step to undo.
 * @param {TextRange} range
 * @param {string} replacement
 * @param {TextRange} [selection] by default, the end of the replacement
 */
export function replaceRange([from, to], replacement, selection) {
  const draft = draftInEditor();
  if (!draft) return;
  const end = from + replacement.length;
  draft.selection = selectedRange();
  changeDraft(draft, draft.text.slice(0, from) + replacement + draft.text.slice(to), selection ?? [end, end]);
  showChange();
}

function breakLine() {
  const text = field("text").value;
  const code = codeOf(text);
  let [from, to] = selectedRange();
  const start = lineStartAt(text, from);
  const before = code.slice(start, from).trim();
  let indent = indentAt(text, from).slice(0, from - start);
  let head = "";
  if (before === "then" || before === "unless") {
    // It was typed at the depth of the conditions, and belongs one level inside its rule's brace.
    const brace = openBracketAt(code, start);
    if (brace >= 0) indent = indentAt(text, brace) + ONE_INDENT;
    head = indent + text.slice(start, from).trimStart();
    from = start;
  }
  const opens = /[([{]$|^(when|then|unless)$/.test(before);
  head += `\n${indent}${opens ? ONE_INDENT : ""}`;
  if (before) while (text[to] === " ") to++;
  const tail = /[([{]$/.test(before) && /[)\]}]/.test(code[to] ?? "") ? `\n${indent}` : "";
  replaceRange([from, to], head + tail, [from + head.length, from + head.length]);
}

function alignClosingBracket() {
  const text = field("text").value;
  const bracket = selectedRange()[0] - 1;
  const start = lineStartAt(text, bracket);
  const open = openBracketAt(codeOf(text), bracket);
  if (open < 0 || text.slice(start, bracket).trim() !== "") return;
  replaceRange([start, bracket + 1], indentAt(text, open) + text[bracket]);
}

/**
 * Rewrites the starts of the lines that the selection touches, and keeps it on the same text.
 * @param {(lines: string[]) => string[]} rewrite
 */
function rewriteSelectedLines(rewrite) {
  const text = field("text").value;
  const [from, to] = selectedRange();
  const start = lineStartAt(text, from);
  const end = lineEndAt(text, to > from && text[to - 1] === "\n" ? to - 1 : to);
  const lines = text.slice(start, end).split("\n");
  const rewritten = rewrite(lines);
  const replacement = rewritten.join("\n");
  const newFrom = from === start && to > from ? start : Math.max(start, from + rewritten[0].length - lines[0].length);
  const newTo = Math.max(newFrom, to + replacement.length - (end - start));
  replaceRange([start, end], replacement, [newFrom, newTo]);
}

/** @param {boolean} isOutward */
function indentOrOutdent(isOutward) {
  const [from, to] = selectedRange();
  if (isOutward) rewriteSelectedLines((lines) => lines.map((line) => line.replace(/^( {1,2}|\t)/, "")));
  else if (from === to) replaceRange([from, to], ONE_INDENT);
  else rewriteSelectedLines((lines) => lines.map((line) => line && ONE_INDENT + line));
}

function toggleComment() {
  rewriteSelectedLines((lines) => {
    const filled = lines.filter((line) => line.trim());
    if (filled.length === 0) return lines.map((line) => `${line}// `);
    // A `///` line documents a rule. It is commented out like code, so that it comes back whole.
    if (filled.every((line) => /^\s*\/\/(?!\/)/.test(line))) return lines.map((line) => line.replace(/\/\/ ?/, ""));
    const depth = filled.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
    return lines.map((line) => (line.trim() ? `${line.slice(0, depth)}// ${line.slice(depth)}` : line));
  });
}
