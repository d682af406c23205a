// The names that could be meant at a place in the text. They are found by pattern, since the file may not parse.

import { state } from "./state.js";
import { codeOf, openBracketAt, partnerOfBracket } from "./text.js";

/** @typedef {{ name: string, kind: string, fields?: string[] }} KnownName */

const WORD_PATTERN = String.raw`[\p{XIDS}_]\p{XIDC}*`;
const DECLARED_NAME = new RegExp(
  String.raw`(?<![\p{XIDC}?])(fact|fn|query|action|move|chance|const|param|enum|rule|module) +(${WORD_PATTERN})`,
  "gu",
);
const USED_NAME = new RegExp(String.raw`(?<![\p{XIDC}?])(${WORD_PATTERN})(\(|:|)`, "gu");
const DECLARATION_START =
  /^(?:[ \t]*rule|fact|fn|memo|query|action|move|secret|chance|init|const|param|board|test|game|search|native)\b/gm;

/** The kinds that games and policies have without declaring them. */
const GAME_KINDS = {
  player: ["player"],
  turn: ["player"],
  won: ["player"],
  lost: ["player"],
  drawn: [],
  over: [],
  legal: ["move"],
  me: ["player"],
  played: ["player", "move"],
};

/**
 * @param {string} code
 * @param {number} open the bracket before the fields
 * @returns {string[]}
 */
function fieldsAfter(code, open) {
  const close = partnerOfBracket(code, open);
  if (close < 0) return [];
  const list = code.slice(open + 1, close).replace(/\([^()]*\)|\[[^[\]]*\]/g, "");
  return list.split(",").flatMap((part) => part.match(/[\p{XIDC}?]+/u)?.[0] ?? []);
}

/**
 * @param {string} code
 * @param {number} at
 * @returns {KnownName[]} those of the declaration around that place
 */
export function variablesInScope(code, at) {
  let start = 0;
  let end = code.length;
  for (const { index } of code.matchAll(DECLARATION_START)) {
    if (index <= at) start = index;
    else end = Math.min(end, index);
  }
  const names = new Set(code.slice(start, end).match(/\?\p{XIDC}+/gu));
  return [...names].map((name) => ({ name, kind: "variable" }));
}

/**
 * @param {string} code that of the file in view
 * @returns {Map<string, KnownName>} what the open files declare, then what is built in, then the symbols in use
 */
export function knownNames(code) {
  const others = state.tabs.filter((name) => name !== state.tab);
  const codes = [code, ...others.map((name) => codeOf(state.drafts.get(name)?.text ?? ""))];
  /** @type {Map<string, KnownName>} */
  const known = new Map();
  /** @type {(name: string, kind: string, fields?: string[]) => unknown} */
  const add = (name, kind, fields) => known.has(name) || known.set(name, { name, kind, fields });
  for (const one of codes) {
    for (const { 0: whole, 1: kind, 2: name, index } of one.matchAll(DECLARED_NAME)) {
      const end = index + whole.length;
      // In a test, `expect move place(1, 2)` declares nothing.
      if (kind === "move" && openBracketAt(one, index) >= 0) continue;
      add(name, kind, one[end] === "(" ? fieldsAfter(one, end) : undefined);
    }
  }
  if (codes.some((one) => /^(native "* )?(game|policy) /m.test(one))) {
    for (const [name, fields] of Object.entries(GAME_KINDS)) add(name, "fact", fields);
  }
  for (const keyword of document.body.dataset.keywords?.split(" ") ?? []) add(keyword, "keyword");
  for (const name of state.catalogue?.functions ?? []) add(name, "built-in", ["…"]);
  for (const type of ["int", "float", "bool", "symbol", "string"]) add(type, "type");
  for (const one of codes) {
    for (const [, name, after] of one.matchAll(USED_NAME)) if (after === "") add(name, "symbol");
  }
  return known;
}

/**
 * @param {string} code
 * @param {number} at
 * @returns {string} the name of the call whose brackets are around that place, or nothing
 */
export function callAround(code, at) {
  const open = openBracketAt(code, at);
  if (code[open] !== "(") return "";
  return code.slice(Math.max(0, open - 100), open).match(/\p{XIDC}*$/u)?.[0] ?? "";
}
