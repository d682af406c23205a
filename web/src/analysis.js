// Asks gatta what a place in the text means. Only one question is in flight, so fast typing builds no queue.

import { recording, send } from "./backend.js";
import { draftInEditor } from "./editor.js";
import { edits, state } from "./state.js";
import { pointAt } from "./text.js";

/** @type {Promise<unknown>} */
let lastAnalysis = Promise.resolve();

/**
 * @param {"complete" | "hover"} action
 * @param {number} at
 * @param {() => boolean} isWanted
 * @returns {Promise<Reply>} which is empty if the text has changed meanwhile, or it is no longer wanted
 */
export function analyseAt(action, at, isWanted) {
  const draft = draftInEditor();
  if (!draft?.name.endsWith(".rules") || recording()) return Promise.resolve({});
  const { name, text } = draft;
  const isCurrent = () => draftInEditor() === draft && draft.text === text && isWanted();
  const reply = lastAnalysis.then(async () => {
    if (!isCurrent()) return {};
    const [line, column] = pointAt(text, at);
    // Even a saved text is sent, since its file may have changed.
    const caret = { name, line: line - 1, column, main: state.setup.main, edits: { ...edits(), [name]: text } };
    const answer = await send({ do: action, caret }, null);
    return isCurrent() ? answer : {};
  });
  lastAnalysis = Promise.allSettled([reply]);
  return reply;
}
