// The rules: their tabs, their text and their names.

import { inquire, load, runTests } from "./actions.js";
import { currentErrors, marksOf } from "./answers.js";
import { recording } from "./backend.js";
import { button, byId, el, field, fill, scrollWithin } from "./dom.js";
import { showGraph } from "./graph.js";
import { colouredLines } from "./highlight.js";
import { draftInView, state } from "./state.js";

const PAUSE_BEFORE_LOADING = 350;

let loadTimer = 0;
/** What the coloured copy shows, so that it is not made again for nothing. */
let painted = "";

export function setUpEditor() {
  const area = field("text");
  area.readOnly = Boolean(recording());
  area.addEventListener("input", () => {
    const draft = draftInView();
    if (draft) draft.text = area.value;
    state.marks = [];
    showEditor();
    clearTimeout(loadTimer);
    loadTimer = setTimeout(loadAnyEdits, PAUSE_BEFORE_LOADING);
  });
  area.addEventListener("keydown", keepIndent);
  area.addEventListener("click", askAboutRuleAtCaret);
  byId("test").addEventListener("click", () => {
    loadAnyEdits();
    runTests();
  });
}

export function loadAnyEdits() {
  if (!loadTimer) return;
  clearTimeout(loadTimer);
  loadTimer = 0;
  load((setup) => setup, true);
}

/** @returns {string[]} the lines up to the caret */
function linesBeforeCaret() {
  const area = field("text");
  return area.value.slice(0, area.selectionStart ?? 0).split("\n");
}

/** @param {KeyboardEvent} event */
function keepIndent(event) {
  if (event.key !== "Enter" || event.isComposing || field("text").readOnly) return;
  // Unlike setting the value, this can be undone.
  if (
    document.execCommand(
      "insertText",
      false,
      `\n${
        linesBeforeCaret()
          .at(-1)
          ?.match(/^[ \t]*/)?.[0]
      }`,
    )
  ) {
    event.preventDefault();
  }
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
  byId("editor").hidden = !draft;
  byId("save").textContent = draft?.is_on_disk ? "Save" : "Save as…";
  byId("save").hidden = !draft;
  const waiting = new Set(state.frame?.agenda.map(({ rule }) => rule));
  const names = [...new Set(state.outline?.rules.map(({ name }) => name))];
  fill("rule-names", [
    el("span", { class: "faint" }, "Why not"),
    ...names.map((name) => button(name, () => inquire("why_not", name), { class: waiting.has(name) ? "due" : null })),
  ]);
  if (!draft) return;
  if (field("text").value !== draft.text) field("text").value = draft.text;
  const marks = currentMarks().filter(({ place }) => place.file === draft.name);
  const picture = JSON.stringify([draft.text, marks]);
  if (picture !== painted) fill("colours", colouredLines(draft.text, marks));
  painted = picture;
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
  if (name !== state.tab) byId("editor").scrollTop = 0;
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
