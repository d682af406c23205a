// Who sits in each seat, and whose heat map is shown.

import { letPoliciesReply, load } from "./actions.js";
import { el, fill, options } from "./dom.js";
import { state } from "./state.js";

/**
 * @param {string} path
 * @returns {string} without its `.` and `..`
 */
function normalPath(path) {
  const parts = [];
  for (const part of path.split(/[/\\]/)) {
    if (part === ".." && parts.length) parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * A policy names a bundled game by its name, and any other by a path from the policy's own folder.
 * @param {RuleFile} file
 * @param {GameOutline} game
 * @returns {boolean}
 */
function isPolicyFor({ name, policy_for: target }, game) {
  if (!target?.startsWith('"')) return target === game.name || target === "any";
  const path = normalPath(`${name}/../${target.replaceAll('"', "")}`);
  // The game may have been opened by its absolute path.
  return path === normalPath(game.file) || (/^(\/|\w:)/.test(game.file) && normalPath(game.file).endsWith(`/${path}`));
}

export function showSeats() {
  const game = state.outline?.game;
  if (!game) return;
  const { seats = [], adviser } = state.setup;
  const { files = [], examples = [] } = state.catalogue ?? {};
  const suited = [...files, ...examples].filter((file) => isPolicyFor(file, game)).map(({ name }) => name);
  // If what was opened is neither a bundled game nor the game's file, it is a policy.
  const { main } = state.recipe?.setup ?? state.setup;
  const isPolicy = !state.catalogue?.games.includes(main) && normalPath(main) !== normalPath(game.file);
  const policies = [...game.policies, ...suited, ...(isPolicy ? [main] : []), ...(adviser ? [adviser] : [])];
  const menus = game.players.map((player, seat) => {
    /** @param {Event} event */
    const change = (event) => {
      const chosen = /** @type {HTMLSelectElement} */ (event.target).value;
      const advises = ["human", "random"].includes(chosen) ? adviser : chosen;
      if (state.view !== "everything") state.view = "human";
      load((setup) => ({ ...setup, seats: seats.with(seat, chosen), adviser: advises }), true).then(letPoliciesReply);
    };
    const menu = el("select", { "data-key": seat, change }, ...options(["human", ...policies], seats[seat]));
    return el("label", {}, `${player} `, menu);
  });
  fill("seats", menus);
  fill("adviser", options(policies, adviser));
}
