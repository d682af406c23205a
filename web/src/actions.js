// What the user can do to the run. Each action waits for those before it.

import { clearAnswer, showAnswer } from "./answers.js";
import { recording, send } from "./backend.js";
import { showBoard } from "./board.js";
import { booksOf, keepLearnt } from "./book.js";
import { playCascade } from "./cascade.js";
import { byId, field } from "./dom.js";
import { followRun } from "./editor.js";
import { holdsLayout } from "./layout.js";
import { render } from "./render.js";
import { edits, isHumanToMove, state } from "./state.js";

const PAUSE_BETWEEN_MOVES = 250;

let queue = Promise.resolve();
let waiting = 0;
/** @type {Recipe | null} where the user was, while an edit keeps the run from getting there */
let lostPlace = null;
/** The position and the rules that the heat map is of. */
let heatSubject = "";

/**
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export function inTurn(work) {
  /** @type {(change: number) => void} */
  const count = (change) => void document.body.classList.toggle("is-busy", (waiting += change) > 0);
  count(1);
  queue = queue
    .then(work)
    .catch(reportError)
    .finally(() => count(-1));
  return queue;
}

/** @param {Reply} reply */
function accept(reply) {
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
 * @param {SourceFile[]} files
 * @param {Record<string, string>} sent the edits that they were read with
 */
function takeDocuments(files, sent) {
  for (const file of files) {
    const draft = state.drafts.get(file.name);
    const isUntouched = !draft || (draft.text === draft.base && !(file.name in sent));
    if (isUntouched) state.drafts.set(file.name, { ...file, base: file.text });
  }
}

/**
 * Loads the rules with a changed setup.
 * @param {(setup: Setup) => Setup} change
 * @param {boolean} keepsPlace whether to come back to the same point of the run
 */
export function load(change, keepsPlace) {
  state.isPlaying = false;
  const loaded = inTurn(async () => {
    const setup = { ...change(state.setup), edits: edits() };
    if (!keepsPlace) setup.memories = booksOf(setup.main);
    const isOther = setup.main !== state.setup.main || state.tabs.length === 0;
    const place = keepsPlace ? (lostPlace ?? state.recipe) : null;
    const reply = await send({ do: "open", setup }, place);
    lostPlace = reply.outline && !reply.is_short ? null : place;
    const files = reply.outline?.documents ?? reply.documents ?? [];
    takeDocuments(files, setup.edits);
    const kept = reply.outline || isOther ? [] : state.tabs;
    state.tabs = [...new Set([...kept, ...files.map((file) => file.name)])];
    if (isOther || (state.tab !== null && !state.tabs.includes(state.tab))) {
      state.tab = state.tabs.includes(setup.main) ? setup.main : (state.tabs[0] ?? null);
    }
    if (isOther) byId("editor").scrollTop = 0;
    if (isOther) [state.recipe, state.outline, state.frame] = [null, null, null];
    state.setup = reply.recipe?.setup ?? setup;
    state.outline = reply.outline ?? state.outline;
    [state.errors, state.warnings, state.isStale] = [reply.errors ?? [], reply.warnings ?? [], !reply.outline];
    accept(reply);
  });
  return keepsPlace ? loaded : loaded.then(letPoliciesReply);
}

/** @type {(action: () => Action) => Promise<void>} */
const perform = (action) =>
  inTurn(async () => {
    if (!state.frame) return;
    lostPlace = null;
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
