// What the list of completions and the hover have in common.

import { boxOfPoint } from "./callouts.js";
import { el, field, prose } from "./dom.js";
import { pointAt } from "./text.js";

/**
 * Puts a box below a place in the text, or above it if there is no room.
 * @param {HTMLElement} box
 * @param {number} at
 */
export function placePopup(box, at) {
  const word = boxOfPoint(pointAt(field("text").value, at));
  // Near the right edge it would be measured narrower than it is.
  box.style.left = "0";
  const fitsBelow = word.bottom + box.offsetHeight < innerHeight;
  box.style.top = `${fitsBelow ? word.bottom + 3 : Math.max(0, word.top - box.offsetHeight - 3)}px`;
  box.style.left = `${Math.max(0, Math.min(word.left, innerWidth - box.offsetWidth))}px`;
}

/**
 * @param {string} code
 * @param {string} doc
 * @returns {HTMLElement[]} a name's declaration, and the paragraphs of its comment
 */
export function nameDescription(code, doc) {
  const paragraphs = doc.split(/\n\s*\n/).filter(Boolean);
  const views = paragraphs.map((paragraph) => el("p", {}, ...prose(paragraph)));
  return code ? [el("code", { class: "declaration" }, code), ...views] : views;
}
