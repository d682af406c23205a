// A short match: its results, and the curve of each player that learns.

import { inTurn } from "./actions.js";
import { showAnswer } from "./answers.js";
import { send } from "./backend.js";
import { byId, el, field, fill, svg } from "./dom.js";
import { loadAnyEdits } from "./editor.js";
import { markAsResult, unmarkResult } from "./freshness.js";
import { state } from "./state.js";

const RESULTS = ["wins", "draws", "losses"];
const CHART = { width: 360, height: 170, left: 34, top: 8 };

export function setUpMatch() {
  byId("match-form").addEventListener("submit", (event) => {
    event.preventDefault();
    loadAnyEdits();
    clearMatch();
    const waiting = el("p", { class: "faint" }, "Playing…");
    fill("results", [waiting]);
    inTurn(async () => {
      // With errors, the match would be of the last rules that loaded.
      const reply = state.isStale
        ? { errors: state.errors }
        : await send({ do: "match", games: field("games").valueAsNumber });
      if (reply.is_cancelled) return;
      clearMatch();
      if (!reply.match) return showAnswer(reply);
      fill("results", reportView(reply.match));
      markAsResult("results");
    }).then(() => (waiting.textContent = "A change to the rules or the setup stopped the match."));
  });
}

export function clearMatch() {
  fill("results", []);
  unmarkResult("results");
}

/**
 * @param {Setup} setup
 * @returns {string} where a match's games start, in words
 */
function startOfMatch({ picture, turn, moves, facts = [] }) {
  const parts = [picture ? "the position that was laid out" : "the game's usual start"];
  if (facts.length) parts.push(`with the facts of ${facts.join(" and ")}`);
  if (turn) parts.push(`with ${turn} to move`);
  if (moves) parts.push(`after the moves ${moves.trim()}`);
  return parts.join(", ");
}

export function showMatchStart() {
  const { picture, turn, moves } = state.setup;
  const advice = picture || turn || moves ? " New game, in the Board tab, goes back to the usual start." : "";
  byId("match-start").textContent = `Each game starts from ${startOfMatch(state.setup)}.${advice}`;
}

/**
 * @param {MatchReport} report
 * @returns {(HTMLElement | SVGElement)[]}
 */
function reportView({ games, is_cut: isCut, players, measures }) {
  const payoffHead = players.some(({ payoff }) => payoff) && el("th", {}, "payoff");
  const head = el(
    "tr",
    {},
    el("th", {}, "player"),
    payoffHead,
    ...RESULTS.map((result) => el("th", { class: result }, result)),
  );
  const rows = players.map(({ name, payoff, results }) =>
    el(
      "tr",
      {},
      el("td", { class: "player" }, name),
      payoff && el("td", { class: "payoff" }, `${payoff[0].toFixed(2)} ± ${payoff[1].toFixed(2)}`),
      ...results.map((count) => el("td", {}, `${count}`)),
    ),
  );
  const curves = players
    .filter(({ curve }) => curve.length)
    .flatMap(({ name, curve }) => [el("h3", {}, `${name}, as it learnt`), curveView(curve)]);
  return [
    el("p", {}, `Games played: ${games}${isCut ? ", which was all that there was time for" : ""}.`),
    el("p", {}, `They started from ${startOfMatch(state.recipe?.setup ?? state.setup)}.`),
    el("table", {}, head, ...rows),
    ...measures.map((measure) => el("p", {}, measure)),
    ...curves,
    ...(curves.length
      ? [el("p", { class: "faint" }, "A learner starts a match with nothing learnt, and keeps nothing from it.")]
      : []),
  ];
}

/**
 * A bar for each stretch of games, divided by the shares of its results.
 * @param {Stretch[]} curve
 * @returns {SVGElement}
 */
function curveView(curve) {
  const { width, height, left, top } = CHART;
  const stride = (width - left) / curve.length;
  /** @type {(x: number, y: number, anchor: string, text: string) => SVGElement} */
  const label = (x, y, anchor, text) => svg("text", { class: "faint", x, y, "text-anchor": anchor }, text);
  const bars = curve.flatMap(({ first, last, results }, place) => {
    const x = left + place * stride;
    let y = top + height;
    const parts = results.map((count, result) => {
      const tall = (height * count) / (last - first + 1);
      const about = svg("title", {}, `games ${first} to ${last}: ${count} ${RESULTS[result]}`);
      return svg("rect", { class: RESULTS[result], x: x + 2, y: (y -= tall), width: stride - 4, height: tall }, about);
    });
    return [
      ...parts,
      label(x + stride / 2, top + height + 14, "middle", last < 1000 ? `${last}` : `${Math.round(last / 100) / 10}k`),
    ];
  });
  const scale = [0, 50, 100].map((share) => label(left - 3, top + 4 + height * (1 - share / 100), "end", `${share}%`));
  const axis = label((width + left) / 2, top + height + 30, "middle", "stretches of games, up to this one");
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${top + height + 36}`, role: "img", "aria-label": "Learning curve" },
    ...scale,
    ...bars,
    axis,
  );
}
