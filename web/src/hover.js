// The type and the comment of the name that the pointer rests on, or that the caret is at.

import { analyseAt } from "./analysis.js";
import { byId, field, fill } from "./dom.js";
import { nameDescription, placePopup } from "./popups.js";
import { lineStartAt } from "./text.js";

const PAUSE_BEFORE_HOVER = 400;

let hoverTimer = 0;
/** @type {{ box: DOMRect | null } | null} what is shown or asked for, with the word's box if the pointer is on it */
let hovering = null;

export function setUpHover() {
  const area = field("text");
  area.addEventListener("pointermove", ({ clientX: x, clientY: y, buttons }) => {
    if (hovering?.box && boxHolds(hovering.box, x, y)) return;
    closeHover();
    if (!buttons) hoverTimer = setTimeout(() => hoverAtPointer(x, y), PAUSE_BEFORE_HOVER);
  });
  for (const type of ["pointerdown", "pointerleave", "blur"]) area.addEventListener(type, closeHover);
  for (const type of ["keydown", "resize"]) addEventListener(type, closeHover, { capture: true });
  byId("editor").addEventListener("scroll", closeHover);
}

export function closeHover() {
  clearTimeout(hoverTimer);
  hovering = null;
  byId("hover").hidden = true;
  field("text").removeAttribute("aria-describedby");
}

/**
 * @param {number} at
 * @param {DOMRect | null} box
 */
export async function showHover(at, box = null) {
  const asked = (hovering = { box });
  const { hover } = await analyseAt("hover", at, () => hovering === asked);
  if (!hover) return;
  byId("hover").hidden = false;
  fill("hover", nameDescription(hover.code, hover.doc));
  placePopup(byId("hover"), lineStartAt(field("text").value, at) + hover.word[0]);
  field("text").setAttribute("aria-describedby", "hover");
}

/** @type {(box: DOMRect, x: number, y: number) => boolean} */
const boxHolds = (box, x, y) => box.left <= x && x < box.right && box.top <= y && y < box.bottom;

/**
 * A text area does not say where its words are, but the coloured copy under it does.
 * @param {number} x
 * @param {number} y
 */
function hoverAtPointer(x, y) {
  if (!byId("suggestions").hidden) return;
  const rows = [...byId("colours").children];
  const line = rows.findIndex((row) => boxHolds(row.getBoundingClientRect(), x, y));
  if (line < 0) return;
  let at = 0;
  for (const earlier of field("text").value.split("\n", line)) at += earlier.length + 1;
  const texts = document.createTreeWalker(rows[line], NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode() && !texts.currentNode.parentElement?.closest(".labels")) {
    const piece = texts.currentNode.nodeValue ?? "";
    for (const { 0: word, index } of piece.matchAll(/[?\p{XIDC}]+/gu)) {
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      const box = [...range.getClientRects()].find((one) => boxHolds(one, x, y));
      if (box) return void showHover(at + index, box);
    }
    at += piece.length;
  }
}
