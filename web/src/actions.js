// What the user can do to the run. Each action waits for those before it.

import { clearAnswer, showAnswer } from "./answers.js";
import { cancelRun, recording, send } from "./backend.js";
import { showBoard } from "./board.js";
import { booksOf, keepLearnt } from "./book.js";
import { playCascade } from "./cascade.js";
import { noteData } from "./data_files.js";
import { readFiles } from "./disk.js";
import { field } from "./dom.js";
import { takeStoredText } from "./drafts.js";
import { followRun, showEditor } from "./editor.js";
import { holdsLayout } from "./layout.js";
import { render } from "./render.js";
import { edits, isHumanToMove, state } from "./state.js";

const PAUSE_BETWEEN_MOVES = 250;
/** Cancelling restarts the worker, so work that an edit overtakes first gets this long to end by itself. */
const PATIENCE = { load: 400, other: 2500 };
const PAUSE_BEFORE_CLEARING = 200;

/** @typedef {{ kind: "load" | "other", started: number | null, isOvertaken: boolean, isDropped: boolean }} Turn */

let queue = Promise.resolve();
/** @type {Turn[]} the work that is under way, and then the work that waits */
const turns = [];
let cancelTimer = 0;
/** A load that was to start the run afresh has been overtaken, so the next must do it. */
let mustRestart = false;
/** @type {Recipe | null} where the user was, while an edit keeps the run from getting there */
let lostPlace = null;
/** The position and the rules that the heat map is of. */
let heatSubject = "";

/**
 * @param {(turn: Turn) => Promise<void>} work
 * @param {Turn["kind"]} [kind]
 * @returns {Promise<void>}
 */
export function inTurn(work, kind = "other") {
  /** @type {Turn} */
  const turn = { kind, started: null, isOvertaken: false, isDropped: false };
  turns.push(turn);
  document.body.classList.add("is-busy");
  queue = queue
    .then(() => {
      turn.started = performance.now();
      if (turn.isOvertaken) cancelSoon();
      // A load changes the setup, even if it goes no further.
      return turn.isDropped && kind !== "load" ? undefined : work(turn);
    })
    .catch(reportError)
    .finally(() => {
      clearTimeout(cancelTimer);
      turns.shift();
      document.body.classList.toggle("is-busy", turns.length > 0);
    });
  return queue;
}

/** Says that the rules have changed, so that no work on the old ones holds up the load that must follow. */
export function overtakeRun() {
  for (const turn of turns) turn.isOvertaken = true;
  cancelSoon();
}

function cancelSoon() {
  const [turn] = turns;
  if (!turn || turn.started === null) return;
  const cancel = () => {
    for (const one of turns) one.isDropped = one.isOvertaken;
    heatSubject = "";
    state.isPlaying = false;
    cancelRun();
  };
  clearTimeout(cancelTimer);
  cancelTimer = setTimeout(cancel, turn.started + PATIENCE[turn.kind] - performance.now());
}

/** @param {Reply} reply */
function accept(reply) {
  if (reply.is_cancelled) return;
  if (!state.isStale) state.errors = reply.errors ?? [];
  state.note = reply.note ?? "";
  if (reply.frame) {
    state.frame = reply.frame;
    state.recipe = reply.recipe ?? null;
    state.timeline = reply.timeline ?? state.timeline;
    clearAnswer();
    refreshHeat();
  }
  render();
}

export function refreshHeat() {
  const table = state.frame?.table;
  const isWanted = field("shows-heat").checked && (table?.mover ?? null) !== null;
  const moves = state.timeline.moves.filter(([cycle]) => cycle <= (state.frame?.cycle ?? 0));
  const subject = isWanted ? JSON.stringify([state.recipe?.setup, table?.viewer, moves]) : "";
  if (subject === heatSubject) return;
  [heatSubject, state.heat] = [subject, null];
  inTurn(async () => {
    const reply = subject && subject === heatSubject ? await send({ do: "heat" }) : {};
    if (subject !== heatSubject) return;
    state.heat = reply.heat ?? null;
    if (reply.errors && !state.isStale) state.errors = reply.errors;
    return reply.errors ? render() : showBoard();
  });
}

/**
 * Shows another file, and those that it names, before any of them is run.
 * @param {Setup} setup
 */
async function showFilesOf(setup) {
  const files = recording() ? [] : ((await readFiles([setup.main, ...(setup.facts ?? [])], true)) ?? []);
  const names = files.map(({ name }) => name);
  if (state.drafts.has(setup.main)) names.unshift(setup.main);
  state.tabs = [...new Set(names)];
  state.tab = state.tabs[0] ?? null;
  Object.assign(state, { recipe: null, outline: null, frame: null, heat: null, isStale: false });
  Object.assign(state, { errors: [], warnings: [], note: "Loading…" });
  clearAnswer();
  showEditor();
}

/**
 * @param {Reply} reply to `open`
 * @param {Setup} setup the one that was sent
 * @param {boolean} choosesTab
 */
function takeDocuments(reply, setup, choosesTab) {
  const files = reply.outline?.documents ?? reply.documents ?? [];
  for (const file of files) if (!Object.hasOwn(setup.edits ?? {}, file.name)) takeStoredText(file);
  const names = files.map(({ name }) => name).filter((name) => state.drafts.has(name));
  // A file that is too large for the reply may still be open.
  const kept = reply.outline ? state.tabs.filter((name) => name === setup.main && !names.includes(name)) : state.tabs;
  state.tabs = [...new Set([...kept, ...names])];
  if (choosesTab || (state.tab !== null && !state.tabs.includes(state.tab))) {
    state.tab = state.tabs.includes(setup.main) ? setup.main : (state.tabs[0] ?? null);
  }
  for (const draft of state.drafts.values()) draft.loaded = setup.edits?.[draft.name] ?? draft.base;
}

/**
 * Loads the rules with a changed setup.
 * @param {(setup: Setup) => Setup} change
 * @param {boolean} keepsPlace whether to come back to the same point of the run
 */
export async function load(change, keepsPlace) {
  state.isPlaying = false;
  overtakeRun();
  let hasRestarted = false;
  /** @param {Turn} turn */
  const work = async (turn) => {
    const changed = change(state.setup);
    const isOther = changed.main !== state.setup.main || state.tabs.length === 0;
    if (!keepsPlace) mustRestart = true;
    const place = placeInRun();
    if (isOther) await showFilesOf(changed);
    const setup = (state.setup = { ...changed, edits: edits() });
    if (!recording()) noteData(setup);
    if (!keepsPlace) setup.memories = booksOf(setup.main);
    lostPlace = place;
    if (turn.isOvertaken) return;
    const firstTab = state.tab;
    // The other panes are cleared only if the new file is slow, so that they do not flicker.
    const clearing = isOther ? setTimeout(render, PAUSE_BEFORE_CLEARING) : 0;
    const reply = await send({ do: "open", setup }, place);
    clearTimeout(clearing);
    if (turn.isOvertaken || reply.is_cancelled) return;
    if (reply.outline && !reply.is_short) lostPlace = null;
    if (reply.outline) [hasRestarted, mustRestart] = [mustRestart, false];
    takeDocuments(reply, setup, isOther && state.tab === firstTab);
    state.setup = reply.recipe?.setup ?? setup;
    state.outline = reply.outline ?? state.outline;
    [state.errors, state.warnings, state.isStale] = [reply.errors ?? [], reply.warnings ?? [], !reply.outline];
    accept(reply);
  };
  await inTurn(work, "load");
  if (hasRestarted) await letPoliciesReply();
}

/**
 * As `load`, but if the change is what keeps the rules from loading, it is taken back and the run goes on as it was.
 * @param {(setup: Setup) => Setup} change
 * @param {boolean} keepsPlace
 * @returns {Promise<Finding | undefined>} why it was taken back
 */
export async function tryToLoad(change, keepsPlace) {
  const { setup, isStale } = state;
  const place = placeInRun();
  await load(change, keepsPlace);
  if (isStale || !state.isStale || state.setup.main !== setup.main) return undefined;
  const [error] = state.errors;
  mustRestart = false;
  lostPlace = place;
  await load(() => setup, true);
  return error;
}

/** @returns {Recipe | null} the point that the next load will come back to */
export function placeInRun() {
  return mustRestart ? null : (lostPlace ?? state.recipe);
}

/** @param {Recipe | null} place */
export function resumeAt(place) {
  lostPlace = place;
  state.note = "Loading…";
  render();
  return load((setup) => setup, true);
}

/** @type {(action: () => Action) => Promise<void>} */
const perform = (action) =>
  inTurn(async () => {
    if (!state.frame) return;
    lostPlace = null;
    mustRestart = false;
    const asked = action();
    const reply = await send(asked);
    keepLearnt(reply.learnt ?? []);
    await playCascade(asked, reply);
    accept(reply);
    followRun();
  });

/** @param {(now: number) => number} target */
export function goTo(target) {
  state.isPlaying = false;
  return perform(() => ({ do: "go", cycle: Math.max(0, target(state.frame?.cycle ?? 0)) }));
}

/** Asks for the present cycle again, as after a change of view. */
export function refresh() {
  return goTo((now) => now);
}

export function nextMove() {
  return perform(() => ({ do: "run", until: "move" }));
}

/** @param {() => boolean} goesOn */
async function playWhile(goesOn) {
  state.isPlaying = true;
  while (state.isPlaying && goesOn()) {
    const before = state.frame?.cycle;
    await nextMove();
    if (state.frame?.cycle === before || state.errors.length || state.note.startsWith("Paused") || !goesOn()) break;
    await new Promise((resume) => setTimeout(resume, PAUSE_BETWEEN_MOVES));
  }
  state.isPlaying = false;
  render();
}

/** A game is run a move at a time, so that it can be watched. */
export async function runOrPause() {
  if (state.isPlaying) state.isPlaying = false;
  else if (state.frame?.table) await playWhile(() => true);
  else await perform(() => ({ do: "run", until: "end" }));
}

export async function letPoliciesReply() {
  const table = state.frame?.table;
  const hasHuman = !recording() && !state.isStale && state.recipe?.setup.seats?.includes("human");
  if (table && hasHuman && !holdsLayout() && !state.setup.test && (field("replies").checked || table.mover === null)) {
    await playWhile(() => !isHumanToMove());
  }
}

/** @param {string} text */
export async function playMove(text) {
  if (recording() || state.isPlaying) return;
  await perform(() => ({ do: "move", text }));
  if (!state.errors.length) await letPoliciesReply();
}

/**
 * @param {string} text
 * @param {boolean} runsOn
 */
export async function answerPrompt(text, runsOn) {
  await perform(() => ({ do: "answer", text }));
  if (runsOn && !state.errors.length) await runOrPause();
}

/**
 * @param {"why" | "why_not"} question
 * @param {string} text
 */
export function inquire(question, text) {
  return inTurn(async () => showAnswer(await send({ do: question, text })));
}

export function runTests() {
  return inTurn(async () => showAnswer(state.isStale ? { errors: state.errors } : await send({ do: "test" })));
}
