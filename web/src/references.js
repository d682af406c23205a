// Where one rule file names another. They are found by pattern, since the file may not parse.

import { state } from "./state.js";
import { codeOf } from "./text.js";

/** @typedef {{ range: TextRange, file: string, isPath: boolean }} Reference */

const REFERENCE = /(?<![\p{XIDC}?])(use\s+|extends\s+|policy\s+for\s+|rollout\s*:\s*)("+|\p{XIDC}+)/gu;

/** @type {(name: string) => string} with its last `/` */
export const folderPart = (name) => name.slice(0, name.lastIndexOf("/") + 1);

/**
 * @param {string} name
 * @returns {string} `rules/any/a.rules` for `rules/gomoku/../any/a.rules`
 */
export function plainPath(name) {
  /** @type {string[]} */
  const parts = [];
  for (const part of name.split(/[/\\]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * @param {SourceFile} source
 * @returns {Reference[]} a bundled policy is among them only if it has a tab
 */
export function referencesOf({ name, text }) {
  const references = [];
  for (const { 0: whole, 1: keyword, 2: word, index } of codeOf(text).matchAll(REFERENCE)) {
    /** @type {TextRange} */
    const range = [index + keyword.length, index + whole.length];
    const isPath = word.startsWith('"');
    let file;
    if (isPath) {
      const path = text.slice(range[0] + 1, range[1] - 1).replace(/\\(.)|([{}])\2/g, "$1$2");
      file = plainPath(path.startsWith("/") ? path : folderPart(plainPath(name)) + path);
    } else if (keyword.startsWith("policy")) {
      file = `rules/${word}/game.rules`;
    } else {
      file = state.tabs.find((tab) => tab.match(/^rules\/[^/]+\/([^/]+)\.rules$/)?.[1] === word);
    }
    if (file && file !== name) references.push({ range, file, isPath });
  }
  return references;
}

/**
 * @param {SourceFile} source
 * @param {(reference: Reference) => string | undefined} target the file to name instead, if any
 * @returns {string} its text
 */
export function withReferences(source, target) {
  let { text } = source;
  for (const reference of referencesOf(source).reverse()) {
    const file = target(reference);
    if (!file) continue;
    const path = JSON.stringify(relativePath(source.name, file)).replace(/[{}]/g, "$&$&");
    text = text.slice(0, reference.range[0]) + path + text.slice(reference.range[1]);
  }
  return text;
}

/**
 * @param {string} from
 * @param {string} to
 * @returns {string} what the first file must write to name the second
 */
function relativePath(from, to) {
  const folders = plainPath(from).split("/").slice(0, -1);
  const parts = plainPath(to).split("/");
  while (folders.length > 0 && folders[0] === parts[0]) {
    folders.shift();
    parts.shift();
  }
  return parts[0] === "" ? to : "../".repeat(folders.length) + parts.join("/");
}
