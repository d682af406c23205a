// The results of the games that have been played on the page.

import { recording } from "./backend.js";
import { button, el, fill } from "./dom.js";
import { state } from "./state.js";

/** @typedef {{ lineup: string, moves: string, results: SeatResult[], measures: [string, string][] }} FinishedGame */

/** @type {Map<string, FinishedGame>} by game, so that one which is taken back and ended again counts once */
const finishedGames = new Map();
/** Opening a file starts the numbers of its games again, so each opening has a number too. */
const tallyOpening = { main: "", number: 0 };

/** @type {(setup: Setup) => string} */
const lineupOf = ({ main, seats, settings }) => JSON.stringify([main, seats, settings]);

/** @param {Setup} setup */
function noteResult(setup) {
  if (setup.main !== tallyOpening.main) {
    tallyOpening.main = setup.main;
    tallyOpening.number += 1;
  }
  const table = state.frame?.table;
  if (!table?.is_over) return;
  const game = JSON.stringify([tallyOpening.number, setup.seed, setup.games_played, setup.picture, setup.turn]);
  const moves = JSON.stringify([table.results, table.measures, state.recipe?.moves.length]);
  // A change of seats repeats the same game, which the new players did not play.
  if (finishedGames.get(game)?.moves === moves) return;
  finishedGames.set(game, { lineup: lineupOf(setup), moves, results: table.results, measures: table.measures });
}

/** @type {(value: number) => string} */
const briefly = (value) => String(Number(value.toFixed(2)));

/**
 * @param {FinishedGame[]} games
 * @param {string[]} players
 * @returns {string[]}
 */
function tallyParts(games, players) {
  const parts = [];
  for (const [seat, player] of players.entries()) {
    const results = games.flatMap((game) => game.results[seat] ?? []);
    const wins = results.filter(({ outcome }) => outcome === 0).length;
    const payoffs = results.flatMap(({ payoff }) => payoff ?? []);
    const paid = payoffs.length ? ` (payoff ${briefly(payoffs.reduce((sum, payoff) => sum + payoff))})` : "";
    if (wins || paid || players.length > 1 || !games[0].measures.length) parts.push(`${player} won ${wins}${paid}`);
  }
  const draws = games.filter(({ results }) => results.every(({ outcome }) => outcome === 1)).length;
  if (draws) parts.push(`${draws} drawn`);
  for (const [name] of games[0].measures) {
    const values = games.map(({ measures }) => Number(measures.find(([other]) => other === name)?.[1]));
    if (values.some(Number.isNaN)) continue;
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    parts.push(`${name}: mean ${briefly(mean)}, most ${briefly(Math.max(...values))}`);
  }
  return parts;
}

export function showTally() {
  const setup = state.recipe?.setup;
  if (!setup || setup.test || recording()) return;
  noteResult(setup);
  const lineup = lineupOf(setup);
  const games = [...finishedGames.values()].filter((game) => game.lineup === lineup);
  if (!games.length) return fill("tally", []);
  const reset = () => {
    // They stay in the map, or the game in view would be counted again.
    for (const game of games) game.lineup = "";
    showTally();
  };
  fill("tally", [
    el("strong", {}, games.length === 1 ? "1 game: " : `${games.length} games: `),
    tallyParts(games, state.outline?.game?.players ?? []).join(" · "),
    button("Reset tally", reset, { class: "link" }),
  ]);
}
