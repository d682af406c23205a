// A drawing as a grid of squares.

import { el } from "./dom.js";

export const BLANK = ".";
/** A board of one longer row, such as a pile, is folded. */
const LONGEST_ROW = 8;

/**
 * @param {[string, string | null]} square
 * @returns {HTMLElement | null}
 */
export function pieceView([text, colour]) {
  if ([BLANK, ""].includes(text.trim())) return null;
  const { length } = [...text];
  const isDisc = colour && length <= 2 && !["|", "-"].includes(text);
  const piece = el("span", { class: isDisc ? "piece" : "piece is-plain" }, text);
  piece.style.setProperty("--length", String(length));
  if (colour) {
    piece.style.setProperty("--colour", `var(--${colour})`);
    piece.dataset.colour = colour;
  }
  return piece;
}

/**
 * Sizes `grid` for a drawing, and gives what to fill it with.
 * @param {HTMLElement} grid
 * @param {Drawing} drawing
 * @param {(spot: Spot, name: string) => HTMLElement} square
 * @returns {HTMLElement[]}
 */
export function gridCells(grid, { rows, columns }, square) {
  const isFolded = rows.length === 1 && columns.length > LONGEST_ROW;
  grid.classList.toggle("is-folded", isFolded);
  grid.style.setProperty("--rows", String(isFolded ? Math.ceil(columns.length / LONGEST_ROW) : rows.length));
  grid.style.setProperty("--columns", String(isFolded ? LONGEST_ROW : columns.length));
  if (isFolded) return columns.map((column, across) => square([0, across], column));
  /** @type {(text: string) => HTMLElement} */
  const label = (text) => el("span", { class: "label" }, text);
  const lines = rows.flatMap((row, down) => [
    label(row),
    ...columns.map((column, across) => {
      const view = square([down, across], row ? `${row}, ${column}` : column);
      view.classList.toggle("is-dark", (rows.length - down + across) % 2 === 1);
      return view;
    }),
  ]);
  return [label(""), ...columns.map(label), ...lines];
}

/**
 * @param {Drawing} drawing
 * @returns {HTMLElement} a board that is only to be looked at
 */
export function stillBoard(drawing) {
  const grid = el("div", { class: "board" });
  grid.append(
    ...gridCells(grid, drawing, ([row, column]) =>
      el("span", { class: "square" }, pieceView(drawing.squares[row][column])),
    ),
  );
  return el("div", {}, el("h3", {}, drawing.title), grid, ...drawing.captions.map((caption) => el("p", {}, caption)));
}
