// Errors, and the answers to "why", "why not" and "test".

import { whyTreeViews } from "./causes.js";
import { button, byId, el, fill, prose } from "./dom.js";
import { reveal, showEditor } from "./editor.js";
import { markAsResult, unmarkResult } from "./freshness.js";
import { state } from "./state.js";
import { testViews } from "./testing.js";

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
export const placeLink = (place, text) =>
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
export function findingView({ message, marks, notes, help }, style) {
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
 * @param {Reply} reply
 * @param {string} [style] of the findings' marks
 * @param {() => void} [back] shows the answer that this one was reached from
 */
export function showAnswer(reply, style = "answer", back) {
  if (reply.is_cancelled) return;
  const { errors = [], findings = [], trees, tests } = reply;
  const close = () => {
    clearAnswer();
    showEditor();
  };
  fill("answer", [
    button("Close", close, { class: "close" }),
    back && button("Previous tree", back, { class: "close" }),
    ...errors.map((error) => findingView(error, "wrong")),
    ...findings.map((finding) => findingView(finding, "holds")),
    ...(trees ? whyTreeViews(trees, () => showAnswer(reply, style, back)) : []),
    ...(tests ? testViews(tests) : []),
  ]);
  byId("answer").scrollTop = 0;
  if (errors.length) unmarkResult("answer");
  else markAsResult("answer");
  state.marks = marksOf(findings, style);
  const [first] = state.marks;
  if (first && state.tab !== null) reveal(first.place);
  else showEditor();
}

export function clearAnswer() {
  state.marks = [];
  fill("answer", []);
  unmarkResult("answer");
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
