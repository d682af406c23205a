// Source text as coloured lines, with marks on it.

import { byId, el } from "./dom.js";
import { sharedEnds } from "./text.js";

/** The Rust that assembles the page fills these in, from src/syntax/keywords.rs. */
const KEYWORDS = (document.body.dataset.keywords ?? "").replaceAll(" ", "|");

const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<string>"(?:\\.|[^"\\])*"?)`,
    String.raw`(?<variable>\?\p{XIDC}+)`,
    String.raw`(?<number>\d[\d_]*(?:\.\d+)?)`,
    String.raw`(?<call>[\p{XIDS}_]\p{XIDC}*(?=\())`,
    String.raw`(?<keyword>(?:${KEYWORDS})(?!\p{XIDC}))`,
    String.raw`[\p{XIDS}_]\p{XIDC}*`,
  ].join("|"),
  "gu",
);

/** Past this, colouring every key stroke would be slow. */
const LONGEST_COLOURED = 200_000;

/** @type {string[]} a description of each line that is on the page */
let paintedLines = [];

/**
 * Redraws only the lines that have changed, since laying out a long file is what takes the time.
 * @param {string} text
 * @param {Mark[]} marks
 * @param {StyledRange[]} ranges
 */
export function paintLines(text, marks, ranges) {
  const lines = colouredLines(text, marks, ranges);
  const descriptions = lines.map((line) => JSON.stringify(line));
  const [head, tail] = sharedEnds(paintedLines, descriptions);
  const box = byId("colours");
  const rows = [...box.children];
  /** @type {(piece: LinePiece) => HTMLElement | string} */
  const pieceView = ([style, words]) => (style ? el("span", { class: style }, words) : words);
  const added = document.createDocumentFragment();
  const isSameLength = rows.length === lines.length;
  for (let number = head; number < lines.length - tail; number++) {
    if (isSameLength && descriptions[number] === paintedLines[number]) continue;
    const { pieces, labels } = lines[number];
    const row = el("div", { class: "line" });
    for (const piece of pieces) row.append(pieceView(piece));
    if (labels.length > 0) row.append(el("span", { class: "labels" }, ...labels.map(pieceView)));
    if (isSameLength) rows[number].replaceWith(row);
    else added.append(row);
  }
  if (!isSameLength) {
    for (const row of rows.slice(head, rows.length - tail)) row.remove();
    box.insertBefore(added, rows[rows.length - tail] ?? null);
  }
  paintedLines = descriptions;
}

/** @typedef {[style: string, text: string]} LinePiece */

/**
 * @param {string} text
 * @param {Mark[]} marks
 * @param {StyledRange[]} ranges
 * @returns {{ pieces: LinePiece[], labels: LinePiece[] }[]}
 */
function colouredLines(text, marks, ranges) {
  const lines = text.split("\n");
  let length = 0;
  const starts = lines.map((line) => (length += line.length + 1) - line.length - 1);
  /** @type {(point: Point) => number} */
  const offset = ([line, column]) => (starts[line - 1] ?? text.length) + column;

  /** @type {string[]} */
  const styles = new Array(text.length).fill("");
  for (const token of text.length > LONGEST_COLOURED ? [] : text.matchAll(TOKEN)) {
    const style = Object.entries(token.groups ?? {}).find(([, part]) => part)?.[0] ?? "";
    styles.fill(style, token.index, token.index + token[0].length);
  }
  for (const { range, style } of ranges) {
    for (let at = range[0]; at < range[1]; at++) styles[at] += ` ${style}`;
  }
  /** @type {Map<number, LinePiece[]>} */
  const labels = new Map();
  for (const { place, style, label } of marks) {
    const from = offset(place.from);
    const to = Math.min(Math.max(offset(place.to), from + 1), text.length);
    for (let at = from; at < to; at++) styles[at] += ` ${style}`;
    if (label) labels.set(place.to[0], [...(labels.get(place.to[0]) ?? []), [style, label.replaceAll("`", "")]]);
  }

  return lines.map((line, number) => {
    /** @type {LinePiece[]} */
    const pieces = [];
    for (let at = starts[number], end = at + line.length, run = at; at < end; at = run) {
      while (run < end && styles[run] === styles[at]) run++;
      pieces.push([styles[at], text.slice(at, run)]);
    }
    return { pieces, labels: labels.get(number + 1) ?? [] };
  });
}
