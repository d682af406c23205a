// A game's board: playing on it, and its heat map.

import { goTo, playMove } from "./actions.js";
import { button, byId, el, fill } from "./dom.js";
import { isLayingOut, showLayout } from "./layout.js";
import { gridCells, pieceView, stillBoard } from "./squares.js";
import { state } from "./state.js";

/** @type {Spot[]} the first clicks of a move that takes several */
let picked = [];
/** @type {Drawing["squares"][]} the board before it last changed, and since */
let boards = [];
/** @type {GameFrame | null} */
let shownTable = null;

/** @type {(click: Spot[] | undefined, spot: Spot) => boolean} */
const covers = (click, [row, column]) => Boolean(click?.some((spot) => spot[0] === row && spot[1] === column));

/** @returns {LegalMove[]} those that begin with the clicks so far */
function candidates() {
  return (state.frame?.table?.moves ?? []).filter(({ clicks }) =>
    picked.every((spot, place) => covers(clicks[place], spot)),
  );
}

/** @param {Spot} spot */
function pick(spot) {
  picked = candidates().some(({ clicks }) => covers(clicks[picked.length], spot)) ? [...picked, spot] : [];
  const [only, other] = candidates();
  if (picked.length && !other && only.clicks.length === picked.length) playMove(only.text);
  else showBoard();
}

/** @param {Rating | undefined} rating */
function showReasons(rating) {
  const { heat } = state;
  const shown = rating ?? heat?.ratings[0];
  fill("reasons", [
    el("strong", {}, rating ? rating.summary : heat?.verdict),
    shown && el("ul", {}, ...shown.reasons.map((reason) => el("li", {}, reason))),
  ]);
}

/**
 * Colours a square or a move by its rating, and shows the reasons while it has the pointer or the focus.
 * @param {HTMLElement} view
 * @param {Rating | undefined} rating
 * @returns {HTMLElement}
 */
function rated(view, rating) {
  if (rating) view.style.setProperty("--level", String(rating.level));
  for (const event of ["mouseenter", "focus"]) view.addEventListener(event, () => showReasons(rating));
  view.addEventListener("mouseleave", () => showReasons(undefined));
  return view;
}

/**
 * @param {Drawing} board
 * @param {Map<string, Rating>} ratings
 * @returns {HTMLElement[]}
 */
function playableSquares(board, ratings) {
  // A square shows the best of its moves, and a click that many squares can make has its figure on the first.
  const ranks = new Map([...ratings.keys()].map((move, rank) => [move, rank]));
  const worstFirst = candidates().sort((a, b) => (ranks.get(b.text) ?? 0) - (ranks.get(a.text) ?? 0));
  const uses = new Map(
    worstFirst.flatMap(({ text, clicks }) =>
      (clicks[picked.length] ?? []).map((spot, place) => [
        `${spot}`,
        { rating: ratings.get(text), isFirst: place === 0 },
      ]),
    ),
  );
  if (JSON.stringify(boards.at(-1)) !== JSON.stringify(board.squares))
    boards = [boards.at(-1) ?? board.squares, board.squares];
  return gridCells(byId("board"), board, (spot, name) => {
    const [square, use] = [board.squares[spot[0]][spot[1]], uses.get(`${spot}`)];
    const isNew = state.frame?.cycle && square[0] !== (boards[0][spot[0]]?.[spot[1]] ?? square)[0];
    const attributes = {
      class: `square ${use ? "is-playable" : ""} ${isNew ? "is-new" : ""}`,
      "data-key": `${spot}`,
      "aria-label": `${name}: ${square[0]}`,
      "aria-pressed": covers(picked, spot) || null,
      click: () => pick(spot),
    };
    const figure = use?.isFirst && use.rating?.figure && el("span", { class: "figure" }, use.rating.figure);
    return rated(el("button", attributes, pieceView(square), figure), use?.rating);
  });
}

export function showBoard() {
  const table = state.frame?.table ?? null;
  // Marking the squares that differ between two views would give the first one away.
  if (table?.viewer !== shownTable?.viewer) boards = [];
  if (table !== shownTable) [shownTable, picked] = [table, []];
  showLayout();
  if (!table || isLayingOut()) return;
  const ratings = new Map(state.heat?.ratings.map((rating) => [rating.move, rating]));
  showReasons(undefined);
  fill("board", table.board ? playableSquares(table.board, ratings) : []);
  fill(
    "captions",
    (table.board?.captions ?? []).map((caption) => el("p", {}, caption)),
  );
  const unclickable = candidates().filter(({ clicks }) => clicks.length === picked.length);
  fill(
    "moves",
    unclickable.map(({ text }) =>
      rated(
        button(text, () => playMove(text)),
        ratings.get(text),
      ),
    ),
  );
  const played = state.timeline.moves.map(([cycle, move]) => {
    const style = cycle > (state.frame?.cycle ?? 0) ? "is-ahead" : null;
    return button(move, () => goTo(() => cycle - 1), {
      class: style,
      title: "Go to just before it",
      "data-key": cycle,
    });
  });
  fill("played", played);
  fill("policy-boards", table.policy_boards.map(stillBoard));
}
