// Laying out a position: the user paints a picture of the board, and the game reads it.

import { inTurn, tryToLoad } from "./actions.js";
import { send } from "./backend.js";
import { showBoard } from "./board.js";
import { clickableMoves } from "./clicks.js";
import { button, byId, el, field, fill, options } from "./dom.js";
import { figureView, rated, showReasons, squareUses } from "./heat.js";
import { BLANK, gridCells, pieceView } from "./squares.js";
import { state } from "./state.js";

/** Enough for a position to settle. A run stops sooner, when a human is to move. */
const SETTLING_CYCLES = 20_000;

/**
 * @typedef {object} Layout
 * @property {string} main
 * @property {Drawing} board
 * @property {string} brush
 * @property {string} turn
 * @property {string} facts those of the position that it began with
 * @property {boolean} keepsFacts
 * @property {string} original its first position, to tell whether it has changed
 * @property {{ subject: string, moves?: LegalMove[], heat?: Heat | null, remark?: string }} preview
 */

/** @type {Layout | null} */
let openLayout = null;
let isFinishingLayout = false;
/** @type {Map<string, string | null>} the colour of each piece that has been seen in this game */
const pieceColours = new Map();

/** @returns {boolean} */
export function isLayingOut() {
  return openLayout?.main === state.setup.main;
}

/** @returns {boolean} whether a position is being laid out, so that no policy should move in it yet */
export function holdsLayout() {
  return isLayingOut() || (isFinishingLayout && state.frame?.table?.mover !== null);
}

/** @type {(layout: Layout) => Partial<Setup>} */
const layoutStart = ({ board, turn, facts, keepsFacts }) => ({
  picture: board.squares.map((row) => row.map(([text]) => text.trim() || BLANK).join(" ")).join("\n"),
  turn,
  kept_facts: keepsFacts ? facts : null,
  moves: null,
});

export function beginLayout() {
  const table = state.frame?.table;
  const game = state.outline?.game;
  if (!table?.board || !game) return;
  state.isPlaying = false;
  const kinds = state.frame?.kinds ?? [];
  const stored = kinds.filter(({ name, count, facts }) => game.stored_kinds.includes(name) && count === facts.length);
  openLayout = {
    main: state.setup.main,
    board: structuredClone(table.board),
    brush: game.pieces.find((piece) => piece !== BLANK) ?? BLANK,
    turn: game.players[table.mover ?? 0],
    facts: stored.flatMap(({ facts }) => facts).join("\n"),
    // One player's view has only some of the facts of a kind.
    keepsFacts: table.viewer === null && table.mover !== null,
    original: "",
    preview: { subject: "" },
  };
  openLayout.original = JSON.stringify(layoutStart(openLayout));
  showBoard();
  byId("layout").querySelector("button")?.focus();
}

/** @param {() => void} change */
function repaint(change) {
  change();
  showBoard();
}

/** @param {Layout} layout */
async function finishLayout(layout) {
  const start = layoutStart(layout);
  openLayout = null;
  if (JSON.stringify(start) === layout.original) return showBoard();
  isFinishingLayout = true;
  const error = await tryToLoad((setup) => ({ ...setup, ...start }), false);
  isFinishingLayout = false;
  if (!error) return;
  layout.preview.remark = error.message;
  repaint(() => (openLayout = layout));
}

/**
 * Asks for the heat map of the picture, in a run of its own. The game in the page stays as it is.
 * @param {Layout} layout
 */
function previewLayout(layout) {
  const { recipe, outline } = state;
  if (!recipe || !outline?.game) return;
  // The adviser takes the other seats, where it recalls what it has learnt.
  const seats = outline.game.players.map((player) =>
    player === layout.turn ? "human" : (recipe.setup.adviser ?? "human"),
  );
  const setup = { ...recipe.setup, ...layoutStart(layout), seats };
  const showsHeat = field("shows-heat").checked;
  const subject = JSON.stringify([setup, showsHeat]);
  if (subject === layout.preview.subject) return;
  /** @type {Layout["preview"]} */
  const preview = { subject };
  layout.preview = preview;
  const isWanted = () => openLayout?.preview === preview;
  inTurn(async () => {
    if (!isWanted()) return;
    const reply = await send({ do: "go", cycle: SETTLING_CYCLES }, { setup, choices: [], moves: [], cycle: 0 });
    const table = reply.frame?.table;
    for (const [text, colour] of table?.board?.squares.flat() ?? []) pieceColours.set(text, colour);
    preview.remark = reply.errors?.[0]?.message ?? (table?.is_over ? `Here ${table.situation}` : "");
    if (table && !preview.remark && showsHeat && isWanted()) {
      const advice = await send({ do: "heat" }, reply.recipe);
      preview.moves = clickableMoves(table);
      preview.heat = advice.heat;
      preview.remark = advice.errors?.[0]?.message;
    }
    showBoard();
  });
}

/** @type {(text: string) => Square} */
const paintedSquare = (text) => [text, pieceColours.get(text) ?? null];

/** @param {Layout} layout */
function showLayoutBoard(layout) {
  const { board } = layout;
  const { moves = [], heat = null, remark } = layout.preview;
  const uses = squareUses(moves, 0, heat);
  const squares = gridCells(byId("board"), board, ([row, column], name) => {
    const [text] = board.squares[row][column];
    const use = uses.get(`${row},${column}`);
    const attributes = {
      class: `square is-playable ${use && !use.isFirst ? "is-repeat" : ""}`,
      "data-key": `${row},${column}`,
      "aria-label": `${name}: ${text}`,
      click: () => repaint(() => (board.squares[row][column] = [text === layout.brush ? BLANK : layout.brush, null])),
    };
    return rated(el("button", attributes, pieceView(paintedSquare(text)), figureView(use)), heat, use?.rating);
  });
  fill("board", squares);
  fill("captions", [remark && el("p", { class: "refusal" }, remark)]);
  showReasons(heat);
}

/** @param {Layout} layout */
function showLayoutTools(layout) {
  const { pieces = [], players = [] } = state.outline?.game ?? {};
  const brushes = pieces.map((piece) =>
    button(piece, () => repaint(() => (layout.brush = piece)), { "aria-pressed": piece === layout.brush }),
  );
  const turn = {
    id: "layout-turn",
    "data-key": "turn",
    change: () => repaint(() => (layout.turn = field("layout-turn").value)),
  };
  const keeps = {
    type: "checkbox",
    "data-key": "keeps facts",
    checked: layout.keepsFacts ? "" : null,
    change: () => repaint(() => (layout.keepsFacts = !layout.keepsFacts)),
  };
  const clear = () => {
    for (const row of layout.board.squares) row.fill([BLANK, null]);
    layout.keepsFacts = false;
  };
  fill("layout", [
    el("span", { class: "chips" }, "Paint with", ...brushes),
    el("label", {}, "To move ", el("select", turn, ...options(players, layout.turn))),
    el("label", { title: "Those that the board does not draw" }, el("input", keeps), " Keep other facts"),
    button("Clear", () => repaint(clear)),
    button("Done", () => finishLayout(layout), { class: "primary" }),
    button("Cancel", () => repaint(() => (openLayout = null))),
  ]);
}

export function showLayout() {
  if (!isLayingOut()) openLayout = null;
  if (!state.frame?.cycle && !openLayout) pieceColours.clear();
  for (const [text, colour] of state.frame?.table?.board?.squares.flat() ?? []) pieceColours.set(text, colour);
  byId("layout").hidden = !openLayout;
  byId("play").classList.toggle("is-laying-out", Boolean(openLayout));
  byId("lay-out").hidden = (state.outline?.game?.pieces.length ?? 0) < 2;
  if (!openLayout) return;
  previewLayout(openLayout);
  showLayoutBoard(openLayout);
  showLayoutTools(openLayout);
}
