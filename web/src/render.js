// Draws the whole page from the state.

import { showAgenda, showLastCycle } from "./agenda.js";
import { showProblems } from "./answers.js";
import { showBoard } from "./board.js";
import { showBooks } from "./book.js";
import { showControls } from "./controls.js";
import { showEditor } from "./editor.js";
import { showFacts } from "./facts.js";
import { showFreshness } from "./freshness.js";
import { showGraph } from "./graph.js";
import { showMatchStart } from "./match.js";
import { showMenus } from "./menus.js";
import { showPanes } from "./panes.js";
import { showParameters } from "./parameters.js";
import { state } from "./state.js";
import { showWatchedTest } from "./testing.js";
import { showViewpoint } from "./viewpoint.js";

export function render() {
  document.body.classList.toggle("is-stale", state.isStale);
  showMenus();
  showPanes();
  showParameters();
  showViewpoint();
  showControls();
  showWatchedTest();
  showBooks();
  showMatchStart();
  showFreshness();
  showFacts();
  showProblems();
  showEditor();
  showGraph();
  showAgenda();
  showLastCycle();
  showBoard();
}
