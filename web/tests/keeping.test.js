// Work is not lost: by switching files, a stuck run, a reload, another tab or another program.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { edit, press, shows, square, studio } from "./support.js";

const ONE = 'rule one { then print "one" }\n';
const TWO = 'rule two { then print "two" }\n';
const STUCK = `use "fib.rules"
rule slow { when fib(60) > 0 then print "done" }
`;
const FIB = "fn fib(?n: int) -> int { if ?n < 2 { ?n } else { fib(?n - 1) + fib(?n - 2) } }\n";

const text = (page) => page.inputValue("#text");

async function open(page, name) {
  await page.selectOption("#menu", name);
  await shows(page, "#documents [aria-pressed=true]", name);
}

/** Types a name, and agrees to whatever else is asked. */
async function saveAs(page, name) {
  const asked = [];
  const answer = (dialog) => asked.push(dialog.type()) && dialog.accept(name);
  page.on("dialog", answer);
  await page.keyboard.press("Control+Shift+s");
  await shows(page, "#status", `Saved ${name}`);
  page.off("dialog", answer);
  return asked;
}

test("each file has its own text and history, and they outlast a reload", async (t) => {
  const { page } = await studio(t, "one.rules", { "one.rules": ONE, "two.rules": TWO });
  await page.fill("#text", "");
  await open(page, "two.rules");
  await page.focus("#text");
  await page.keyboard.press("Control+z");
  assert.equal(await text(page), TWO);
  await shows(page, "#menu", "one.rules •");
  await open(page, "one.rules");
  await page.focus("#text");
  await page.keyboard.press("Control+z");
  assert.equal(await text(page), ONE);
  await edit(page, '"one"', '"first"');
  await open(page, "two.rules");
  await edit(page, '"two"', '"second"');
  await page.reload();
  await shows(page, "#documents", "two.rules •");
  assert.match(await text(page), /second/);
  await open(page, "one.rules");
  assert.match(await text(page), /first/);
  await press(page, "Revert");
  assert.equal(await text(page), ONE);
});

test("a reload keeps the seats, the place and the size of the text", async (t) => {
  const { page } = await studio(t, "");
  await page.selectOption("#menu", "tictactoe");
  await page.locator("#seats select").nth(1).selectOption("human");
  await shows(page, "#status", "x (human)");
  await square(page, 1, 1).click();
  await shows(page, "#status", "o (human)");
  await press(page, "Larger text");
  const size = () => page.locator("body").evaluate((body) => getComputedStyle(body).fontSize);
  const before = await size();
  await page.reload();
  await shows(page, "#status", "o (human)");
  await shows(page, "#facts", "cell(1, 1, x)");
  assert.equal(await size(), before);
});

test("a stuck run leaves the text and Save, and a keystroke ends it", async (t) => {
  const files = { "one.rules": ONE, "stuck.rules": STUCK, "fib.rules": FIB };
  const { page } = await studio(t, "one.rules --max-seconds 600 --max-steps 1000000000000", files);
  await page.selectOption("#menu", "stuck.rules");
  await page.locator("body.is-busy #documents").getByText("fib.rules").waitFor();
  await edit(page, "done", "finished");
  await page.keyboard.press("Control+s");
  await page.locator("body.is-busy #status").getByText("Saved").waitFor();
  await page.reload();
  await page.locator("body.is-busy #colours").getByText("finished").waitFor();
  assert.doesNotMatch(await page.textContent("#documents"), /•/);
  await edit(page, "fib(60)", "fib(6)");
  await shows(page, "#agenda", "slow");
});

test("a saved exercise is found from its lesson, and Save replaces it", async (t) => {
  const { page } = await studio(t, "");
  await press(page, "Exercise");
  await shows(page, "#side-tabs [aria-pressed=true]", "Exercise");
  await page.fill("#text", ONE);
  assert.deepEqual(await saveAs(page, "homework"), ["prompt"]);
  await press(page, "Original");
  await shows(page, "#documents", /1_facts.rules(?! •)/);
  await page.fill("#text", TWO);
  assert.deepEqual(await saveAs(page, "homework.rules"), ["prompt", "confirm"]);
  await press(page, "Example");
  await shows(page, "#documents", "1_facts.rules");
  await page.reload();
  await press(page, "Exercise");
  await shows(page, "#documents", "homework.rules");
  await shows(page, "#lesson h1", "Facts");
  assert.equal(await text(page), TWO);
});

test("a copy brings along the files that it names", async (t) => {
  const { page } = await studio(t, "main.rules", { "main.rules": `use "one.rules"`, "one.rules": ONE });
  await saveAs(page, "other/main");
  await shows(page, "#status", "with other/one.rules");
  await shows(page, "#agenda", "one");
  await page.selectOption("#menu", "drop7");
  await shows(page, "#documents", "game.rules");
  await page.selectOption("#adviser", "network");
  await shows(page, "#documents", "network.rules");
  await press(page, "network.rules");
  await saveAs(page, "my_network");
  await shows(page, "#status", "with network.weights");
  assert.equal(await page.textContent("#problems"), "");
});

test("a policy follows its game to a new name, and a copy of an example keeps its facts", async (t) => {
  const { page, stored } = await studio(t, "");
  for (const kind of ["game", "policy"]) {
    await page.selectOption("#new-file", kind);
    await shows(page, "#documents [aria-pressed=true]", `my_${kind}`);
  }
  await saveAs(page, "smart");
  await press(page, "my_game.rules •");
  await saveAs(page, "pairs");
  await shows(page, "#status", "smart.rules now names it");
  await shows(page, "#documents [aria-pressed=true]", /^pairs.rules$/);
  await press(page, "smart.rules •");
  assert.match(await text(page), /policy for "pairs.rules"/);
  assert.equal(await page.textContent("#problems"), "");

  await page.selectOption("#menu", "(examples)/manners.rules");
  await shows(page, "#facts", "guest");
  await saveAs(page, "party");
  await shows(page, "#documents", "party.facts");
  assert.match(await stored("party.facts"), /guest/);
});

test("a program keeps its data, and the edits of it that Save cannot write", async (t) => {
  const files = { "w.rules": "fact n(v: int)", "n.csv": "v\n42\n", "one.rules": ONE };
  const { page, store } = await studio(t, "one.rules", files);
  await page.waitForFunction(() => Object.keys(localStorage).some((key) => key.endsWith(":session")));
  await page.evaluate(() => {
    const session = Object.keys(localStorage).find((key) => key.endsWith(":session"));
    localStorage.setItem(session.replace(/session$/, "data"), '{"version":1,"data":{"w.rules":["n.csv"]}}');
  });
  await open(page, "w.rules");
  await press(page, "n.csv");
  await shows(page, "#notices", "Save cannot write");
  await edit(page, "42", "43");
  await shows(page, "#facts", "n(43)");
  await press(page, "Save");
  await shows(page, "#status", "Press Download it");
  await open(page, "one.rules");
  await shows(page, "#menu", "w.rules •");
  await open(page, "w.rules");
  await press(page, "n.csv •");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download it")]);
  assert.equal(readFileSync(await download.path(), "utf8"), "v\n43\n");
  await press(page, "Revert");
  await open(page, "one.rules");
  await store("n.csv", null);
  // Until a reload, the page has the deleted file's text, and runs with that.
  await page.reload();
  await shows(page, "#documents", "one.rules");
  await open(page, "w.rules");
  await shows(page, "#status", "Opened without n.csv");
});

test("a copy of a policy takes its seat, with its settings", async (t) => {
  const { page } = await studio(t, "tictactoe human menace:BEADS=2");
  await press(page, "menace.rules");
  await saveAs(page, "mine");
  await shows(page, "#documents [aria-pressed=true]", "mine.rules");
  await page.click("#open-parameters");
  await shows(page, "#parameters", "mine");
  assert.equal(await page.locator("#parameters").getByLabel("BEADS").first().inputValue(), "2");
});

test("two tabs keep their own drafts of one file", async (t) => {
  const { page } = await studio(t, "one.rules", { "one.rules": ONE });
  await edit(page, '"one"', '"left"');
  await page.waitForFunction(() => Object.values(localStorage).some((record) => record.includes('"draft:')));
  const [other] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open(location.href))]);
  await shows(other, "#documents", "one.rules •");
  await edit(other, '"left"', '"right"');
  await shows(page, "#notices", "Another tab");
  await shows(other, "#notices", "Another tab");
  await other.close();
  await page.reload();
  await shows(page, "#colours", "left");
  await press(page, "Switch to it");
  await shows(page, "#colours", "right");
  await press(page, "Switch to it");
  await shows(page, "#colours", "left");
});

test("the first format is read, and damaged or full storage loses nothing else", async (t) => {
  const { page } = await studio(t, "", { "homework.rules": TWO });
  await page.waitForFunction(() => Object.keys(localStorage).some((key) => key.endsWith(":session")));
  const records = JSON.parse(readFileSync(new URL("fixtures/kept-v1.json", import.meta.url), "utf8"));
  await page.addInitScript((records) => {
    const prefix = Object.keys(localStorage)
      .find((key) => key.endsWith(":session"))
      .replace(/session$/, "");
    sessionStorage.removeItem(`${prefix}session`);
    for (const [name, record] of Object.entries(records)) localStorage.setItem(prefix + name, JSON.stringify(record));
    localStorage.setItem(`${prefix}draft:3-4`, "{");
  }, records);
  await page.reload();
  await shows(page, "#agenda", "kept_idea");
  await shows(page, "#notices", "damaged");
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await page.selectOption("#menu", { index: 0 });
  await press(page, "Exercise");
  await shows(page, "#documents", "homework.rules");
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await edit(page, '"two"', '"more"');
  await shows(page, "#notices", "storage is full");
  assert.match(await text(page), /more/);
});

test("the disk's version is followed, or offered if there are edits", async (t) => {
  const { page, stored, store } = await studio(t, "one.rules", { "one.rules": ONE });
  await store("one.rules", TWO);
  await shows(page, "#agenda", "two");
  await edit(page, '"two"', '"mine"');
  await store("one.rules", ONE);
  await press(page, "Use the disk's version");
  assert.equal(await text(page), ONE);
  await page.keyboard.press("Control+z");
  await store("one.rules", TWO);
  await press(page, "Keep mine");
  await press(page, "Save");
  await shows(page, "#status", "Saved");
  assert.match(await stored("one.rules"), /mine/);
  await store("one.rules", null);
  await shows(page, "#documents", "one.rules •");
});
