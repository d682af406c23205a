// Completion and hover in the editor.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { LOCAL_ONLY, edit, folderWith, gatta, press, select, shows, studio, text, visit } from "./support.js";

const KINDS = `/// An <img src=x> animal, with \`legs\`.
fact pet(name: symbol, legs: int)
fn double(?n: int) -> int { ?n * 2 }
`;
const PETS = `use "kinds.rules"
init { pet(rexford, 4) }
rule walk {
  when
    /* 😀 e\u0301 */ ?pet <- pet(?name, ?legs)
  then
    print "{?name} walks"
}
`;
const FILES = { "kinds.rules": KINDS, "pets.rules": PETS.replaceAll("\n", "\r\n") };

const listed = (page) => page.locator("#suggestions:visible [role=option] code").allTextContents();
const chosen = (page, name) => shows(page, "#suggestions:visible [aria-selected] code", name);

async function take(page, typed, name) {
  await page.keyboard.type(typed);
  await chosen(page, name);
  await page.keyboard.press("Enter");
}

/** Rests the pointer on the last piece of the coloured text that is just this word. */
async function pointAt(page, word) {
  const box = await page.locator("#colours").getByText(word, { exact: true }).last().boundingBox();
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
}

/** Keeps the page's requests for completions, which `release` lets through one at a time. */
async function holdCompletions(page) {
  const held = [];
  let onHeld = () => {};
  await page.route("**/api*", (route) => {
    if (route.request().postDataJSON().do !== "complete") return route.continue();
    held.push(route);
    onHeld();
  });
  const next = async () => {
    if (held.length === 0) await new Promise((resolve) => (onHeld = resolve));
  };
  const release = async () => {
    await next();
    await held.shift().continue();
  };
  return { held, next, release };
}

test("keywords, facts, symbols, fields and variables are completed while there are errors", async (t) => {
  const { page } = await studio(t, "pets.rules", FILES);
  const keys = page.keyboard;
  await edit(page, "init {", "fn broken( {\ninit {");
  await select(page, 'walks"', true);
  await take(page, "\nasse", "assert");
  await keys.type(" pe");
  await shows(page, "#completion-doc", "fact pet(name: symbol, legs: int)An <img src=x> animal, with legs.");
  await keys.press("Tab");
  await shows(page, "#suggestions:visible #call-hint b", "name: symbol");
  await take(page, "rex", "rexford");
  await keys.type(", ");
  await shows(page, "#suggestions:visible #call-hint b", "legs: int");
  await take(page, "leg", "legs");
  await take(page, "dou", "double");
  await keys.type("?");
  await chosen(page, "?");
  assert.deepEqual((await listed(page)).sort(), ["?legs", "?name", "?pet"]);
  await take(page, "p", "?pet");
  await keys.type(".");
  await chosen(page, "name");
  await keys.press("ArrowDown");
  await keys.type("\n))");
  assert.match(await text(page), /\n {4}assert pet\(rexford, legs: double\(\?pet\.legs\)\)\n/);

  await select(page, "<- p", true);
  await keys.press("Control+Space");
  await page.locator("#suggestions:visible [role=option]", { hasText: "pet" }).click();
  assert.match(await text(page), /\*\/ \?pet <- pet\(\?name/);
  assert.equal(await page.locator("#suggestions").isVisible(), false);
});

test("a bundled policy is completed from its game", async (t) => {
  const { page } = await studio(t, "tictactoe human block");
  await press(page, "block.rules");
  await select(page, "me(?me)", true);
  await take(page, ", mar", "marks");
  await shows(page, "#suggestions:visible #call-hint", "marks(?line");
});

test("the pointer and Ctrl+I show a name's type and comment, as text", async (t) => {
  const { page } = await studio(t, "pets.rules", FILES);
  await pointAt(page, "pet");
  await shows(page, "#hover:visible", "fact pet(name: symbol, legs: int)An <img src=x> animal, with legs.");
  await pointAt(page, "?legs");
  await shows(page, "#hover:visible", "?legs: int");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("#hover").isVisible(), false);

  await select(page, "{?na", true);
  await page.keyboard.press("Control+i");
  await shows(page, "#hover:visible", "?name: symbol");
  await page.keyboard.type("x");
  assert.equal(await page.locator("#hover").isVisible(), false);
});

test("names are completed while a run goes on", async (t) => {
  const slow =
    "fact number(n: int)\nrule slow { when count(?a in 1..1000000, ?b in 1..1000000, ?a * ?b == 7) > 0 then halt }\n";
  const { page } = await studio(t, "slow.rules --max-seconds 600 --max-steps 4000000000", {
    "slow.rules": "fact number(n: int)\n",
  });
  await page.fill("#text", slow);
  await page.locator("body.is-busy").waitFor();
  await select(page, "when ", true);
  await page.keyboard.press("Control+Space");
  await page.locator("body.is-busy #suggestions:visible [role=option]", { hasText: "number" }).waitFor();
  await page.fill("#text", "rule quick { then halt }");
  await shows(page, "#agenda", "quick");
});

test("one request is in flight, and a late reply is neither shown nor accepted", LOCAL_ONLY, async (t) => {
  const { page } = await studio(t, "pets.rules", FILES);
  const keys = page.keyboard;
  const { held, next, release } = await holdCompletions(page);
  await select(page, 'walks"', true);
  await keys.type("\nasse\nretr");
  await keys.press("Tab");
  assert.match(await text(page), /\n {4}asse\n {4}retr {2}\n/);
  await keys.type("\nhal");
  await next();
  assert.equal(held.length, 1);
  await release();
  await next();
  assert.match(held[0].request().postDataJSON().caret.edits["pets.rules"], /\n {4}hal\n/);
  assert.deepEqual(await listed(page), []);

  // The hover is asked for after that reply, so by then the reply has been dropped.
  await keys.press("Escape");
  await release();
  await pointAt(page, "?legs");
  await shows(page, "#hover:visible", "?legs");
  assert.deepEqual(await listed(page), []);
});

test("a data file and an exported page ask for nothing", LOCAL_ONLY, async (t) => {
  const { page } = await studio(t, "pets.rules --facts pets.facts", { ...FILES, "pets.facts": "pet(tom, 4)\n" });
  const asked = [];
  page.on("request", (request) => asked.push(request.postDataJSON()?.caret?.name));
  for (const name of ["pets.facts", "pets.rules"]) {
    await press(page, name);
    await select(page, "pet(", true);
    await page.keyboard.press("Control+i");
    await page.keyboard.press("Control+Space");
  }
  await chosen(page, /./);
  assert.deepEqual(new Set(asked.filter(Boolean)), new Set(["pets.rules"]));

  const folder = folderWith(t, FILES);
  gatta(folder, "run pets.rules --html run.html");
  const exported = await visit(t, pathToFileURL(join(folder, "run.html")).href);
  await exported.clock.install();
  await pointAt(exported, "?legs");
  await exported.clock.runFor(1000);
  assert.equal(await exported.locator(".popup:visible").count(), 0);
  assert.equal(await exported.locator("#problems").textContent(), "");
});
