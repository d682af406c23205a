// The widths of the panes, folding them, and the view for a projector.

import { byId, el } from "./dom.js";
import { state } from "./state.js";

const PANES = ["side", "memory", "rules", "control"];
const PANE_TITLES = ["Lesson or board", "Facts", "Rules", "Conflict set"];
/** The panes' shares of the width, until the user changes them. */
const DEFAULT_SHARES = {
  program: [0, 22, 50, 28],
  lesson: [27, 16, 35, 22],
  board: [32, 15, 34, 19],
  "large board": [41, 13, 29, 17],
};
const LARGE_BOARD_COLUMNS = 10;
const NARROWEST_PANE = 90;
const PIXELS_PER_KEY = 24;

/** @type {Map<string, number[]>} by arrangement */
const chosenShares = new Map();
/** @type {Map<string, Set<string>>} the folded panes, by arrangement */
const chosenFolds = new Map();
let isProjecting = false;

/** @returns {keyof DEFAULT_SHARES} */
function paneContents() {
  if (byId("side").hidden) return "program";
  if (!state.outline?.game || !byId("lesson").hidden) return "lesson";
  const board = state.frame?.table?.board;
  return board && board.rows.length > 1 && board.columns.length >= LARGE_BOARD_COLUMNS ? "large board" : "board";
}

/** @returns {string} */
const arrangement = () => `${paneContents()} ${isProjecting}`;

/** @returns {number[]} */
function paneShares() {
  const [side, memory, rules, control] = DEFAULT_SHARES[paneContents()];
  return chosenShares.get(arrangement()) ?? [side, memory, rules, isProjecting ? control + 5 : control];
}

/** @returns {Set<string>} */
function foldedPanes() {
  if (!isProjecting) return chosenFolds.get("screen") ?? new Set();
  // A class watches the run, and not the lesson's text; and a board shows a game's facts.
  return chosenFolds.get(arrangement()) ?? new Set([paneContents().includes("board") ? "memory" : "side"]);
}

/** @returns {string[]} */
const openPanes = () => PANES.filter((id) => !byId(id).hidden && !foldedPanes().has(id));

/**
 * @param {string} id
 * @returns {string | undefined} the pane that gives up what this one gains
 */
function nextOpenPane(id) {
  const open = openPanes();
  return open.includes(id) ? open[open.indexOf(id) + 1] : undefined;
}

/**
 * @param {string} id
 * @param {number} width in pixels
 */
function resizePane(id, width) {
  const next = nextOpenPane(id);
  if (!next) return;
  const room = byId(id).offsetWidth + byId(next).offsetWidth;
  const part = Math.max(NARROWEST_PANE, Math.min(room - NARROWEST_PANE, width)) / room;
  const shares = [...paneShares()];
  const total = shares[PANES.indexOf(id)] + shares[PANES.indexOf(next)];
  shares[PANES.indexOf(id)] = total * part;
  shares[PANES.indexOf(next)] = total * (1 - part);
  chosenShares.set(arrangement(), shares);
  showPanes();
}

/** @param {string} id */
function toggleFold(id) {
  const folded = foldedPanes();
  if (!folded.delete(id)) folded.add(id);
  chosenFolds.set(isProjecting ? arrangement() : "screen", folded);
  showPanes();
}

/**
 * @param {string} id
 * @param {string} title
 * @returns {HTMLElement} the handle at the pane's right
 */
function splitterView(id, title) {
  const splitter = el("div", {
    id: `${id}-splitter`,
    class: "splitter",
    role: "separator",
    tabindex: 0,
    title: "Drag, or use ← and →. A double click resets",
    "aria-label": `Width of ${title}`,
    "aria-orientation": "vertical",
    "aria-controls": id,
  });
  splitter.addEventListener("pointerdown", (down) => {
    const offset = byId(id).offsetWidth - down.clientX;
    /** @param {PointerEvent} move */
    const drag = (move) => resizePane(id, move.clientX + offset);
    down.preventDefault();
    splitter.setPointerCapture(down.pointerId);
    splitter.addEventListener("pointermove", drag);
    splitter.addEventListener("lostpointercapture", () => splitter.removeEventListener("pointermove", drag));
  });
  splitter.addEventListener("keydown", (event) => {
    const change = { ArrowLeft: -PIXELS_PER_KEY, ArrowRight: PIXELS_PER_KEY }[event.key];
    if (!change) return;
    event.preventDefault();
    resizePane(id, byId(id).offsetWidth + change);
  });
  splitter.addEventListener("dblclick", () => {
    chosenShares.delete(arrangement());
    showPanes();
  });
  return splitter;
}

function toggleProjector() {
  isProjecting = !isProjecting;
  document.documentElement.classList.toggle("is-projecting", isProjecting);
  byId("projector").setAttribute("aria-pressed", String(isProjecting));
  showPanes();
}

export function setUpPanes() {
  for (const [place, id] of PANES.entries()) {
    byId(id).prepend(el("button", { id: `${id}-fold`, class: "fold", click: () => toggleFold(id) }));
    if (id !== PANES.at(-1)) byId(id).after(splitterView(id, PANE_TITLES[place]));
  }
  for (const part of document.querySelectorAll("button.part")) {
    part.addEventListener("click", () => {
      const wasOpen = part.getAttribute("aria-expanded") === "true";
      part.setAttribute("aria-expanded", String(!wasOpen));
      byId(part.getAttribute("aria-controls") ?? "").hidden = wasOpen;
    });
  }
  byId("projector").addEventListener("click", toggleProjector);
  document.addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches(
      "textarea, select, input:not([type=checkbox], [type=range])",
    );
    if (event.key.toLowerCase() !== "p" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    toggleProjector();
  });
  showPanes();
}

export function showPanes() {
  const shares = paneShares();
  for (const [place, id] of PANES.entries()) {
    const isFolded = foldedPanes().has(id);
    const title = id === "side" ? (byId("lesson").hidden ? "Board" : "Lesson") : PANE_TITLES[place];
    byId(id).style.setProperty("--share", String(shares[place]));
    byId(id).classList.toggle("is-shut", isFolded);
    const fold = byId(`${id}-fold`);
    fold.textContent = isFolded ? title : "–";
    fold.title = `${isFolded ? "Unfold" : "Fold"} ${title}`;
    fold.setAttribute("aria-label", fold.title);
    if (id === PANES.at(-1)) continue;
    byId(`${id}-splitter`).hidden = !nextOpenPane(id);
    byId(`${id}-splitter`).setAttribute("aria-valuenow", String(Math.round(shares[place])));
  }
}
