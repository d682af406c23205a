// The TextMate grammar, run by the library that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const ROOT = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const source = JSON.parse(read("editors/vscode/gatta.tmLanguage.json"));

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => source });
const grammar = await registry.loadGrammar("source.gatta");

/** Each coloured piece, as the start of its innermost scope and its text. */
function colours(text) {
  const pieces = [];
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens) {
      const scope = scopes.at(-1).split(".")[0];
      if (scope !== "source" && scope !== "meta") pieces.push(`${scope} ${line.slice(startIndex, endIndex).trim()}`);
    }
  }
  return pieces;
}

function keywordsOf(group) {
  const list = read("src/syntax/keywords.rs").match(new RegExp(`const ${group}: .*? =\\s*\\[([^\\]]*)\\]`))[1];
  return list.match(/[a-z]+/g);
}

test("the keywords are those of the parser", () => {
  const lists = JSON.stringify(source).matchAll(/\(([a-z]+(?:\|[a-z]+)+)\)/g);
  const coloured = [...lists].flatMap((list) => list[1].split("|"));
  const keywords = ["RESERVED", "DECLARATIONS", "ACTIONS", "TEST_LINES"].flatMap(keywordsOf);
  assert.deepEqual(new Set(coloured), new Set([...keywords, "unless"]));
  for (const word of keywords)
    assert.match(colours(`${word} x`)[0], new RegExp(`^(keyword|storage|constant) ${word}$`));
});

test("a keyword that is not reserved is a name elsewhere", () => {
  assert.deepEqual(colours("memo fn turn(?in)"), ["storage memo", "storage fn", "entity turn", "variable ?in"]);
  assert.deepEqual(colours("  move(game, score: draw, information, éin)"), ["entity move"]);
  assert.deepEqual(colours("then print 1..=2.5"), [
    "keyword then",
    "keyword print",
    "constant 1",
    "keyword ..=",
    "constant 2.5",
  ]);
});

test("strings hold escapes and expressions, and comments hold nothing", () => {
  assert.equal(
    colours(String.raw`"\" {{ // {f(?é, "}}"):>5}" /* "` + '\n?a */ ?b // "').join("|"),
    String.raw`string "|constant \"|string |constant {{|string //|punctuation {|entity f|variable ?é|` +
      'string "|constant }}|string "|punctuation :>5}|string "|comment /*|comment "|comment ?a|comment */|' +
      'variable ?b|comment // "',
  );
});

test("no string or comment is left open at the end of the project's rule files", () => {
  const paths = ["rules/", "examples/"].flatMap((folder) =>
    readdirSync(new URL(folder, ROOT), { recursive: true }).map((name) => folder + name),
  );
  const ruleFiles = paths.filter((path) => path.endsWith(".rules"));
  assert.ok(ruleFiles.length > 0);
  for (const path of ruleFiles) assert.equal(colours(`${read(path)}\n?last`).at(-1), "variable ?last", path);
});
