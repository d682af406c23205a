import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { edit, folderWith, gatta, press, shows, square, studio, visit } from "./support.js";

const FAMILY = `fact parent(older: symbol, younger: symbol)
fact ancestor(older: symbol, younger: symbol)
init { parent(maya, hari), parent(hari, sita) }
rule direct { when parent(?a, ?b) then assert ancestor(?a, ?b) }
rule indirect { when parent(?a, ?b), ancestor(?b, ?c) then assert ancestor(?a, ?c), print "{?a} before {?c}" }
`;

const CORNERS = `policy for tictactoe
ties first
/// A corner lies on three lines.
rule corners { when ?move <- place(?row, ?col), ?row != 2, ?col != 2 then score ?move += 3 }
`;

const SKY = `fact sky(state: symbol)
/// The coat depends on it.
rule look { when not sky(_) then assert sky(ask("How is the sky?", [clear, cloudy])) }
rule dress { when sky(?state) then print "dressed for {?state}" }
`;

const DOCTOR = `fact goal(name: symbol)
rule start { then assert goal(fever), focus [interview, advise] }
module interview { rule fever { when goal(fever) then print ask("Fever?", [yes, no]) } }
module advise { rule rest { then print "rest" } }
`;

const MARKUP = "</script><img src=x onerror=document.title=1>";
const HOSTILE = `fact note(text: string)
/// ${MARKUP}
rule write { then assert note("${MARKUP}"), print "${MARKUP}" }
`;

const example = (name) => ({ [name]: readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8") });

test("a program steps both ways, and says why and why not", async (t) => {
  const { page } = await studio(t, "family.rules", { "family.rules": FAMILY });
  await shows(page, "#agenda .winner", /direct.*\?a = hari.*recency/);
  await page.locator("#rule-names").getByText("indirect").click();
  await shows(page, "#colours .wrong", "ancestor");
  await page.keyboard.press("r");
  await shows(page, "#output", "maya before sita");
  await page.locator("#facts").getByText("ancestor(maya, sita)").click();
  await shows(page, "#answer .tree", /indirect.*parent\(maya, hari\).*ancestor\(hari, sita\).*direct/);
  await page.locator("#timeline").fill("1");
  await shows(page, "#facts .added", "ancestor(hari, sita)");
  await press(page, "◀ Back");
  await shows(page, "#cycle", "cycle 0 of 3");
  await page.selectOption("#strategy", "order");
  await page.selectOption("#strategy", "breadth");
  await shows(page, "#agenda .winner", /order/);
  await press(page, "Graph");
  assert.deepEqual(await page.locator("#graph .feed").allTextContents(), [
    "direct feeds indirect, by ancestor",
    "indirect feeds indirect, by ancestor",
  ]);
});

test("the focus stack is shown, and a question says what led to it", async (t) => {
  const { page } = await studio(t, "doctor.rules", { "doctor.rules": DOCTOR });
  await press(page, "Run");
  await shows(page, "#agenda .focus", "Focus: interview, then advise");
  await press(page, "Why do you ask?");
  await shows(page, "#answer .tree", /Fever.*goal\(fever\).*start.*focus interview.*start/);
  await press(page, "yes");
  await shows(page, "#output", /yes\s+rest/);
});

test("an edit takes effect at once, and is saved only when asked", async (t) => {
  const { page, stored } = await studio(t, "family.rules", { "family.rules": FAMILY });
  await press(page, "Run");
  await edit(page, "assert ancestor(?a, ?b)", "assert ancestr(?a, ?b)");
  await shows(page, "#problems", /ancestr.*did you mean ancestor/);
  await edit(page, "ancestr(", "ancestor(");
  await edit(page, "before", "precedes");
  await shows(page, "#output", "maya precedes sita");
  assert.equal(await stored("family.rules"), FAMILY);
  await page.keyboard.press("Control+s");
  await shows(page, "#status", "Saved");
  assert.equal(await stored("family.rules"), FAMILY.replace("before", "precedes"));
});

test("a game is played to its end, taken back, and played another way", async (t) => {
  const { page } = await studio(t, "corners.rules", { "corners.rules": CORNERS });
  for (const [row, reply] of [
    [1, "place(1, 1)"],
    [2, "place(1, 3)"],
  ]) {
    await square(page, row, 2).click();
    await shows(page, "#played", reply);
    await shows(page, "#run", "Run");
  }
  await square(page, 3, 2).click();
  await shows(page, "#status", "x won");
  await page.locator("#played").getByText("place(3, 2)").click();
  await shows(page, "#status", "x (human) is to move");
  await square(page, 2, 2).focus();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Enter");
  await shows(page, "#played", /place\(2, 1\)place\(3, 1\)$/);
});

test("the heat map gives its reasons, and follows an edit and a layout", async (t) => {
  const { page } = await studio(t, "corners.rules", { "corners.rules": CORNERS });
  await shows(page, '#board [data-key="0,0"]', "3");
  await square(page, 1, 1).hover();
  await shows(page, "#reasons", "+3 corners: A corner lies on three lines.");
  await edit(page, "+= 3", "+= 7");
  await shows(page, '#board [data-key="0,0"]', "7");
  await press(page, "Lay out");
  await press(page, "X");
  await square(page, 1, 1).click();
  await press(page, "Done");
  await shows(page, "#facts", "cell(1, 1, x)");
  await shows(page, "#reasons", "would play place(1, 3)");
});

test("an edit that spoils a game does not lose it", async (t) => {
  const { page } = await studio(t, "tictactoe human human");
  await square(page, 1, 1).click();
  await shows(page, "#played", "place(1, 1)");
  await press(page, "game.rules");
  await edit(page, "cell(?row, ?col, empty)\n  then", "cell(?row, ?col, empty), ?row > 1\n  then");
  await shows(page, "#status", "stop short");
  await edit(page, ", ?row > 1", "");
  await shows(page, "#facts", "cell(1, 1, x)");
});

test("a learner keeps its lessons from game to game", async (t) => {
  const { page } = await studio(t, "pebbles human learner --set PEBBLES=2");
  await square(page, 1, 2).click();
  await shows(page, "#policy-boards", "Red marks: 1");
  await shows(page, "#status", "the game is over");
  await press(page, "Start");
  await press(page, "New game");
  await shows(page, "#cycle", "cycle 0 of 0");
  await shows(page, "#policy-boards", "Red marks: 1");
});

test("a match charts a learner", async (t) => {
  const { page } = await studio(t, "pebbles human learner");
  await press(page, "Match");
  await press(page, "Play a match");
  await shows(page, "#results svg", "games 51 to 100: 50 wins");
});

test("a human sees one seat's cards until the view is changed, and a match ranks by payoff", async (t) => {
  const { page } = await studio(t, "kuhn.rules human random", example("kuhn.rules"));
  await shows(page, "#facts", "card(first,");
  await shows(page, "#moves", "bet()");
  for (const pane of ["#facts", "#played", "#last"]) {
    assert.doesNotMatch(await page.textContent(pane), /card\(second|deck|deal/);
  }
  await page.selectOption("#view", "everything");
  await shows(page, "#facts", "card(second,");
  await shows(page, "#played", "deal(second,");
  await page.locator("#moves").getByText("bet()").click();
  await shows(page, "#status", "the payoffs are first");
  await press(page, "Match");
  await press(page, "Play a match");
  await shows(page, "#results", /payoff.*\)\d\.\d\d ±.*\)-\d\.\d\d ±/);
});

test("two humans hand over without seeing each other's secret moves", async (t) => {
  const { page } = await studio(t, "rps.rules human human", example("rps.rules"));
  await square(page, 1, 2).click();
  await shows(page, "#facts", "holding(left, paper)");
  await press(page, "Hand over to right");
  await press(page, "Show what right sees");
  await shows(page, "#played", "a secret move");
  assert.doesNotMatch(await page.textContent("#facts"), /holding/);
  await square(page, 1, 1).click();
  await shows(page, "#captions", "left threw paper, and has 1");
});

test("a change of view does not mark the squares that the last player saw", async (t) => {
  const { page } = await studio(t, "battleship.rules human human", example("battleship.rules"));
  await press(page, "place(1, 1, across)");
  await shows(page, "#board .is-new", "#");
  await page.selectOption("#view", "what blue sees");
  await shows(page, "#played", "a secret move");
  assert.equal(await page.locator("#board .is-new").count(), 0);
});

test("a question is answered, explained, replayed and answered otherwise", async (t) => {
  const { page } = await studio(t, "sky.rules", { "sky.rules": SKY });
  await press(page, "Why do you ask?");
  await shows(page, "#answer", "rule look asks: The coat depends on it.");
  await press(page, "cloudy");
  await press(page, "Start");
  await press(page, "Run");
  await shows(page, "#output", "dressed for cloudy");
  await press(page, "Start");
  await press(page, "clear");
  await press(page, "Step ▶");
  await shows(page, "#output", /^dressed for clear$/);
});

test("an answer is typed, and corrected if it is refused", async (t) => {
  const rules = 'rule greet { then print [ask("Name?", string), ask("Age?", 0..=120)] }';
  const { page } = await studio(t, "form.rules", { "form.rules": rules });
  await page.getByLabel("Name?").fill("<b>Ann</b>");
  await page.keyboard.press("Enter");
  await page.getByLabel("Age?").fill("300");
  await press(page, "Answer");
  await shows(page, "#problems", "it is too large");
  assert.equal(await page.getByLabel("Age?").inputValue(), "300");
  await page.getByLabel("Age?").fill("30");
  await press(page, "Answer");
  await shows(page, "#output", '["<b>Ann</b>", 30]');
});

test("a runaway pauses, and names its rule", async (t) => {
  const rules = "fact n(value: int) init { n(0) } rule climb { when ?n <- n(?v) then modify ?n (value: ?v + 1) }";
  const { page } = await studio(t, "climb.rules", { "climb.rules": rules });
  await press(page, "Run");
  await shows(page, "#status", "climb kept firing");
});

test("a lesson's exercise fails, and its solution passes", async (t) => {
  const { page } = await studio(t, "");
  await shows(page, "#lesson h1", "Facts");
  await press(page, "Exercise");
  await press(page, "Test");
  await shows(page, "#answer", /[1-9] failed/);
  await press(page, "Solution");
  await press(page, "Test");
  await shows(page, "#answer", / 0 failed/);
});

test("an exported run steps, and answers questions, from the disk", async (t) => {
  const folder = folderWith(t, { "family.rules": FAMILY });
  gatta(folder, "run family.rules --html run.html");
  const page = await visit(t, pathToFileURL(join(folder, "run.html")).href);
  await page.locator("#rule-names").getByText("indirect").click();
  await shows(page, "#answer", "does not match");
  await press(page, "Run");
  await shows(page, "#output", "maya before sita");
  await page.locator("#facts").getByText("ancestor(hari, sita)").click();
  await shows(page, "#answer .tree", /direct.*parent\(hari, sita\)/);
  await press(page, "◀ Back");
  await shows(page, "#cycle", "cycle 2 of 3");
});

test("a recorded game is exported with its heat maps", async (t) => {
  const folder = folderWith(t, { "corners.rules": CORNERS });
  gatta(folder, "match tictactoe corners.rules corners.rules --games 1 --record games.jsonl");
  gatta(folder, "play --replay games.jsonl --html game.html");
  const page = await visit(t, pathToFileURL(join(folder, "game.html")).href);
  await shows(page, "#reasons", "would play place(1, 1)");
  await press(page, "Next move");
  await shows(page, '#board [data-key="0,0"]', "X");
  await press(page, "Run");
  await shows(page, "#status", "the game is over");
});

test("the user's text stays text, live and exported", async (t) => {
  const { page: live, folder } = await studio(t, "notes.rules", { "notes.rules": HOSTILE });
  gatta(folder, "run notes.rules --html run.html");
  for (const page of [live, await visit(t, pathToFileURL(join(folder, "run.html")).href)]) {
    await press(page, "Step ▶");
    for (const pane of ["#facts", "#output", "#colours"]) await shows(page, pane, MARKUP);
    assert.equal(await page.locator("img").count(), 0);
  }
});
