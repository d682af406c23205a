import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { folderWith, gatta, press, shows, square, studio, visit } from "./support.js";

const example = (name) => ({ [name]: readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8") });

/** A coin falls from the top row to the bottom, by two rules that take turns. */
const CHUTE = `game chute { players a }
fact coin(row: 1..=4) key()
move drop() { when not coin(_) then assert coin(1) }
rule odd { when coin(?row), ?row in [1, 3] then assert coin(?row + 1) }
rule even { when coin(2) then assert coin(3) }
rule land { when coin(4) then win a }
board ?row in 1..=4, ?col in 1..=1 {
  show "o" for coin(?row)
  play drop()
  pause before odd, even
}
`;

/** Its move names two squares, and its board has no `play` line. */
const ROOK = `game rook { players a }
fact rook(row: 1..=3, col: 1..=3) key()
init { rook(1, 1) }
move go(?row, ?col, ?to_row, ?to_col) {
  when rook(?row, ?col), ?to_row in 1..=3, ?to_col in 1..=3, (?row == ?to_row) != (?col == ?to_col)
  then assert rook(?to_row, ?to_col)
}
board ?row in 1..=3, ?col in 1..=3 { show "R" for rook(?row, ?col) }
`;

/** Collects each different board that the page draws from now on. */
const watchBoard = (page) =>
  page.locator("#board").evaluate((board) => {
    board.drawn = [];
    new board.ownerDocument.defaultView.MutationObserver(() => {
      const squares = [...board.querySelectorAll(".square")];
      const picture = squares.map((one) => one.querySelector(".piece")?.textContent ?? ".").join("");
      if (picture !== board.drawn.at(-1)) board.drawn.push(picture);
    }).observe(board, { childList: true });
  });
const boardsDrawn = (page) => page.locator("#board").evaluate((board) => board.drawn);
const keysOf = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((one) => one.dataset.key));
const widthOf = async (page, selector) => (await page.locator(selector).boundingBox()).width;

async function layOut(page, pieces) {
  await press(page, "Lay out");
  await press(page, "Clear");
  for (const [piece, row, column] of pieces) {
    await page.locator("#layout").getByRole("button", { name: piece, exact: true }).click();
    await square(page, row, column).click();
  }
  await press(page, "Done");
  await shows(page, "#lay-out", "Lay out");
}

async function setParameter(page, name, value) {
  await page.getByLabel(name, { exact: true }).fill(value);
  await page.keyboard.press("Enter");
}

test("Drop7 shows its cascade, marks its columns, and drops one disc for a double click", async (t) => {
  const { page } = await studio(t, "drop7 human");
  await shows(page, "#captions", "Disc in hand");
  assert.equal(await page.locator("#board .is-marked").count(), 7);
  await square(page, 1, 1).dblclick({ delay: 150 });
  await shows(page, "#captions", "Drops left in the round");
  await shows(page, "#played", "drop(1)");
  assert.equal(await page.locator("#played").getByText("drop(").count(), 1);

  // Any disc on this 2 makes a column of two.
  await layOut(page, [["2", 7, 4]]);
  await shows(page, "#captions", "Disc in hand");
  await watchBoard(page);
  await square(page, 1, 4).click();
  await shows(page, "#captions", /Points: [1-9]/);
  const drawn = await boardsDrawn(page);
  const marked = drawn.findIndex((board) => board.includes("*"));
  assert.equal(drawn[marked - 1].replaceAll(".", "").length, 2, `${drawn}`);
  assert.doesNotMatch(drawn.at(-1), /\*/);
});

test("any game's pauses are played in order, live and exported", async (t) => {
  const folder = folderWith(t, { "chute.rules": CHUTE });
  gatta(folder, "debug chute.rules random --html game.html");
  const exported = await visit(t, pathToFileURL(join(folder, "game.html")).href);
  const { page: live } = await studio(t, "chute.rules random", { "chute.rules": CHUTE });
  for (const page of [live, exported]) {
    await shows(page, "#status", "is to move");
    await watchBoard(page);
    await press(page, "Next move");
    await shows(page, "#status", "the game is over");
    assert.deepEqual((await boardsDrawn(page)).slice(-4), ["o...", ".o..", "..o.", "...o"]);
  }
});

test("the tally counts each game once, and --set stays with its file", async (t) => {
  const { page } = await studio(t, "pebbles human perfect --set PEBBLES=2");
  await square(page, 1, 2).click();
  await shows(page, "#tally", /1 game: \w+ won 1 · \w+ won 0/);
  await press(page, "Start");
  await square(page, 1, 1).click();
  await shows(page, "#tally", /1 game: \w+ won 0 · \w+ won 1/);
  await press(page, "New game");
  await shows(page, "#cycle", "cycle 0 of 0");
  await square(page, 1, 2).click();
  await shows(page, "#tally", /2 games: \w+ won 1 · \w+ won 1/);
  await press(page, "Reset tally");
  assert.equal(await page.textContent("#tally"), "");

  await page.selectOption("#menu", "drop7");
  await shows(page, "#captions", "Disc in hand");
  assert.equal(await page.textContent("#problems"), "");
});

test("Gomoku has room, and controls for its size and each seat's tactics", async (t) => {
  const { page } = await studio(t, "gomoku weights weights");
  await page.setViewportSize({ width: 1280, height: 720 });
  await shows(page, "#reasons", "would play");
  assert.ok((await widthOf(page, '#board [data-key="0,0"]')) * 15 > 400);
  await press(page, "Next move");
  await shows(page, "#played", "place(8, 8)");
  await press(page, "Parameters");
  await setParameter(page, "SIZE", "seven");
  await shows(page, "#parameter-error", "must be an int");
  assert.equal(await page.getByLabel("SIZE").inputValue(), "15");
  await shows(page, "#played", "place(8, 8)");
  await setParameter(page, "SIZE", "7");
  await shows(page, "#open-parameters", "1 set");
  assert.equal(await page.locator("#board .square").count(), 49);
  await page.getByRole("checkbox", { name: "COORDINATES" }).first().click();
  await shows(page, "#reasons", "weights:COORDINATES=false would play");
  assert.ok(await page.getByRole("checkbox", { name: "COORDINATES" }).last().isChecked());
  await page.keyboard.press("Escape");

  await page.locator("#seats select").first().selectOption("human");
  await page.locator("#seats select").last().selectOption("human");
  await shows(page, "#status", "human");
  await square(page, 1, 1).click();
  await page.selectOption("#adviser", "threats");
  await shows(page, "#reasons", "threats would play");
  assert.doesNotMatch(await page.textContent("#board"), /[×?]/);
});

test("a program's parameter is set, and reset", async (t) => {
  const rules = 'param NAME: string = "Ann"\nrule greet { then print "hello {NAME}" }';
  const { page } = await studio(t, "greet.rules", { "greet.rules": rules });
  await press(page, "Run");
  await press(page, "Parameters");
  await setParameter(page, "NAME", "<b>Bo</b>");
  await shows(page, "#output", "hello <b>Bo</b>");
  await press(page, "Reset");
  await shows(page, "#output", "hello Ann");
});

test("--set reaches a policy that is opened, and the game under it", async (t) => {
  const rules = "policy for pebbles\nparam BONUS: int = 1\nrule one { when ?m <- take(1) then score ?m += BONUS }";
  const { page } = await studio(t, "one.rules --set bonus=42 --set PEBBLES=5", { "one.rules": rules });
  await shows(page, "#board .figure", "42");
  await shows(page, "#captions", "Pebbles left: 5");
});

test("a chess piece moves by two clicks, and a pawn is promoted", async (t) => {
  const { page } = await studio(t, "chess.rules human human", example("chess.rules"));
  await shows(page, "#status", "white (human) is to move");
  assert.equal(await page.locator("#board .is-marked").count(), 10);
  await square(page, 8, 2).click();
  await square(page, 7, 5).click();
  assert.deepEqual(await keysOf(page, "#board .is-target"), ["4,4", "5,4"]);
  await square(page, 5, 5).click();
  await shows(page, "#played", "go(2, 5, 4, 5)");
  await press(page, "Start");
  await shows(page, "#status", "white (human) is to move");

  await layOut(page, [
    ["K", 8, 5],
    ["R", 8, 8],
    ["k", 3, 8],
    ["P", 2, 1],
  ]);
  await square(page, 8, 5).click();
  assert.ok((await keysOf(page, "#board .is-target")).includes("7,6"), "castling");
  await square(page, 2, 1).click();
  await square(page, 1, 1).click();
  assert.equal(await page.locator("#moves button").count(), 4);
  await press(page, "promote(1, 1, knight)");
  await shows(page, '#board [data-key="0,0"]', "N");
});

test("a move that names its squares needs no play line, and seats offer only the game's policies", async (t) => {
  const files = {
    ...example("draughts.rules"),
    ...example("draughts_search.rules"),
    "rook.rules": ROOK,
    "idle.rules": 'policy for "./rook.rules"',
  };
  const { page } = await studio(t, "rook.rules human", files);
  const offered = async () =>
    (await page.locator("#seats select").first().textContent()).match(/idle|draughts_search/g);
  await square(page, 1, 1).click();
  await square(page, 3, 1).click();
  await shows(page, "#facts", "rook(3, 1)");
  assert.deepEqual(await offered(), ["idle"]);

  await page.selectOption("#menu", "draughts.rules");
  await shows(page, "#status", "black (human) is to move");
  assert.deepEqual(await offered(), ["draughts_search"]);
  await layOut(page, [
    ["b", 8, 1],
    ["w", 7, 2],
    ["w", 5, 4],
  ]);
  await square(page, 8, 1).click();
  await square(page, 4, 5).click();
  await shows(page, "#played", "jump([[1, 1], [3, 3], [5, 5]])");
});

test("a layout starts from the position, shows either side's heat map, and is not played on at once", async (t) => {
  const { page } = await studio(t, "tictactoe human expert");
  await square(page, 1, 1).click();
  await shows(page, "#played", "place(2, 2)");
  await press(page, "Lay out");
  await press(page, "Done");
  await shows(page, "#played", "place(2, 2)");

  await press(page, "Lay out");
  await press(page, "O");
  await square(page, 2, 1).click();
  await press(page, "X");
  await square(page, 1, 2).click();
  await shows(page, "#reasons", "would play place(1, 3)");
  await page.selectOption("#layout-turn", "o");
  await shows(page, "#reasons", "would play place(2, 3)");
  await press(page, "Done");
  await shows(page, "#status", /o \(expert\)/);
  await shows(page, "#reasons", "would play place(2, 3)");
  assert.equal(await page.textContent("#played"), "");
  await press(page, "Next move");
  await shows(page, "#tally", "o won 1");
});

test("a layout keeps the facts that the board does not draw", async (t) => {
  const { page } = await studio(t, "chess.rules human human", example("chess.rules"));
  await square(page, 8, 2).click();
  await square(page, 6, 3).click();
  await shows(page, "#facts", "clock(1)");
  await press(page, "Lay out");
  await square(page, 4, 4).click();
  await press(page, "Done");
  await shows(page, "#facts", "piece(5, 4, white, bishop)");
  await shows(page, "#facts", "clock(1)");
});

test("panes resize and fold, and large text leaves entries of the conflict set", async (t) => {
  const { page } = await studio(t, "");
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.selectOption("#menu", "(course)/3_conflict.rules");
  await shows(page, "#agenda .waiting", "Loses on");
  const entriesInView = () =>
    page.locator("#agenda").evaluate((list) => {
      const { bottom } = list.getBoundingClientRect();
      return [...list.querySelectorAll(".name")].filter((name) => name.getBoundingClientRect().bottom <= bottom).length;
    });

  const first = await widthOf(page, "#memory");
  const handle = await page.locator("#memory-splitter").boundingBox();
  await page.mouse.move(handle.x + 4, 300);
  await page.mouse.down();
  await page.mouse.move(handle.x + 104, 300);
  await page.mouse.up();
  assert.ok(Math.abs((await widthOf(page, "#memory")) - first - 100) < 4);
  await page.getByRole("separator", { name: "Width of Facts" }).press("ArrowLeft");
  assert.ok(Math.abs((await widthOf(page, "#memory")) - first - 76) < 4);
  await press(page, "Fold Facts");
  assert.ok((await widthOf(page, "#memory")) < 40);
  await press(page, "Unfold Facts");
  await press(page, "Last cycle");
  assert.ok(await page.locator("#last").isHidden());
  await press(page, "Last cycle");

  const textSize = () => page.locator("#agenda").evaluate((list) => list.querySelector(".name").offsetHeight);
  const small = await textSize();
  await page.keyboard.press("p");
  assert.ok((await textSize()) > small);
  assert.ok(await page.locator("#lesson").isHidden());
  assert.ok((await entriesInView()) >= 2);
  await page.keyboard.press("p");
  assert.ok(await page.locator("#lesson").isVisible());
  for (let presses = 0; presses < 3; presses++) await press(page, "Larger text");
  assert.ok((await entriesInView()) >= 2);
});
