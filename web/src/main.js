// Starts the page.

import { inTurn, inquire, load } from "./actions.js";
import { recording, send } from "./backend.js";
import { setUpBoard } from "./board.js";
import { setUpControls } from "./controls.js";
import { setUpDiskWatch } from "./disk.js";
import { byId, field, rove } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { showFacts } from "./facts.js";
import { setUpLinks } from "./link.js";
import { setUpLooks } from "./looks.js";
import { setUpMatch } from "./match.js";
import { setUpMenus } from "./menus.js";
import { setUpPanes } from "./panes.js";
import { render } from "./render.js";
import { setUpSaving } from "./saving.js";
import { restoreSession, setUpSession } from "./session.js";
import { site } from "./site.js";
import { setUpSiteFiles } from "./site_files.js";
import { state } from "./state.js";
import { setUpTemplates } from "./templates.js";
import { setUpViewpoint } from "./viewpoint.js";

for (const setUp of [setUpLooks, setUpControls, setUpEditor, setUpSaving, setUpMenus, setUpMatch, setUpViewpoint])
  setUp();
for (const setUp of [setUpSession, setUpDiskWatch, setUpTemplates]) setUp();
if (site()) {
  setUpSiteFiles();
  setUpLinks();
}
for (const list of ["facts", "agenda", "last"]) rove(list);
for (const chips of ["rule-names", "moves", "played"]) rove(chips, () => 1);
setUpBoard();
setUpPanes();
rove("board", () => state.frame?.table?.board?.columns.length ?? 1);
byId("filter").addEventListener("input", showFacts);
byId("question-form").addEventListener("submit", (event) => {
  event.preventDefault();
  inquire(event.submitter?.getAttribute("value") === "why" ? "why" : "why_not", field("question").value);
});

const title = recording()?.title;
if (title === undefined) {
  inTurn(async () => {
    const { catalogue, errors = [] } = await send({ do: "catalogue" });
    [state.catalogue, state.errors] = [catalogue ?? null, errors];
    if (!catalogue) return render();
    await restoreSession(catalogue);
  });
} else {
  document.body.classList.add("is-recorded");
  document.title = byId("title").textContent = title;
  load((setup) => setup, true);
}
