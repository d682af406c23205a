// Errors, and the answers to "why", "why not" and "test".

import { bindingsView, button, el, fill, prose } from "./dom.js";
import { reveal, showEditor } from "./editor.js";
import { factButton } from "./facts.js";
import { state } from "./state.js";

/**
 * A finding's own place has its style, and its other places are context.
 * @param {Finding[]} findings
 * @param {string} style
 * @returns {Mark[]}
 */
export function marksOf(findings, style) {
  return findings.flatMap(({ marks, message }) =>
    marks.map(({ place, label }, rank) => {
      const isFault = style !== "answer" || /^no match|block|fail/.test(label ?? "");
      const own = style === "answer" ? "wrong" : style;
      const isOwn = rank === 0 && isFault;
      return { place, style: isOwn ? own : "holds", label: label ?? (isOwn && style !== "holds" ? message : null) };
    }),
  );
}

/** @type {(place: Place, text: string) => HTMLElement} */
const placeLink = (place, text) =>
  el(
    "button",
    { type: "button", class: "link", "data-key": `${text}${place.from}`, click: () => reveal(place) },
    ...prose(text),
  );

/**
 * @param {Finding} finding
 * @param {string} style
 * @returns {HTMLElement}
 */
function findingView({ message, marks, notes, help }, style) {
  const [first] = marks;
  return el(
    "div",
    { class: `finding ${style}` },
    el("strong", {}, ...prose(message)),
    first && placeLink(first.place, `line ${first.place.from[0]}`),
    first?.label && el("div", {}, el("code", {}, first.quote), ": ", ...prose(first.label)),
    // A note of several lines, such as a tree of terms, is laid out in columns.
    ...notes.map((note) => el(note.includes("\n") ? "pre" : "div", { class: "faint" }, ...prose(note))),
    help && el("div", {}, "Help: ", ...prose(help)),
  );
}

/**
 * @param {WhyTree} tree
 * @returns {HTMLElement}
 */
function whyTreeView({ text, is_fact: isFact, account, place, bindings, supports }) {
  return el(
    "li",
    {},
    isFact ? factButton(text) : el("code", {}, text),
    place ? placeLink(place, account) : el("span", { class: "faint" }, " ", ...prose(account)),
    bindings && bindingsView(`with ${bindings}`),
    supports.length > 0 && el("ul", {}, ...supports.map(whyTreeView)),
  );
}

/**
 * @param {TestResult[]} tests
 * @returns {HTMLElement[]}
 */
function testViews(tests) {
  const failed = tests.filter((test) => test.failures.length).length;
  const summary = tests.length ? `${tests.length - failed} passed, ${failed} failed` : "There are no tests here.";
  const views = tests.flatMap(({ name, failures }) => [
    el(
      "div",
      { class: `finding ${failures.length ? "wrong" : "fired"}` },
      el("strong", {}, failures.length ? "✗ " : "✓ "),
      name,
    ),
    ...failures.map((failure) => findingView(failure, "holds")),
  ]);
  return [el("p", {}, el("strong", {}, summary)), ...views];
}

/**
 * @param {Reply} reply
 * @param {string} [style] of the findings' marks
 */
export function showAnswer({ errors = [], findings = [], trees, tests, is_cancelled }, style = "answer") {
  if (is_cancelled) return;
  const close = () => {
    clearAnswer();
    showEditor();
  };
  fill("answer", [
    button("Close", close, { class: "close" }),
    ...errors.map((error) => findingView(error, "wrong")),
    ...findings.map((finding) => findingView(finding, "holds")),
    trees && el("ul", { class: "tree" }, ...trees.map(whyTreeView)),
    ...(tests ? testViews(tests) : []),
  ]);
  state.marks = marksOf(findings, style);
  const [first] = state.marks;
  if (first && state.tab !== null) reveal(first.place);
  else showEditor();
}

export function clearAnswer() {
  state.marks = [];
  fill("answer", []);
}

/** @returns {Finding[]} those of the load or the last action, or else those in the way of the next cycle */
export function currentErrors() {
  return state.errors.length ? state.errors : (state.frame?.faults ?? []);
}

export function showProblems() {
  fill("problems", [
    ...currentErrors().map((error) => findingView(error, "wrong")),
    ...state.warnings.map((warning) => findingView(warning, "doubtful")),
  ]);
}
