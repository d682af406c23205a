// Writing in the editor.

import assert from "node:assert/strict";
import { test } from "node:test";

import { edit, press, select, shows, studio, text } from "./support.js";

const PETS = `fact pet(name: symbol, legs: int)
init { pet(rexford, 4) }
fn double(?n: int) -> int { ?n * 2 }
rule walk {
  when
    pet(?name, ?legs)
  then
    print "{?name} walks"
}
`;

test("the editor indents, comments out, matches brackets and undoes by words", async (t) => {
  const { page } = await studio(t, "pets.rules", { "pets.rules": PETS });
  const keys = page.keyboard;
  await page.fill("#text", "");
  await keys.type("rule r {\nwhen\n1 < 2\nthen\nhalt\n}");
  const rule = "rule r {\n  when\n    1 < 2\n  then\n    halt\n}";
  assert.equal(await text(page), rule);
  assert.deepEqual(await page.locator("#colours .bracket").allTextContents(), ["{", "}"]);

  await select(page, "when\n    1");
  await keys.press("Tab");
  assert.match(await text(page), /\n {4}when\n {6}1 < 2\n {2}then/);
  await keys.press("Shift+Tab");
  await keys.press("Control+/");
  assert.match(await text(page), /\n {2}\/\/ when\n {2}\/\/ {3}1 < 2\n/);
  await keys.press("Control+/");
  assert.equal(await text(page), rule);

  await keys.press("Control+End");
  await keys.type(" // one two");
  await keys.press("Control+z");
  assert.equal(await text(page), `${rule} // one `);
  await keys.press("Control+z");
  await keys.press("Control+Shift+z");
  assert.equal(await text(page), `${rule} // one `);

  const input = await page.context().newCDPSession(page);
  for (const part of ["に", "にほ"]) {
    await input.send("Input.imeSetComposition", { text: part, selectionStart: 1, selectionEnd: 1 });
  }
  await shows(page, "#colours", "one にほ");
  await input.send("Input.insertText", { text: "日本" });
  await keys.insertText("\n  pasted {\n}");
  assert.equal(await text(page), `${rule} // one 日本\n  pasted {\n}`);
  await keys.press("Control+z");
  await keys.press("Control+z");
  assert.equal(await text(page), `${rule} // one `);
  assert.equal(await page.locator("#colours .line").count(), 6);

  await keys.press("Escape");
  await keys.press("Tab");
  assert.equal(await page.locator("#text:focus").count(), 0);
});

test("text is found and replaced", async (t) => {
  const { page } = await studio(t, "pets.rules", { "pets.rules": PETS });
  const keys = page.keyboard;
  await select(page, "pet(");
  await keys.press("Control+f");
  await keys.press("Enter");
  await shows(page, "#found", "2 of 3");
  await page.fill("#replacement", "$&(");
  await press(page, "Replace");
  assert.match(await text(page), /fact pet\(.*\ninit \{ \$&\(rexford/);
  await press(page, "Replace all");
  assert.equal(await text(page), PETS.replaceAll("pet(", "$$&("));
  await keys.press("Escape");
  await keys.press("Control+z");
  await keys.press("Control+z");
  assert.equal(await text(page), PETS);
});

test("an error is shown whole at its own line, and not over the caret's", async (t) => {
  const { page } = await studio(t, "pets.rules", { "pets.rules": PETS });
  await edit(page, "then", "than");
  await shows(page, "#problems", /expected then, found than.*line 7/);
  await edit(page, "than", "then");
  await edit(page, 'walks"', "walks");
  await shows(page, "#problems", /never closed.*line 8/);
  await edit(page, "walks", 'walks"');
  await edit(page, "pet(?name, ?legs)", "pet(?name, ?legs), a_name_that_is_long_and_is_not_declared_anywhere(?legs)");
  await shows(page, ".callout", "a_name_that_is_long");
  for (const [words, line] of [
    ["anywhere", 6],
    ["then", 7],
    ["when", 5],
  ]) {
    await select(page, words, true);
    await page.keyboard.press("ArrowLeft");
    await page.waitForFunction((number) => {
      const row = document.querySelectorAll("#colours .line")[number - 1].getBoundingClientRect();
      const box = document.querySelector(".callout").getBoundingClientRect();
      const editor = document.querySelector("#editor").getBoundingClientRect();
      const isWhole = box.left >= editor.left && box.right <= editor.right;
      return isWhole && (box.top >= row.bottom - 1 || box.bottom <= row.top + 1);
    }, line);
  }
});

test("each new file runs, and passes its test", async (t) => {
  const { page } = await studio(t, "drop7 human");
  for (const kind of ["policy", "game", "policy", "program", "policy"]) {
    await page.selectOption("#new-file", kind);
    await shows(page, "#documents [aria-pressed=true]", new RegExp(`my_${kind}.*•`));
    await press(page, "Test");
    await shows(page, "#answer", /[1-9] passed, 0 failed/);
    assert.equal(await page.textContent("#problems"), "");
  }
  assert.equal(await page.locator("#new-files option").count(), 5);
  await press(page, "game.rules");
  await press(page, "Test");
  await shows(page, "#answer", "those of my_policy_3.rules. No test of rules/tictactoe/game.rules was run.");
});

test("the command line names a new file, which is written only by Save", async (t) => {
  const { page, stored } = await studio(t, "NEW.rules");
  await press(page, "Make it a game");
  await shows(page, "#status", "x (human) is to move");
  assert.equal(await stored("NEW.rules"), null);
  await press(page, "Save");
  await shows(page, "#status", "Saved NEW.rules");
  assert.equal(await stored("NEW.rules"), await text(page));
});
