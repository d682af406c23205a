// Each problem's message, whole, beside its place in the text.

import { byId, el, field, fill, prose } from "./dom.js";
import { pointAt } from "./text.js";
import { selectedRange } from "./typing.js";

/** @typedef {{ finding: Finding, place: Place, style: string }} PlacedProblem */

const MAX_CALLOUTS = 10;

/**
 * @param {Point} point
 * @returns {DOMRect} where it is on the screen; for a column past the end of its line, where that ends
 */
export function boxOfPoint([line, column]) {
  const row = byId("colours").children[line - 1] ?? byId("colours");
  let box = row.getBoundingClientRect();
  box = new DOMRect(box.x, box.y, 0, box.height);
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode() && !texts.currentNode.parentElement?.closest(".labels")) {
    const length = texts.currentNode.nodeValue?.length ?? 0;
    range.setStart(texts.currentNode, Math.min(column, length));
    range.collapse(true);
    box = range.getClientRects()[0] ?? box;
    if (column < length) break;
    column -= length;
  }
  return box;
}

/**
 * A message goes after its line if it fits there, or else below it, or else above. It never lies over the caret's line,
 * a line with a problem, or another message. One that has no room is still in the list under the editor.
 * @param {PlacedProblem[]} problems
 */
export function showCallouts(problems) {
  fill("callouts", []);
  if (problems.length === 0) return;
  const sheet = byId("sheet").getBoundingClientRect();
  const rows = byId("colours").children;
  const [caretLine] = pointAt(field("text").value, selectedRange()[1]);
  const atCaret = problems.filter(({ place }) => place.from[0] === caretLine);
  /** @type {Map<number, PlacedProblem>} the first of each line */
  const byLine = new Map();
  for (const problem of [...atCaret, ...problems]) {
    if (!byLine.has(problem.place.from[0])) byLine.set(problem.place.from[0], problem);
  }
  const shown = [...byLine.values()].slice(0, MAX_CALLOUTS);
  /** @type {(line: number) => DOMRect} */
  const boxOfLine = (line) => rows[Math.min(line, rows.length) - 1].getBoundingClientRect();
  const lines = [caretLine, ...shown.map(({ place }) => place.from[0])].map(boxOfLine);
  /** @type {DOMRect[]} */
  const taken = [];
  for (const problem of shown) {
    const { finding, place, style } = problem;
    const label = finding.marks[0].label;
    const view = el(
      "div",
      { class: `callout ${style}` },
      ...prose([finding.message, label, finding.help].filter(Boolean).join(" — ")),
    );
    byId("callouts").append(view);
    const line = boxOfLine(place.from[0]);
    const end = boxOfPoint([place.from[0], Infinity]);
    const { width, height } = view.getBoundingClientRect();
    const left = Math.max(line.left, Math.min(boxOfPoint(place.from).left, sheet.right - width - 4));
    const beside = new DOMRect(end.right + 16, end.top, width, height);
    const spots = [];
    if (beside.right < sheet.right && height < end.height * 2 && place.from[0] !== caretLine) spots.push(beside);
    // A warning hides no code, unless the caret is at it.
    if (style === "wrong" || atCaret.includes(problem)) {
      const belowCaret = Math.abs(caretLine - place.from[0]) <= 2 ? [lines[0].bottom + 2] : [];
      for (const top of [line.bottom + 2, line.top - height - 2, ...belowCaret]) {
        if (top >= sheet.top) spots.push(new DOMRect(left, top, width, height));
      }
    }
    const spot = spots.find((one) => {
      const obstacles = one === beside ? taken : [...taken, ...lines];
      return obstacles.every(({ top, bottom }) => one.bottom - 2 <= top || bottom <= one.top + 2);
    });
    if (!spot) {
      view.remove();
      continue;
    }
    taken.push(spot);
    view.style.left = `${spot.left - sheet.left}px`;
    view.style.top = `${spot.top - sheet.top}px`;
  }
}
