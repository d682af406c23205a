// The list of names that could finish the word at the caret, and the parameters of the call around it.

import { analyseAt } from "./analysis.js";
import { byId, el, field, fill } from "./dom.js";
import { nameDescription, placePopup } from "./popups.js";
import { lineStartAt } from "./text.js";
import { replaceRange, selectedRange } from "./typing.js";

const MAX_COMPLETIONS = 50;

/** @type {{ text: string, at: number, word: TextRange, items: Completion[], chosen: number } | null} */
let completing = null;
/** Counts the closings of the list, so that a reply which comes after one is dropped. */
let completionRound = 0;
/** @type {{ text: string, at: number, completions: Completions } | null} */
let lastCompletions = null;

export function setUpCompletion() {
  for (const type of ["blur", "pointerdown"]) field("text").addEventListener(type, forgetCompletions);
  byId("editor").addEventListener("wheel", closeCompletions, { passive: true });
  byId("editor").addEventListener("scroll", placeCompletions);
  // A click in the list must not take the focus from the text.
  byId("suggestions").addEventListener("mousedown", (event) => event.preventDefault());
}

export function closeCompletions() {
  completing = null;
  completionRound++;
  byId("suggestions").hidden = true;
  field("text").removeAttribute("aria-activedescendant");
}

function forgetCompletions() {
  lastCompletions = null;
  closeCompletions();
}

/** @type {(text: string, at: number) => boolean} */
const isCaretStillAt = (text, at) => field("text").value === text && selectedRange().every((end) => end === at);

/** @param {"typed" | "asked" | "other"} cause */
export async function offerCompletions(cause) {
  closeCompletions();
  const round = completionRound;
  const text = field("text").value;
  const [at, end] = selectedRange();
  let completions = cause === "typed" ? completionsOfLongerWord(text, at) : undefined;
  lastCompletions = null;
  if (cause === "other" || at !== end) return;
  const isWanted = () => round === completionRound && isCaretStillAt(text, at);
  completions ??= (await analyseAt("complete", at, isWanted)).completions;
  if (!completions) return;
  lastCompletions = { text, at, completions };

  const lineStart = lineStartAt(text, at);
  /** @type {TextRange} */
  const word = [lineStart + completions.word[0], lineStart + completions.word[1]];
  const typed = text.slice(word[0], at).normalize();
  let items = completions.items.filter(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()));
  if (cause === "typed") {
    const isBegun = typed.length >= 2 || typed === "?" || /\?\p{XIDC}+\.$/u.test(text.slice(lineStart, word[0]));
    const isWhole = at < word[1] || items.some(({ name }) => name === typed);
    if (isWhole || !isBegun) items = [];
  }
  const call = completions.call?.parameters.length ? completions.call : null;
  if (items.length === 0 && !call) return;
  completing = { text, at, word, items: items.slice(0, MAX_COMPLETIONS), chosen: 0 };
  showCompletions(completing.items, call);
}

/**
 * What may stand at a place does not depend on the word that is there. So one more letter needs no request, and the
 * list narrows without a flicker.
 * @param {string} text
 * @param {number} at
 * @returns {Completions | undefined}
 */
function completionsOfLongerWord(text, at) {
  const last = lastCompletions;
  if (!last || at !== last.at + 1 || text.slice(0, last.at) + text.slice(at) !== last.text) return undefined;
  const [from, to] = last.completions.word;
  const isInWord = lineStartAt(text, last.at) + from < last.at && /\p{XIDC}/u.test(text[last.at]);
  return isInWord ? { ...last.completions, word: [from, to + 1] } : undefined;
}

/**
 * @param {Completion[]} items
 * @param {CallHint | null} call
 */
function showCompletions(items, call) {
  const rows = items.map(({ name, kind }, index) =>
    el(
      "div",
      { role: "option", id: `completion-${index}`, click: () => acceptCompletion(index) },
      el("code", {}, name),
      el("span", { class: "faint" }, kind),
    ),
  );
  fill("call-hint", call ? [callHintView(call)] : []);
  fill("completions", rows);
  fill("completion-doc", []);
  byId("suggestions").hidden = false;
  chooseCompletion(0);
  placeCompletions();
}

/** @param {CallHint} call */
function callHintView({ name, parameters, active }) {
  const views = parameters.flatMap((one, index) => [index > 0 && ", ", index === active ? el("b", {}, one) : one]);
  return el("code", {}, `${name}(`, ...views, ")");
}

/** Keeps the list beside its word, which may have moved. */
export function placeCompletions() {
  if (completing) placePopup(byId("suggestions"), completing.word[0]);
}

/** @param {number} index */
function chooseCompletion(index) {
  if (!completing?.items.length) return;
  byId(`completion-${completing.chosen}`).removeAttribute("aria-selected");
  completing.chosen = (index + completing.items.length) % completing.items.length;
  const row = byId(`completion-${completing.chosen}`);
  row.setAttribute("aria-selected", "true");
  const { signature, doc } = completing.items[completing.chosen];
  fill("completion-doc", nameDescription(signature, doc));
  placeCompletions();
  row.scrollIntoView({ block: "nearest" });
  field("text").setAttribute("aria-activedescendant", row.id);
}

/** @param {number} index */
function acceptCompletion(index) {
  if (!completing || !isCaretStillAt(completing.text, completing.at)) return closeCompletions();
  const { word, text } = completing;
  const item = completing.items[index];
  const next = text[word[1]];
  let ending = "";
  if (item.arity !== null && next !== "(") ending = item.arity > 0 ? "(" : "()";
  replaceRange(word, (next === ":" ? item.name : item.text) + ending);
  offerCompletions(ending === "(" ? "typed" : "other");
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export function completionTakesKey({ key, ctrlKey, metaKey, shiftKey }) {
  if (key === " " && ctrlKey) {
    offerCompletions("asked");
    return true;
  }
  if (key === "Shift") return false;
  const list = completing && isCaretStillAt(completing.text, completing.at) ? completing : null;
  const isListed = list !== null && list.items.length > 0 && !ctrlKey && !metaKey && !shiftKey;
  if (isListed && key === "ArrowDown") chooseCompletion(list.chosen + 1);
  else if (isListed && key === "ArrowUp") chooseCompletion(list.chosen - 1);
  else if (isListed && (key === "Enter" || key === "Tab")) acceptCompletion(list.chosen);
  else {
    closeCompletions();
    return false;
  }
  return true;
}
