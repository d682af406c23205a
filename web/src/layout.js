// Laying out a position: the user paints a picture of the board, and the game reads it.

import { load } from "./actions.js";
import { showBoard } from "./board.js";
import { button, byId, el, field, fill, options } from "./dom.js";
import { BLANK, gridCells, pieceView } from "./squares.js";
import { state } from "./state.js";

/** @type {{ board: Drawing, brush: string, turn: string, main: string } | null} */
let easel = null;

/** @returns {boolean} */
export function isLayingOut() {
  return easel?.main === state.setup.main;
}

export function beginLayout() {
  const [table, game] = [state.frame?.table, state.outline?.game];
  if (!table?.board || !game) return;
  const brush = game.pieces.find((piece) => piece !== BLANK) ?? BLANK;
  easel = { board: structuredClone(table.board), brush, turn: game.players[table.mover ?? 0], main: state.setup.main };
  showBoard();
  byId("layout").querySelector("button")?.focus();
}

/** @param {() => void} change */
function repaint(change) {
  change();
  showBoard();
}

/** @param {Drawing} board */
async function finishLayout(board) {
  const picture = board.squares.map((row) => row.map(([text]) => text.trim() || BLANK).join(" ")).join("\n");
  const [before, turn] = [state.setup, field("layout-turn").value];
  await load((setup) => ({ ...setup, picture, turn, moves: null }), false);
  if (state.isStale) state.setup = before;
  else repaint(() => (easel = null));
}

export function showLayout() {
  const canvas = isLayingOut() ? easel : null;
  byId("layout").hidden = !canvas;
  byId("lay-out").hidden = (state.outline?.game?.pieces.length ?? 0) < 2;
  for (const id of ["play-tools", "reasons", "played", "moves"]) byId(id).hidden = Boolean(canvas);
  if (!canvas) return;
  const { board } = canvas;
  const { pieces = [], players = [] } = state.outline?.game ?? {};
  /** @type {(text: string) => [string, string | null]} */
  const square = (text) => state.frame?.table?.board?.squares.flat().find((known) => known[0] === text) ?? [text, null];
  const squares = gridCells(byId("board"), board, ([row, column], name) => {
    const [text] = board.squares[row][column];
    const click = () =>
      repaint(() => (board.squares[row][column] = square(text === canvas.brush ? BLANK : canvas.brush)));
    const attributes = {
      class: "square is-playable",
      "data-key": `${row},${column}`,
      "aria-label": `${name}: ${text}`,
      click,
    };
    return el("button", attributes, pieceView(board.squares[row][column]));
  });
  fill("board", squares);
  const turn = { id: "layout-turn", change: () => (canvas.turn = field("layout-turn").value) };
  fill("layout", [
    "Paint with",
    ...pieces.map((piece) =>
      button(piece, () => repaint(() => (canvas.brush = piece)), { "aria-pressed": piece === canvas.brush }),
    ),
    el("label", {}, "To move ", el("select", turn, ...options(players, canvas.turn))),
    button("Clear", () => repaint(() => board.squares.forEach((row) => row.fill([BLANK, null])))),
    button("Done", () => finishLayout(board), { class: "primary" }),
    button("Cancel", () => repaint(() => (easel = null))),
  ]);
}
