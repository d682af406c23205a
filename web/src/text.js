// Questions about source text, which may have errors. Offsets are in UTF-16 code units.

/** A string stops at its line's end here, so that a missing quote does not hide the rest of the file. */
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?/g;

let lastMasked = { text: "", code: "" };

/**
 * @param {string} text
 * @returns {string} the same length, with spaces for comments, and quotes for all of each string
 */
export function codeOf(text) {
  if (text !== lastMasked.text) {
    const code = text.replace(COMMENT_OR_STRING, (found) => found.replace(/[^\n]/g, found[0] === '"' ? '"' : " "));
    lastMasked = { text, code };
  }
  return lastMasked.code;
}

/** @type {(text: string, at: number) => number} */
export const lineStartAt = (text, at) => (at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1);

/** @type {(text: string, at: number) => number} */
export const lineEndAt = (text, at) => (text.includes("\n", at) ? text.indexOf("\n", at) : text.length);

/** @type {(text: string, at: number) => string} */
export const indentAt = (text, at) =>
  text.slice(lineStartAt(text, at), lineEndAt(text, at)).match(/^[ \t]*/)?.[0] ?? "";

/**
 * @param {string} text
 * @param {number} at
 * @returns {Point}
 */
export function pointAt(text, at) {
  const lines = text.slice(0, at).split("\n");
  return [lines.length, lines[lines.length - 1].length];
}

/**
 * @param {string} code
 * @param {number} at
 * @returns {number} the innermost bracket that is open there, or -1
 */
export function openBracketAt(code, at) {
  let depth = 0;
  for (let index = at - 1; index >= 0; index--) {
    if (")]}".includes(code[index])) depth++;
    else if ("([{".includes(code[index]) && depth-- === 0) return index;
  }
  return -1;
}

/**
 * @param {string} code
 * @param {number} at a bracket
 * @returns {number} its partner, or -1 if there is none of the right shape
 */
export function partnerOfBracket(code, at) {
  /** @type {(open: number, close: number) => boolean} */
  const isPair = (open, close) => ["()", "[]", "{}"].includes(code[open] + code[close]);
  if (")]}".includes(code[at])) {
    const open = openBracketAt(code, at);
    return isPair(open, at) ? open : -1;
  }
  let depth = 0;
  for (let index = at + 1; index < code.length; index++) {
    if ("([{".includes(code[index])) depth++;
    else if (")]}".includes(code[index]) && depth-- === 0) return isPair(at, index) ? index : -1;
  }
  return -1;
}

/**
 * @param {ArrayLike<string>} before
 * @param {ArrayLike<string>} after
 * @returns {[number, number]} how many items they share at the start, and how many more at the end
 */
export function sharedEnds(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return [head, tail];
}
