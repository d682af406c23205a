// The list of names that could finish the word at the caret.

import { boxOfPoint } from "./callouts.js";
import { byId, el, field, fill } from "./dom.js";
import { callAround, knownNames, variablesInScope } from "./names.js";
import { codeOf, lineStartAt, pointAt } from "./text.js";
import { replaceRange, selectedRange } from "./typing.js";

/** @typedef {import("./names.js").KnownName} KnownName */

const MAX_COMPLETIONS = 50;

/** @type {{ word: TextRange, names: KnownName[], chosen: number } | null} */
let completing = null;

export function setUpCompletion() {
  for (const type of ["blur", "pointerdown"]) field("text").addEventListener(type, closeCompletions);
  byId("editor").addEventListener("wheel", closeCompletions, { passive: true });
  byId("editor").addEventListener("scroll", placeCompletions);
  // A click in the list must not take the focus from the text.
  byId("completions").addEventListener("mousedown", (event) => event.preventDefault());
}

export function closeCompletions() {
  completing = null;
  byId("completions").hidden = true;
  field("text").removeAttribute("aria-activedescendant");
}

/** @param {"typed" | "asked" | "other"} cause */
export function offerCompletions(cause) {
  closeCompletions();
  const [at, end] = selectedRange();
  if (cause === "other" || at !== end) return;
  const text = field("text").value;
  const masked = codeOf(text);
  const line = text.slice(Math.max(lineStartAt(text, at), at - 200), at);
  const word = line.match(/\??\p{XIDC}*$/u)?.[0] ?? "";
  const from = at - word.length;
  const isInterpolated = masked[at - 1] === '"' && /\{[^{}"]*$/.test(line);
  const isCode = masked.slice(from, at) === word && (word !== "" || !/\/\/|"$/.test(line));
  if (!isCode && !isInterpolated) return;
  // The word that is being typed is no evidence of a name.
  const code = masked.slice(0, from) + " ".repeat(word.length) + masked.slice(at);
  const known = knownNames(code);
  const call = known.get(callAround(code, from));
  const labels = call?.kind === "fact" ? (call.fields ?? []) : [];
  const all = [...variablesInScope(code, from), ...labels.map((name) => ({ name, kind: "field" })), ...known.values()];
  let names = all.filter(({ name }) => name.toLowerCase().startsWith(word.toLowerCase()));
  if (cause === "typed") {
    const isNewName = /\b(fact|fn|query|action|const|param|enum|rule|module|game|let) +$/.test(
      line.slice(0, line.length - word.length),
    );
    const isWhole = names.some(({ name }) => name === word) || /^\p{XIDC}/u.test(text.slice(at, at + 2));
    if (isNewName || isWhole || (word.length < 2 && word !== "?")) names = [];
  }
  completing = { word: [from, at], names: names.slice(0, MAX_COMPLETIONS), chosen: 0 };
  showCompletions(call?.fields?.length && call.kind !== "built-in" ? signatureOf(call) : "");
}

/** @type {(known: KnownName) => string} */
const signatureOf = ({ name, fields }) => (fields ? `${name}(${fields.join(", ")})` : name);

/** @param {string} hint the fields of the call that the caret is in */
function showCompletions(hint) {
  if (!completing || (completing.names.length === 0 && !hint)) return closeCompletions();
  const box = byId("completions");
  const rows = completing.names.map((known, index) =>
    el(
      "div",
      { role: "option", id: `completion-${index}`, click: () => acceptCompletion(index) },
      el("code", {}, signatureOf(known)),
      el("span", { class: "faint" }, known.kind),
    ),
  );
  fill("completions", [hint && el("code", { class: "faint signature" }, hint), ...rows]);
  box.hidden = false;
  placeCompletions();
  chooseCompletion(0);
}

/** Keeps the list beside its word, which may have moved. */
export function placeCompletions() {
  if (!completing) return;
  const box = byId("completions");
  const word = boxOfPoint(pointAt(field("text").value, completing.word[0]));
  const fitsBelow = word.bottom + box.offsetHeight < innerHeight;
  box.style.left = `${Math.max(0, Math.min(word.left, innerWidth - box.offsetWidth))}px`;
  box.style.top = `${fitsBelow ? word.bottom + 3 : word.top - box.offsetHeight - 3}px`;
}

/** @param {number} index */
function chooseCompletion(index) {
  if (!completing?.names.length) return;
  byId(`completion-${completing.chosen}`).removeAttribute("aria-selected");
  completing.chosen = (index + completing.names.length) % completing.names.length;
  const row = byId(`completion-${completing.chosen}`);
  row.setAttribute("aria-selected", "true");
  row.scrollIntoView({ block: "nearest" });
  field("text").setAttribute("aria-activedescendant", row.id);
}

/** @param {number} index */
function acceptCompletion(index) {
  if (!completing) return;
  const { word } = completing;
  const { name, kind, fields } = completing.names[index];
  let ending = kind === "field" ? ": " : "";
  if (fields && field("text").value[word[1]] !== "(") ending = fields.length ? "(" : "()";
  replaceRange(word, name + ending);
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
  if (!completing || key === "Shift") return false;
  const isListed = completing.names.length > 0 && !ctrlKey && !metaKey && !shiftKey;
  if (isListed && key === "ArrowDown") chooseCompletion(completing.chosen + 1);
  else if (isListed && key === "ArrowUp") chooseCompletion(completing.chosen - 1);
  else if (isListed && (key === "Enter" || key === "Tab")) acceptCompletion(completing.chosen);
  else {
    closeCompletions();
    return false;
  }
  return true;
}
