// Nothing that the page shows is untrue or stale, nothing freezes it, and a learner keeps its book.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { edit, folderWith, gatta, press, shows, square, studio, visit } from "./support.js";

/** `hand(0)` and the others come round every three cycles. */
const CLOCK = `fact hand(at: int) key()
init { hand(0) }
rule tick { when ?hand <- hand(?at) then modify ?hand (at: (?at + 1) % 3) }
`;

const JOBS = `strategy breadth
fact job(n: int)
init { job(1), job(2), job(3) }
rule work { when job(?n) then print "job {?n}" }
test "oldest first" { expect print "job 1", "job 3" }
`;

const QUIZ = `fact said(round: int, word: symbol)
fact round(n: int) key()
rule quiz { when ?r <- round(?n), ?n < 4 then assert said(?n, ask("Well?", [yes, no])), modify ?r (n: ?n + 1) }
test "changes its mind" {
  given round(1)
  answer "Well?" = yes
  answer "Well?" = no
  expect said(1, yes), said(3, no)
}
`;

const CENTRE = `policy for tictactoe
rule centre { when ?move <- place(3, 3) then choose ?move }
test "answers a corner" {
  moves place(1, 1)
  expect move place(2, 2)
}
`;

const idle = (page) => page.locator("body:not(.is-busy)").waitFor();
const stepThrough = (page, name) => page.locator("#answer").getByTitle(name, { exact: true }).click();
const cyclesInTree = async (page) =>
  [...(await page.textContent("#answer .tree")).matchAll(/cycle (\d+)/g)].map(([, cycle]) => Number(cycle));
const countdown = (from, to) => Array.from({ length: from - to + 1 }, (_, index) => from - index);

async function followsCausesBack(page) {
  await page.locator("#timeline").fill("20");
  await shows(page, "#cycle", "cycle 20 ");
  await page.locator("#facts").getByText("hand(2)").click();
  await shows(page, "#answer .tree", "goes further back");
  assert.deepEqual(await cyclesInTree(page), countdown(20, 12));
  await press(page, "goes further back");
  await shows(page, "#answer .tree", /^hand\(0\)by tick at cycle 12/);
  assert.deepEqual(await cyclesInTree(page), countdown(12, 4));
  await page.getByTitle("Why, at cycle 5?").click();
  await shows(page, "#answer .tree", /^hand\(2\)by tick at cycle 5.*by init/);
  await press(page, "Previous tree");
  await shows(page, "#answer .tree", /^hand\(0\)by tick at cycle 12/);
  await page.locator("#last .fact:not(.added, .removed)").click();
  await shows(page, "#answer .tree", /^hand\(1\)by tick at cycle 19/);
}

test("a why tree goes back to the occurrence that was the cause", async (t) => {
  const { page } = await studio(t, "clock.rules", { "clock.rules": CLOCK });
  await followsCausesBack(page);
});

test("so does an exported page's, which also admits to facts that it cannot search", async (t) => {
  const many = "fact n(n: int) init { for ?n in 1..=400 { assert n(?n) } }";
  const folder = folderWith(t, { "clock.rules": CLOCK + many });
  assert.throws(() => gatta(folder, "run clock.rules --html run.html --max-firings 30"), /firings/);
  const page = await visit(t, pathToFileURL(join(folder, "run.html")).href);
  await followsCausesBack(page);
  await page.fill("#filter", "n(399)");
  await shows(page, "#facts", "This page holds only some of the facts");
});

test("an exported page explains a fact that came back in the cycles that it leaves out", async (t) => {
  const rules = `fact n(n: int) key()
fact lamp(state: symbol) key()
init { n(0), lamp(lit) }
rule count {
  when ?c <- n(?n), ?n < 1100
  then
    modify ?c (n: ?n + 1)
    if ?n == 780 { assert lamp(dark) }
    if ?n == 790 { assert lamp(lit) }
}
`;
  const folder = folderWith(t, { "lamp.rules": rules });
  gatta(folder, "run lamp.rules --html run.html");
  const page = await visit(t, pathToFileURL(join(folder, "run.html")).href);
  await press(page, "Run");
  await shows(page, "#facts", "n(1100)");
  await page.locator("#facts").getByText("lamp(lit)").click();
  await shows(page, "#answer .tree", /^lamp\(lit\)by count at cycle 791/);
});

test("a losing row says why it loses, and Test follows the Strategy menu until an edit outdates it", async (t) => {
  const { page } = await studio(t, "jobs.rules", { "jobs.rules": JOBS });
  await page.locator("#agenda .name").nth(2).click();
  await shows(page, "#answer", /loses to another match of the same rule.*\?n = 3.*it loses on.*winner.*\?n = 1/);
  assert.doesNotMatch(await page.textContent("#answer"), /fires next/);
  await page.locator("#agenda .name").first().click();
  await shows(page, "#answer", "and fires next");

  await press(page, "Test");
  await shows(page, "#answer", "1 passed, 0 failed");
  assert.ok(await page.isHidden("#strategy-override"));
  await page.selectOption("#strategy", "lex");
  await shows(page, "#strategy-override", "overrides the file's breadth");
  assert.equal(await page.textContent("#answer"), "");
  await press(page, "Test");
  await shows(page, "#answer", "0 passed, 1 failed with the Strategy menu's lex");
  await page.selectOption("#strategy", "");
  await press(page, "Test");
  await shows(page, "#answer", "1 passed, 0 failed");
  assert.ok(await page.isHidden("#strategy-override"));

  await edit(page, "rule work {", "rule work");
  await shows(page, "#status", "Errors: this is the last run that loaded");
  await shows(page, "#answer.is-outdated", "Out of date: the rules have been edited");
  await edit(page, "rule work when job(?n)", "rule work { when job(?n), 1 / (?n - 1) > 0");
  await shows(page, "#agenda", "A condition has an error");
});

test("a match says where it starts, and is marked after an edit or a change of setup", async (t) => {
  const { page } = await studio(t, "centre.rules", { "centre.rules": CENTRE });
  const playMatch = async (start) => {
    await press(page, "Match");
    await shows(page, "#match-start", start);
    await page.fill("#games", "4");
    await press(page, "Play a match");
    await shows(page, "#results:not(.is-outdated)", start);
  };
  await playMatch("from the game's usual start");
  await edit(page, "place(3, 3)", "place(3, 1)");
  await shows(page, "#results.is-outdated", "the rules have been edited");
  await playMatch("from the game's usual start");
  await press(page, "Board");
  await press(page, "Lay out");
  await square(page, 1, 1).click();
  await press(page, "Done");
  await press(page, "Match");
  await shows(page, "#results.is-outdated", "the setup has changed");
  await playMatch("from the position that was laid out");
});

test("the filter searches every fact, and what is too long is cut and says so", async (t) => {
  const rules = `fact n(n: int)
fact text(doublings: int, text: string) key()
init { for ?n in 1..=1000 { assert n(?n) }, text(0, "ab") }
rule chatter priority 1 { then for ?n in 1..=250 { print ?n } }
rule double { when ?t <- text(?n, ?s), ?n < 17 then modify ?t (doublings: ?n + 1, text: ?s + ?s), print ?s }
rule fail priority -1 { when text(?n, ?s) then print ask(?s, [?s + "!", "no"]), print 1 / (?n - 17) }
`;
  const { page } = await studio(t, "big.rules --max-seconds 600", { "big.rules": rules });
  await page.fill("#filter", "n(99");
  await shows(page, "#facts", /n · 11 of 1000.*n\(999\)/);
  await page.fill("#filter", "n(");
  await shows(page, "#facts", "and 700 more");
  await page.fill("#filter", "n(1001");
  await shows(page, "#facts", "No fact matches");
  await page.fill("#filter", "text");

  await page.locator("#timeline").fill("18");
  await shows(page, "#output", /^\[67 earlier lines cut\][^]*\[130,\d+ characters cut\]/);
  await page.locator("#facts .added").click();
  await shows(page, "#answer .tree", /^text\(17, "abab.*characters cut.*double at cycle 18/);
  await page.locator("#prompt button").filter({ hasText: "characters cut" }).click();
  await shows(page, "#problems", /zero/);
  assert.ok((await page.locator("body").innerText()).length < 100_000);
});

test("lesson 2's failing test is stepped through, and passes once it is mended", async (t) => {
  const { page } = await studio(t, "");
  await page.selectOption("#menu", { label: "2. The recognise-act cycle" });
  await shows(page, "#lesson h1", "recognise-act");
  await press(page, "Exercise");
  await shows(page, "#colours", "descend");
  await press(page, "Step ▶");
  await shows(page, "#output", "Going up to 1");
  const text = await page.inputValue("#text");
  await press(page, "Test");
  await stepThrough(page, "the lift comes down, floor by floor");
  await shows(page, "#watched", /floor by floor.*It fails/);
  await shows(page, "#facts", "lift(5)");
  assert.equal(await page.inputValue("#text"), text);
  await press(page, "Step ▶");
  await shows(page, "#output", /^Going down to 4$/);
  await edit(
    page,
    "when lift(?floor), called(?goal), ?floor > ?goal\n  then",
    "when ?lift <- lift(?floor), called(?goal), ?floor > ?goal\n  then modify ?lift (floor: ?floor - 1),",
  );
  await shows(page, "#watched", "It passes");
  await shows(page, "#cycle", "cycle 1 of 4");
  await press(page, "Leave the test");
  await shows(page, "#output", /^Going up to 1$/);
  assert.ok(await page.isHidden("#watched"));
});

test("a test that is stepped through gives its own answers", async (t) => {
  const { page } = await studio(t, "quiz.rules", { "quiz.rules": QUIZ });
  await press(page, "Test");
  await stepThrough(page, "changes its mind");
  await shows(page, '#prompt [aria-pressed="true"]', "yes");
  await press(page, "no");
  await shows(page, "#problems", "the test gives this answer");
  await press(page, "Run");
  await shows(page, "#facts", /said\(1, yes\)said\(2, no\)said\(3, no\)/);
  await edit(page, '"Well?" = no', '"Well?" = yes');
  await shows(page, "#facts", "said(3, yes)");
  await shows(page, "#watched", "It fails");
  await edit(page, "changes its mind", "agrees");
  await shows(page, "#status", "no longer a test's");
});

test("a policy's test is stepped through, and leaving it brings back the game", async (t) => {
  const { page } = await studio(t, "centre.rules", { "centre.rules": CENTRE });
  await square(page, 1, 2).click();
  await shows(page, "#played", "place(3, 3)");
  await shows(page, "#run", "Run");
  await press(page, "Test");
  await stepThrough(page, "answers a corner");
  await shows(page, "#watched", "It fails");
  await shows(page, "#facts", "cell(1, 1, x)");
  await shows(page, "#agenda .winner", "centre");
  await press(page, "Next move");
  await shows(page, "#facts", "cell(3, 3, o)");
  await edit(page, "place(3, 3)", "place(2, 2)");
  await shows(page, "#watched", "It passes");
  await shows(page, "#facts", "cell(2, 2, o)");
  await press(page, "Leave the test");
  await shows(page, "#facts", /cell\(1, 1, empty\)cell\(1, 2, x\).*cell\(3, 3, o\)/);
});

test("a learner's book outlasts tests, other players, stepping back and edits, until it is forgotten", async (t) => {
  const { page } = await studio(t, "pebbles human learner");
  const newGame = async (marks) => {
    await press(page, "New game");
    await shows(page, "#cycle", "cycle 0 of 0");
    if (marks) await shows(page, "#policy-boards", marks);
  };
  const leaveOnePebble = async () => {
    await page.locator("#board .is-playable").last().click();
    await shows(page, "#status", "the game is over");
    await shows(page, "#run", "Run");
  };
  const seat = async (player) => {
    await page.locator("#seats select").nth(1).selectOption(player);
    await idle(page);
  };
  await press(page, "game.rules");
  await edit(page, "int = 17", "int = 2");
  await shows(page, "#captions", "Pebbles left: 2");
  await leaveOnePebble();
  await shows(page, "#books", "learner keeps 1 fact");
  await press(page, "◀ Back");
  await press(page, "◀ Back");
  await shows(page, "#policy-boards", "Red marks: 0");
  await newGame("Red marks: 1");

  await leaveOnePebble();
  await edit(page, "int = 2", "int = 1");
  await shows(page, "#captions", "Pebbles left: 0");
  await edit(page, "int = 1", "int = 2");
  await newGame("Red marks: 2");

  await seat("perfect");
  await leaveOnePebble();
  await newGame();
  await seat("learner");
  await shows(page, "#policy-boards", "Red marks: 2");

  await press(page, "Test");
  await stepThrough(page, "whoever takes the last pebble loses");
  await shows(page, "#captions", "Pebbles left: 4");
  await press(page, "Step ▶");
  await shows(page, "#captions", "Pebbles left: 1");
  await press(page, "Test");
  await stepThrough(page, "marks the line that lost");
  await shows(page, "#agenda .winner", "learn");
  await press(page, "Step ▶");
  await shows(page, "#policy-boards", "Red marks: 1");
  await press(page, "Leave the test");
  await shows(page, "#policy-boards", "Red marks: 2");
  await shows(page, "#tally", "2 games");

  await press(page, "learner.rules");
  await edit(page, "red_marked(page: 1..=4", "red_marked(page: 2..=4");
  await shows(page, "#status", "cannot read 2 facts of what learner has learnt");
  await edit(page, "red_marked(page: 2..=4", "red_marked(page: 1..=4");
  await newGame("Red marks: 2");

  await page.reload();
  await shows(page, "#books", "learner keeps 2 facts");
  await page.selectOption("#menu", "tictactoe");
  await shows(page, "#facts", "cell(1, 1, empty)");
  await page.selectOption("#menu", "pebbles");
  await shows(page, "#policy-boards", "Red marks: 2");

  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Forget");
  await shows(page, "#policy-boards", "Red marks: 0");
  await newGame("Red marks: 0");
});
