// The clicks of moves that name their squares, where the board's `play` lines do not give them all.

import { BLANK } from "./squares.js";

/**
 * The squares that a move's fields begin with, in lists or not: `go(2, 5, 4, 5)`, `jump([[3, 2], [5, 4]])`, `go(e2, e4)`.
 * @param {string} move
 * @param {Drawing} board
 * @param {boolean} isColumnFirst
 * @returns {Spot[]}
 */
function namedSquares(move, { rows, columns }, isColumnFirst) {
  const fields = move.slice(move.indexOf("(")).match(/[^\s,()[\]"]+/g) ?? [];
  if (rows.length === 1) {
    const places = fields.map((name) => columns.indexOf(name));
    return places.includes(-1) ? [] : places.map((column) => [0, column]);
  }
  const labels = fields.flatMap((name) => name.match(/^([a-z])(\d+)$/i)?.slice(1) ?? [name]);
  /** @type {Spot[]} */
  const spots = [];
  for (let place = 0; place + 1 < labels.length; place += 2) {
    const pair = labels.slice(place, place + 2);
    if (isColumnFirst) pair.reverse();
    const row = rows.indexOf(pair[0]);
    const column = columns.indexOf(pair[1]);
    if (row < 0 || column < 0) break;
    spots.push([row, column]);
  }
  return spots;
}

/**
 * A reading of the fields is believed only if every move of that name then starts on a piece, or on its declared square.
 * @param {GameFrame} table
 * @returns {LegalMove[]}
 */
export function clickableMoves({ board, moves }) {
  if (!board) return moves;
  /** @type {(move: LegalMove, spots: Spot[]) => boolean} */
  const fits = ({ clicks }, spots) => {
    if (spots.length < 2 || clicks.length > 1) return false;
    const [row, column] = spots[0];
    if (clicks.length) return `${clicks[0]}` === `${spots[0]}`;
    return board.squares[row][column][0] !== BLANK;
  };
  /** @type {Map<string, LegalMove[]>} */
  const byName = new Map();
  for (const move of moves) {
    const [name] = move.text.split("(");
    if (!byName.has(name)) byName.set(name, []);
    byName.get(name)?.push(move);
  }
  /** @type {Map<LegalMove, Spot[][]>} */
  const found = new Map();
  for (const alike of byName.values()) {
    for (const isColumnFirst of [false, true]) {
      const readings = alike.map(({ text }) => namedSquares(text, board, isColumnFirst));
      if (!alike.every((move, place) => fits(move, readings[place]))) continue;
      for (const [place, move] of alike.entries()) {
        const clicks = readings[place].map((spot) => [spot]);
        found.set(move, clicks);
      }
      break;
    }
  }
  return moves.map((move) => ({ ...move, clicks: found.get(move) ?? move.clicks }));
}
