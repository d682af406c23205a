// The heat map: a policy's rating of each move, and its reasons.

import { el, fill } from "./dom.js";

/** @typedef {{ rating: Rating | undefined, isFirst: boolean, click: Spot[] }} SquareUse */

/**
 * @param {Heat | null} heat
 * @param {Rating} [rating] the move that is pointed at
 */
export function showReasons(heat, rating) {
  const shown = rating ?? heat?.ratings[0];
  fill("reasons", [
    el("strong", {}, rating ? rating.summary : heat?.verdict),
    shown && el("ul", {}, ...shown.reasons.map((reason) => el("li", {}, reason))),
  ]);
}

/**
 * Colours a square or a move by its rating, and shows the reasons while it has the pointer or the focus.
 * @param {HTMLElement} view
 * @param {Heat | null} heat
 * @param {Rating | undefined} rating
 * @returns {HTMLElement}
 */
export function rated(view, heat, rating) {
  if (rating) view.style.setProperty("--level", String(rating.level));
  for (const event of ["mouseenter", "focus"]) view.addEventListener(event, () => showReasons(heat, rating));
  view.addEventListener("mouseleave", () => showReasons(heat));
  return view;
}

/**
 * The squares that make the next click of some move. A square has the best rating of its moves.
 * @param {LegalMove[]} moves
 * @param {number} made how many clicks have been made
 * @param {Heat | null} heat
 * @returns {Map<string, SquareUse>}
 */
export function squareUses(moves, made, heat) {
  const ratings = heat?.ratings ?? [];
  const ranks = new Map(ratings.map(({ move }, rank) => [move, rank]));
  const worstFirst = moves.toSorted((a, b) => (ranks.get(b.text) ?? 0) - (ranks.get(a.text) ?? 0));
  const uses = new Map();
  for (const { text, clicks } of worstFirst) {
    const rating = ratings[ranks.get(text) ?? -1];
    const click = clicks[made] ?? [];
    for (const [place, spot] of click.entries()) uses.set(`${spot}`, { rating, isFirst: place === 0, click });
  }
  return uses;
}

/**
 * A click that many squares can make has its figure on the first.
 * @param {SquareUse | undefined} use
 * @returns {HTMLElement | null}
 */
export function figureView(use) {
  const figure = use?.isFirst && use.rating?.figure;
  return figure ? el("span", { class: "figure" }, figure) : null;
}
