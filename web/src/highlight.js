// Source text as coloured lines, with marks on it.

import { el } from "./dom.js";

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

/**
 * @param {string} text
 * @param {Mark[]} marks
 * @returns {HTMLElement[]}
 */
export function colouredLines(text, marks) {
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
  /** @type {Map<number, HTMLElement>} */
  const labels = new Map();
  for (const { place, style, label } of marks) {
    const from = offset(place.from);
    const to = Math.min(Math.max(offset(place.to), from + 1), text.length);
    for (let at = from; at < to; at++) styles[at] += ` ${style}`;
    if (!label) continue;
    const tags = labels.get(place.to[0]) ?? el("span", { class: "labels" });
    tags.append(el("span", { class: style }, label.replaceAll("`", "")));
    labels.set(place.to[0], tags);
  }

  return lines.map((line, number) => {
    const view = el("div", { class: "line" });
    for (let at = starts[number], end = at + line.length, run = at; at < end; at = run) {
      while (run < end && styles[run] === styles[at]) run++;
      view.append(styles[at] ? el("span", { class: styles[at] }, text.slice(at, run)) : text.slice(at, run));
    }
    view.append(labels.get(number + 1) ?? "");
    return view;
  });
}
