// Controls for the parameters of the program or the game, and of each policy.

import { tryToLoad } from "./actions.js";
import { button, byId, el, fill, prose } from "./dom.js";
import { state } from "./state.js";

/**
 * What has parameters. `change` gives the setup in which it has exactly these settings.
 * @typedef {object} ParameterOwner
 * @property {string} title
 * @property {ParameterOutline[]} parameters
 * @property {Record<string, string>} settings
 * @property {boolean} keepsPlace
 * @property {(setup: Setup, settings: Record<string, string>) => Setup} change
 */

/** What the controls were made from. They are not made again while it holds, so that typing is not disturbed. */
let shownParameters = "";

/**
 * @param {string} player such as `minimax:depth=4`
 * @returns {string} its policy. A path may hold a `:` too.
 */
export function policyOf(player) {
  return player.match(/^.*?\.rules(?=:|$)/)?.[0] ?? player.split(":")[0];
}

/**
 * @param {string} player
 * @param {number | null} seat `null` for an adviser that has none
 * @returns {ParameterOwner}
 */
function policyOwner(player, seat) {
  const policy = policyOf(player);
  const parameters = state.outline?.parameters.find((group) => group.player === player)?.parameters ?? [];
  const setNames = [...player.slice(policy.length).matchAll(/[:,]\s*([^\s=,]+)\s*=/g)].map(([, name]) => name);
  const set = parameters.filter(({ name }) => setNames.some((other) => other.toLowerCase() === name.toLowerCase()));
  return {
    title: `${policy}, ${seat === null ? "for the heat map" : `as ${state.outline?.game?.players[seat]}`}`,
    parameters,
    settings: Object.fromEntries(set.map(({ name, value }) => [name, value])),
    keepsPlace: true,
    change(setup, settings) {
      const texts = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
      const written = texts.length ? `${policy}:${texts.join(",")}` : policy;
      const seats = seat === null ? setup.seats : setup.seats?.with(seat, written);
      return { ...setup, seats, adviser: setup.adviser === player ? written : setup.adviser };
    },
  };
}

/** @returns {ParameterOwner[]} */
function parameterOwners() {
  const game = state.outline?.game;
  const { seats = [], adviser } = state.recipe?.setup ?? {};
  /** @type {ParameterOwner[]} */
  const owners = [
    {
      title: game?.name ?? state.setup.main,
      parameters: state.outline?.parameters[0]?.parameters ?? [],
      settings: state.setup.settings ?? {},
      // The old moves and layout may mean nothing in the changed game.
      keepsPlace: !game,
      change(setup, settings) {
        const start = { picture: null, turn: null, moves: null, kept_facts: null };
        return { ...setup, settings, ...(game && { ...start, games_played: (setup.games_played ?? 0) + 1 }) };
      },
    },
    ...seats.map(policyOwner),
  ];
  if (adviser && !seats.includes(adviser)) owners.push(policyOwner(adviser, null));
  return owners.filter(({ parameters, settings }) => parameters.length || Object.keys(settings).length);
}

/**
 * A value that does not load is taken back, and the reason is shown beside the controls.
 * @param {ParameterOwner} owner
 * @param {Record<string, string>} settings
 */
async function applySettings(owner, settings) {
  fill("parameter-error", []);
  const error = await tryToLoad((setup) => owner.change(setup, settings), owner.keepsPlace);
  // The box may hold what was typed, though the value in force is as it was.
  shownParameters = "";
  showParameters();
  const lines = [error?.message, error?.marks[0]?.label, error?.help];
  fill("parameter-error", prose(lines.filter(Boolean).join("; ")));
}

/**
 * @param {ParameterOwner} owner
 * @param {ParameterOutline} parameter
 * @returns {HTMLElement}
 */
function parameterView(owner, { name, value, doc }) {
  const all = Object.entries(owner.settings);
  const others = all.filter(([other]) => other.toLowerCase() !== name.toLowerCase());
  const isBoolean = value === "true" || value === "false";
  /** @param {Event} event */
  const change = (event) => {
    const box = /** @type {HTMLInputElement} */ (event.target);
    const text = isBoolean ? String(box.checked) : box.value.trim();
    // An empty box brings back the file's own value.
    applySettings(owner, Object.fromEntries(text ? [...others, [name, text]] : others));
  };
  const input = el("input", {
    type: isBoolean ? "checkbox" : "text",
    value,
    checked: value === "true" ? "" : null,
    spellcheck: "false",
    "data-key": `${owner.title} ${name}`,
    change,
  });
  const label = el("label", { class: others.length < all.length ? "is-set" : null }, el("code", {}, name), input);
  return el("div", {}, label, el("div", { class: "faint" }, ...prose(doc)));
}

export function showParameters() {
  const owners = parameterOwners();
  const setCount = owners.flatMap(({ settings }) => Object.keys(settings)).length;
  byId("open-parameters").hidden = !owners.length;
  byId("open-parameters").textContent = setCount ? `Parameters (${setCount} set)` : "Parameters";
  if (!owners.length) byId("parameters").hidePopover();
  const subject = JSON.stringify([owners, state.recipe?.setup.seats, state.recipe?.setup.adviser]);
  if (subject === shownParameters) return;
  shownParameters = subject;
  const groups = owners.map((owner) => {
    const reset = button("Reset", () => applySettings(owner, {}), { class: "link", "data-key": owner.title });
    const legend = el("legend", {}, owner.title, Object.keys(owner.settings).length > 0 && reset);
    return el("fieldset", {}, legend, ...owner.parameters.map((parameter) => parameterView(owner, parameter)));
  });
  // Removing a box that has the focus would send its change again.
  for (const box of byId("parameter-groups").querySelectorAll("input")) {
    box.addEventListener("change", (event) => event.stopImmediatePropagation(), { capture: true });
  }
  fill("parameter-groups", groups);
}
