// A game's board, and playing on it.

import { goTo, playMove } from "./actions.js";
import { isCascading } from "./cascade.js";
import { clickableMoves } from "./clicks.js";
import { button, byId, el, fill } from "./dom.js";
import { figureView, rated, showReasons, squareUses } from "./heat.js";
import { isLayingOut, showLayout } from "./layout.js";
import { gridCells, pieceView, stillBoard } from "./squares.js";
import { state } from "./state.js";
import { showTally } from "./tally.js";

/** With more legal squares than this, a figure is mark enough. */
const MANY_SQUARES = 64;

/** @type {Spot[]} the first clicks of a move that takes several */
let picked = [];
/** @type {Drawing["squares"][]} the board before it last changed, and since */
let boards = [];
/** @type {GameFrame | null} */
let shownTable = null;
/** @type {LegalMove[]} */
let legalMoves = [];
/** @type {string | null} a move that has been sent, and not yet answered */
let moveInFlight = null;

/** @type {(click: Spot[] | undefined, spot: Spot) => boolean} */
const covers = (click, [row, column]) => Boolean(click?.some((spot) => spot[0] === row && spot[1] === column));

/** @type {(event: Event) => boolean} */
const isSecondClick = (event) => event instanceof MouseEvent && event.detail > 1;

export function setUpBoard() {
  byId("play").addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !picked.length) return;
    event.preventDefault();
    picked = [];
    showBoard();
  });
}

/** @returns {LegalMove[]} those that begin with the clicks so far */
function candidates() {
  return legalMoves.filter(({ clicks }) => picked.every((spot, place) => covers(clicks[place], spot)));
}

/** @param {string} text */
async function playOnce(text) {
  if (text === moveInFlight || isCascading()) return;
  moveInFlight = text;
  await playMove(text);
  moveInFlight = null;
}

/** @param {Spot} spot */
function pick(spot) {
  const begun = candidates();
  const endingHere = picked.length ? begun.filter(({ clicks }) => covers(clicks.at(-1), spot)) : [];
  if (begun.some(({ clicks }) => covers(clicks[picked.length], spot))) {
    picked = [...picked, spot];
  } else if (endingHere.length === 1 && !covers(picked, spot)) {
    // The end of a chain of jumps is enough, if only one chain ends there.
    picked = endingHere[0].clicks.map(([first]) => first);
  } else {
    const isOtherPiece = legalMoves.some(({ clicks }) => clicks.length > 1 && covers(clicks[0], spot));
    picked = isOtherPiece && !covers(picked, spot) ? [spot] : [];
  }
  const [only, other] = candidates();
  if (picked.length && !other && only.clicks.length === picked.length) {
    picked = [];
    playOnce(only.text);
    return;
  }
  showBoard();
  if (picked.length && candidates().every(({ clicks }) => clicks.length === picked.length)) {
    byId("moves").querySelector("button")?.focus();
  }
}

/**
 * Marks all the squares that would make the same click, such as a column.
 * @param {Spot[]} click
 */
function highlightClick(click) {
  const keys = new Set(click.map(String));
  for (const square of byId("board").querySelectorAll("button")) {
    square.classList.toggle("is-pointed-at", keys.has(square.dataset.key ?? ""));
  }
}

/**
 * @param {Drawing} board
 * @returns {HTMLElement[]}
 */
function playableSquares(board) {
  const uses = squareUses(candidates(), picked.length, state.heat);
  if (JSON.stringify(boards.at(-1)) !== JSON.stringify(board.squares)) {
    boards = [boards.at(-1) ?? board.squares, board.squares];
  }
  byId("board").classList.toggle("is-crowded", uses.size > MANY_SQUARES);
  return gridCells(byId("board"), board, (spot, name) => {
    const square = board.squares[spot[0]][spot[1]];
    const use = uses.get(`${spot}`);
    const isNew = state.frame?.cycle && square[0] !== (boards[0][spot[0]]?.[spot[1]] ?? square)[0];
    const styles = [
      use && "is-playable",
      use && (use.isFirst ? "is-marked" : "is-repeat"),
      use && picked.length && "is-target",
    ];
    /** @type {import("./dom.js").Attributes} */
    const attributes = {
      class: ["square", ...styles, isNew && "is-new"].filter(Boolean).join(" "),
      "data-key": `${spot}`,
      "aria-label": `${name}: ${square[0]}`,
      "aria-description": use ? "legal" : null,
      "aria-pressed": covers(picked, spot) || null,
      click: (event) => isSecondClick(event) || pick(spot),
      mouseenter: () => highlightClick(use?.click ?? []),
      mouseleave: () => highlightClick([]),
    };
    return rated(el("button", attributes, pieceView(square), figureView(use)), state.heat, use?.rating);
  });
}

/** @param {Drawing | null} board */
function showCaptions(board) {
  const captions = (board?.captions ?? []).map((caption) => el("p", {}, caption));
  fill("captions", captions);
}

/**
 * Shows one frame of a cascade. Its squares keep the focus, but play nothing.
 * @param {Drawing} board
 */
export function showPassingBoard(board) {
  const squares = gridCells(byId("board"), board, (spot, name) => {
    const square = board.squares[spot[0]][spot[1]];
    const attributes = { class: "square", "data-key": `${spot}`, "aria-label": `${name}: ${square[0]}` };
    return el("button", attributes, pieceView(square));
  });
  fill("board", squares);
  showCaptions(board);
}

/** The moves that no more clicks can tell apart: those that are not on the board, or the choices of a promotion. */
function showListedMoves() {
  const ratings = new Map(state.heat?.ratings.map((rating) => [rating.move, rating]));
  const views = [];
  for (const { text, clicks } of candidates()) {
    if (clicks.length !== picked.length) continue;
    const view = el("button", { "data-key": text, click: (event) => isSecondClick(event) || playOnce(text) }, text);
    views.push(rated(view, state.heat, ratings.get(text)));
  }
  fill("moves", [picked.length > 0 && views.length > 0 && el("strong", {}, "Which move?"), ...views]);
}

function showPlayedMoves() {
  const played = state.timeline.moves.map(([cycle, move]) => {
    const style = cycle > (state.frame?.cycle ?? 0) ? "is-ahead" : null;
    return button(move, () => goTo(() => cycle - 1), {
      class: style,
      title: "Go to just before it",
      "data-key": cycle,
    });
  });
  fill("played", played);
}

export function showBoard() {
  if (isCascading()) return;
  const table = state.frame?.table ?? null;
  // Marking the squares that differ between two views would give the first one away.
  if (table?.viewer !== shownTable?.viewer) boards = [];
  if (table !== shownTable) {
    shownTable = table;
    picked = [];
    moveInFlight = null;
    legalMoves = table ? clickableMoves(table) : [];
  }
  showTally();
  showLayout();
  if (!table || isLayingOut()) return;
  if (legalMoves.length) {
    const movesPieces = legalMoves.some(({ clicks }) => clicks.length > 1);
    byId("board").classList.toggle("is-chequered", movesPieces);
  }
  showReasons(state.heat);
  fill("board", table.board ? playableSquares(table.board) : []);
  showCaptions(table.board);
  showListedMoves();
  showPlayedMoves();
  fill("policy-boards", table.policy_boards.map(stillBoard));
}
