// The rules: their tabs, their text and their names.

import { inquire, load, overtakeRun, runTests } from "./actions.js";
import { currentErrors, marksOf } from "./answers.js";
import { recording } from "./backend.js";
import { boxOfPoint, showCallouts } from "./callouts.js";
import { closeCompletions, placeCompletions, setUpCompletion } from "./completion.js";
import { button, byId, el, field, fill, scrollWithin } from "./dom.js";
import { isUnsaved } from "./drafts.js";
import { setUpFind, showMatches } from "./find.js";
import { showFreshness } from "./freshness.js";
import { showGraph } from "./graph.js";
import { paintLines } from "./highlight.js";
import { closeHover, setUpHover } from "./hover.js";
import { showNotices } from "./notices.js";
import { keepSoon } from "./session.js";
import { draftInView, state } from "./state.js";
import { codeOf, partnerOfBracket, pointAt, sharedEnds } from "./text.js";
import { selectedRange, setUpTyping } from "./typing.js";
import { showUnsaved } from "./unsaved.js";

const PAUSE_BEFORE_LOADING = 350;

let loadTimer = 0;
/** @type {Draft | undefined} the one whose text is in the text area */
let shownDraft;
/** What the coloured copy shows, so that it is not made again for nothing. */
let painted = "";
/** From an edit until the user looks elsewhere. */
let isFollowingCaret = false;

export const draftInEditor = () => shownDraft;

export function setUpEditor() {
  const area = field("text");
  area.readOnly = Boolean(recording());
  setUpTyping();
  setUpCompletion();
  setUpHover();
  setUpFind();
  area.addEventListener("click", askAboutRuleAtCaret);
  for (const type of ["focus", "blur"]) area.addEventListener(type, paintEditor);
  document.addEventListener("selectionchange", () => document.activeElement === area && paintEditor());
  for (const type of ["wheel", "pointerdown"]) addEventListener(type, () => (isFollowingCaret = false));
  // The list of problems takes its room from the editor, and must not push the caret out of view.
  new ResizeObserver(() => {
    paintEditor();
    if (document.activeElement === area && isFollowingCaret) scrollToCaret();
    placeCompletions();
  }).observe(byId("editor"));
  byId("test").addEventListener("click", () => {
    loadAnyEdits();
    runTests();
  });
}

/** Shows an edit of the draft in view, and runs it after a pause. */
export function showChange() {
  if (!shownDraft) return;
  if (field("text").value !== shownDraft.text) field("text").value = shownDraft.text;
  if (String(selectedRange()) !== String(shownDraft.selection))
    field("text").setSelectionRange(...shownDraft.selection);
  closeHover();
  state.marks = [];
  isFollowingCaret = true;
  showEditor();
  showFreshness();
  scrollToCaret();
  loadSoon();
}

export function loadSoon() {
  overtakeRun();
  clearTimeout(loadTimer);
  loadTimer = setTimeout(loadAnyEdits, PAUSE_BEFORE_LOADING);
}

export function loadAnyEdits() {
  if (!loadTimer) return;
  clearTimeout(loadTimer);
  loadTimer = 0;
  load((setup) => setup, true);
}

export function scrollToCaret() {
  const area = field("text");
  const [from, to] = selectedRange();
  const caret = boxOfPoint(pointAt(area.value, area.selectionDirection === "backward" ? from : to));
  const view = byId("editor").getBoundingClientRect();
  if (caret.top < view.top) byId("editor").scrollTop += caret.top - view.top - caret.height;
  else if (caret.bottom > view.bottom) byId("editor").scrollTop += caret.bottom - view.bottom + caret.height;
}

/** Puts the caret and the scroll position in the draft, for when it is next shown. */
export function noteCaret() {
  if (!shownDraft || byId("editor").hidden) return;
  if (field("text").value === shownDraft.text) shownDraft.selection = selectedRange();
  shownDraft.scroll = byId("editor").scrollTop;
}

/** @returns {string[]} the lines up to the caret */
function linesBeforeCaret() {
  const area = field("text");
  return area.value.slice(0, area.selectionStart ?? 0).split("\n");
}

function askAboutRuleAtCaret() {
  const lines = linesBeforeCaret();
  const column = lines.at(-1)?.length ?? 0;
  const rule = state.outline?.rules.find(
    ({ place: { file, from, to } }) =>
      file === state.tab && from[0] === lines.length && from[1] <= column && column <= to[1],
  );
  if (rule && !state.isStale) inquire("why_not", rule.name);
}

/** @returns {Mark[]} */
function currentMarks() {
  const problems = [...marksOf(currentErrors(), "wrong"), ...marksOf(state.warnings, "doubtful")];
  // A problem's own message is shown whole, by `showCallouts`.
  for (const mark of problems) if (mark.style !== "holds") mark.label = null;
  if (state.isStale) return problems;
  const { last, agenda } = state.frame ?? {};
  const names = (state.outline?.rules ?? []).map(({ place }) => ({ place, style: "rule-name" }));
  const fired = last?.place ? [{ place: last.place, style: "fired", label: "just fired" }] : [];
  const due = agenda?.[0] ? [{ place: agenda[0].place, style: "due", label: "fires next" }] : [];
  return [...names, ...problems, ...(state.marks.length ? state.marks : [...fired, ...due])];
}

export function showEditor() {
  showTabs();
  const draft = draftInView();
  const isOther = draft !== shownDraft;
  if (isOther) noteCaret();
  if (isOther || field("text").value !== draft?.text) {
    closeCompletions();
    closeHover();
  }
  shownDraft = draft;
  byId("editor").hidden = byId("save").hidden = byId("open-find").hidden = !draft;
  byId("save").textContent = draft?.is_on_disk ? "Save" : "Save as…";
  byId("revert").hidden = !isUnsaved(draft);
  byId("revert").textContent = draft?.base === null ? "Discard" : "Revert";
  if (!draft) byId("find").hidden = true;
  showNotices();
  showUnsaved();
  keepSoon();
  const waiting = new Set(state.frame?.agenda.map(({ rule }) => rule));
  const names = [...new Set(state.outline?.rules.map(({ name }) => name))];
  fill("rule-names", [
    el("span", { class: "faint" }, "Why not"),
    ...names.map((name) => button(name, () => inquire("why_not", name), { class: waiting.has(name) ? "due" : null })),
  ]);
  if (!draft) return;
  if (isOther || field("text").value !== draft.text) {
    field("text").value = draft.text;
    field("text").setSelectionRange(...draft.selection);
  }
  paintEditor();
  if (isOther) byId("editor").scrollTop = draft.scroll;
}

/**
 * The marks are of the text that was last loaded. Until the next load, they move with their lines.
 * @param {Draft} draft
 * @returns {(place: Place) => Place | null} which gives `null` for a place in another file or in edited lines
 */
function placeMover({ name, text, loaded }) {
  const before = (loaded ?? text).split("\n");
  const after = text.split("\n");
  const [head, tail] = sharedEnds(before, after);
  const shift = after.length - before.length;
  return (place) => {
    const { file, from, to } = place;
    if (file !== name) return null;
    if (to[0] <= head) return place;
    if (from[0] <= before.length - tail) return null;
    return { file, from: [from[0] + shift, from[1]], to: [to[0] + shift, to[1]] };
  };
}

/**
 * @param {string} text
 * @returns {StyledRange[]} the bracket beside the caret, and its partner
 */
function bracketsAtCaret(text) {
  const [from, to] = selectedRange();
  if (from !== to || document.activeElement !== byId("text")) return [];
  const code = codeOf(text);
  const bracket = [from - 1, from].find((at) => /[()[\]{}]/.test(code[at] ?? ""));
  if (bracket === undefined) return [];
  const partner = partnerOfBracket(code, bracket);
  if (partner < 0) return [{ range: [bracket, bracket + 1], style: "bracket is-alone" }];
  return [bracket, partner].map((at) => ({ range: [at, at + 1], style: "bracket" }));
}

export function paintEditor() {
  if (!shownDraft) return;
  const { text } = shownDraft;
  const move = placeMover(shownDraft);
  /** @type {Mark[]} */
  const marks = [];
  for (const mark of currentMarks()) {
    const place = move(mark.place);
    if (place) marks.push({ ...mark, place });
  }
  const ranges = [...showMatches(), ...bracketsAtCaret(text)];
  const picture = JSON.stringify([text, marks, ranges]);
  if (picture !== painted) paintLines(text, marks, ranges);
  painted = picture;
  const problems = [];
  for (const finding of [...currentErrors(), ...state.warnings]) {
    const place = finding.marks[0] && move(finding.marks[0].place);
    if (place) problems.push({ finding, place, style: state.warnings.includes(finding) ? "doubtful" : "wrong" });
  }
  showCallouts(problems);
}

function showTabs() {
  /** @type {(name: string | null, text: string) => HTMLElement} */
  const tab = (name, text) =>
    button(text, () => showTab(name), { "aria-pressed": name === state.tab, title: name, "data-key": name ?? "" });
  const files = state.tabs.map((name) => {
    const draft = state.drafts.get(name);
    return tab(name, `${name.split(/[/\\]/).at(-1)}${draft?.text === draft?.base ? "" : " •"}`);
  });
  fill("documents", [...files, tab(null, "Graph")]);
}

/** @param {string | null} name */
function showTab(name) {
  state.tab = name;
  showEditor();
  showGraph();
}

/** @param {Place} place */
export function reveal(place) {
  if (!state.tabs.includes(place.file)) return;
  showTab(place.file);
  scrollWithin(byId("editor"), byId("colours").children[place.from[0] - 1]);
}

/** Brings the rule that has just fired into view. A game's own rules do not take the view from a policy. */
export function followRun() {
  const place = currentErrors()[0]?.marks[0]?.place ?? state.frame?.last?.place;
  const isPlayerDue = (state.frame?.table?.mover ?? null) !== null || state.frame?.table?.is_over;
  if (place && state.tab !== null && (place.file === state.tab || !isPlayerDue || currentErrors().length))
    reveal(place);
}
