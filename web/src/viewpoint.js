// Whose view of a game is shown, and how two humans take turns at one screen.

import { refresh } from "./actions.js";
import { recording } from "./backend.js";
import { byId, el, field, fill } from "./dom.js";
import { isHumanToMove, state } from "./state.js";

const EVERYTHING = "everything";

export function setUpViewpoint() {
  byId("view").addEventListener("change", () => {
    const { value } = field("view");
    look(value === EVERYTHING ? EVERYTHING : { seat: Number(value) });
  });
  const cover = /** @type {HTMLDialogElement} */ (byId("cover"));
  byId("hand-over").addEventListener("click", () => cover.showModal());
  byId("take-over").addEventListener("click", async () => {
    // The cover stays until the last player's secrets have gone from the page.
    await look({ seat: state.frame?.table?.mover ?? 0 });
    cover.close();
  });
}

/** @param {Viewpoint} view */
function look(view) {
  state.view = view;
  return refresh();
}

export function showViewpoint() {
  const { players = [], hides_anything: hidesAnything } = state.outline?.game ?? {};
  const { viewer = null, mover = null } = state.frame?.table ?? {};
  byId("view-field").hidden = !hidesAnything;
  field("view").disabled = Boolean(recording());
  fill("view", [
    ...players.map((player, seat) => el("option", { value: seat }, `what ${player} sees`)),
    el("option", { value: EVERYTHING }, EVERYTHING),
  ]);
  field("view").value = String(viewer ?? EVERYTHING);

  const next = players[mover ?? 0];
  byId("hand-over").hidden = viewer === null || viewer === mover || !isHumanToMove();
  byId("hand-over").textContent = `Hand over to ${next}`;
  byId("take-over").textContent = `Show what ${next} sees`;
}
