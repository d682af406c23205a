// The Strategy menu, which leaves the choice to the file unless the user makes one.

import { recording } from "./backend.js";
import { byId, el, field, fill, options } from "./dom.js";
import { state } from "./state.js";

/** @returns {{ chosen: string, own: string } | null} */
export function strategyOverride() {
  const { strategy: chosen, own_strategy: own } = state.outline ?? {};
  return chosen && own && chosen !== own ? { chosen, own } : null;
}

export function showStrategy() {
  const { strategy, own_strategy: own, strategies = [] } = state.outline ?? {};
  const override = strategyOverride();
  const chosen = recording() ? override?.chosen : state.setup.strategy;
  byId("strategy-field").hidden = !strategy;
  field("strategy").disabled = Boolean(recording());
  fill("strategy", [el("option", { value: "" }, `the file's: ${own}`), ...options(strategies, chosen)]);
  byId("strategy-override").hidden = !override;
  byId("strategy-override").textContent = override ? `overrides the file's ${override.own}` : "";
}
