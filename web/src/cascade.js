// Plays the boards between a move and the position that it settles into.

import { recording, send } from "./backend.js";
import { showPassingBoard } from "./board.js";
import { byId } from "./dom.js";
import { state } from "./state.js";

const MILLISECONDS_PER_FRAME = 300;

/** @type {AbortController | null} */
let cascadeControl = null;

/** @returns {boolean} */
export function isCascading() {
  return cascadeControl !== null;
}

/**
 * Ends early on a key, or on a click outside the board, so that nothing else has to wait for it.
 * @param {Action} action
 * @param {Reply} reply
 */
export async function playCascade(action, reply) {
  const frames = recording() && action.do === "run" ? await recordedCascade(reply) : (reply.cascade ?? []);
  if (!frames.length || byId("play").offsetParent === null) return;
  const control = new AbortController();
  const { signal } = control;
  cascadeControl = control;
  /** @param {Event} event */
  const skip = (event) => {
    const isOnBoard = byId("board").contains(/** @type {Node} */ (event.target));
    if (!isOnBoard || (event instanceof KeyboardEvent && event.key === "Escape")) control.abort();
  };
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, skip, { signal });
  const skipped = new Promise((resume) => signal.addEventListener("abort", resume));
  for (const frame of frames) {
    if (signal.aborted) break;
    showPassingBoard(frame);
    await Promise.race([skipped, new Promise((resume) => setTimeout(resume, MILLISECONDS_PER_FRAME))]);
  }
  control.abort();
  cascadeControl = null;
}

/**
 * An exported page has each cycle's board, so it picks out the pauses itself.
 * @param {Reply} reply
 * @returns {Promise<Drawing[]>}
 */
async function recordedCascade(reply) {
  const pauses = state.outline?.game?.pauses ?? [];
  const frames = [];
  let before = state.frame;
  let previous = "";
  while (pauses.length && before && before.cycle < (reply.frame?.cycle ?? 0)) {
    const { frame } = await send({ do: "go", cycle: before.cycle + 1 });
    const rule = frame?.last?.rule ?? "";
    const board = before.table?.board;
    const isPause = pauses.includes(rule);
    if (board && isPause && rule !== previous) frames.push(board);
    if (isPause || JSON.stringify(board) !== JSON.stringify(frame?.table?.board)) previous = rule;
    before = frame ?? null;
  }
  return frames;
}
