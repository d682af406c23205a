// New files. Each starts as something small that runs, with a test that passes.

import { load } from "./actions.js";
import { byId, field } from "./dom.js";
import { addDraft } from "./drafts.js";
import { changeDraft } from "./history.js";
import { openFile } from "./menus.js";
import { state } from "./state.js";

const PROGRAM_TEMPLATE = `/// Someone who has arrived.
fact guest(name: symbol)

/// Someone who has been welcomed.
fact greeted(name: symbol)

init {
  guest(ada)
  guest(alan)
}

/// Welcomes each guest once.
rule greet {
  when
    guest(?name)
    not greeted(?name)
  then
    print "Hello, {?name}!"
    assert greeted(?name)
}

test "a late guest is greeted too" {
  given guest(grace)
  expect greeted(grace)
}
`;

const GAME_TEMPLATE = `/// Players take turns to claim a square. The first to hold two side by side wins.
game pairs { players x, o }

const SIZE = 5

/// A square that a player has claimed.
fact claimed(square: 1..=SIZE, owner: symbol) key(square)

/// The player to move may claim any free square.
move claim(?square) {
  when
    turn(?player)
    ?square in 1..=SIZE
    not claimed(?square, _)
  then
    assert claimed(?square, ?player)
}

/// Two neighbours win.
rule pair {
  when
    claimed(?square, ?player)
    claimed(?square + 1, ?player)
  then
    win ?player
}

board ?square in 1..=SIZE {
  show "X" colour red for claimed(?square, x)
  show "O" colour cyan for claimed(?square, o)
  show "."
  play claim(?square)
}

test "two side by side win" {
  moves claim(2), claim(1), claim(3)
  expect won(x)
}
`;

const TICTACTOE_TEMPLATE = `/// Scores the moves. The best is played, and a tie is drawn at random.
policy for tictactoe

/// The centre lies on four lines.
rule centre {
  when
    ?move <- place(2, 2)
  then
    score ?move += 1
}

test "opens in the centre" {
  expect move place(2, 2)
}
`;

/** @returns {string} a policy for the game that is open, or else for tic-tac-toe */
function policyTemplate() {
  const { outline, catalogue, setup } = state;
  const file = outline?.game?.file;
  if (!outline?.game || !file || file === "rules/tictactoe/game.rules") return TICTACTOE_TEMPLATE;
  const isBundled = catalogue?.games.includes(setup.main) || file === `rules/${outline.game.name}/game.rules`;
  const path = JSON.stringify(file.replaceAll("\\", "/")).replace(/[{}]/g, "$&$&");
  return `/// Scores the moves. The best is played, and a tie is drawn at random.
policy for ${isBundled ? outline.game.name : path}

/// What a move is worth, if its player has then won or not.
fn worth(?has_won: bool) -> int {
  if ?has_won { 1 } else { 0 }
}

/// Looks one move ahead, for a win.
rule winning_move {
  when
    me(?me)
    legal(?move)
  then
    score ?move += worth(after(?move, won(?me)))
}

test "a win is worth more than anything else" {
  expect worth(true) > worth(false)
}
`;
}

export function setUpTemplates() {
  byId("new-file").addEventListener("change", () => {
    const kind = field("new-file").value;
    field("new-file").value = "";
    if (kind) startNewFile(kind);
  });
}

/** @param {string} kind */
function startNewFile(kind) {
  const taken = [...state.drafts.keys(), ...(state.catalogue?.files ?? []).map(({ name }) => name)];
  let name = `my_${kind}.rules`;
  for (let number = 2; taken.includes(name); number++) name = `my_${kind}_${number}.rules`;
  const text = { program: PROGRAM_TEMPLATE, game: GAME_TEMPLATE }[kind] ?? policyTemplate();
  addDraft({ name, text, is_on_disk: false }, null);
  openFile(name);
}

/** @param {string} name from the command line, so Save need not ask for one */
export function startNamedFile(name) {
  addDraft({ name, text: PROGRAM_TEMPLATE, is_on_disk: true }, null);
}

/**
 * @param {Draft} draft
 * @returns {[string, () => void][]} the choices for a file that the command line named, until it is edited
 */
export function otherTemplates(draft) {
  const templates = Object.entries({ program: PROGRAM_TEMPLATE, policy: TICTACTOE_TEMPLATE, game: GAME_TEMPLATE });
  if (draft.base !== null || !draft.is_on_disk || !templates.some(([, text]) => text === draft.text)) return [];
  /** @param {string} text */
  const start = (text) => {
    changeDraft(draft, text, [0, 0]);
    load(({ main, seed }) => ({ main, seed }), false);
  };
  const others = templates.filter(([, text]) => text !== draft.text);
  return others.map(([kind, text]) => [`Make it a ${kind}`, () => start(text)]);
}
