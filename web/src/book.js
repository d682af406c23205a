// What each learner has learnt. A book changes only when the user plays a game to its end, or has it forgotten.

import { load } from "./actions.js";
import { button, el, fill } from "./dom.js";
import { state } from "./state.js";

/**
 * @param {string} main
 * @returns {Record<string, string>} by policy, its facts, one to a line
 */
export function booksOf(main) {
  return Object.hasOwn(state.memories, main) ? state.memories[main] : {};
}

/** @type {(book: string) => string[]} */
const bookLines = (book) => book.split("\n").filter(Boolean);

/**
 * Applies what a game has changed. Doing so twice changes nothing more, so the user can step back and forth over its end.
 * @param {Learnt[]} changes
 */
export function keepLearnt(changes) {
  const { main } = state.setup;
  for (const { policy, before, added, removed } of changes) {
    const books = booksOf(main);
    const lines = new Set(Object.hasOwn(books, policy) ? bookLines(books[policy]) : before);
    // Of two facts with one key the later is read, so what is added goes last.
    for (const line of [...removed, ...added]) lines.delete(line);
    for (const line of added) lines.add(line);
    state.memories = { ...state.memories, [main]: { ...books, [policy]: [...lines].join("\n") } };
  }
}

/**
 * Gives a copy of a file the books of its original, whether it is the file that was opened or a player's.
 * @param {string[]} names those that the original goes by
 * @param {string} copy
 */
export function copyBooks(names, copy) {
  const { main } = state.setup;
  const books = { ...booksOf(main) };
  const learner = names.find((name) => Object.hasOwn(books, name));
  if (learner) books[copy] = books[learner];
  if (Object.keys(books).length) state.memories = { ...state.memories, [names.includes(main) ? copy : main]: books };
}

/** @param {string} policy */
function forgetBook(policy) {
  if (!confirm(`Forget all that ${policy} has learnt, and start this game again?`)) return;
  load((setup) => {
    const others = Object.entries(booksOf(setup.main)).filter(([name]) => name !== policy);
    state.memories = { ...state.memories, [setup.main]: Object.fromEntries(others) };
    return setup;
  }, false);
}

export function showBooks() {
  const rows = Object.entries(booksOf(state.setup.main)).map(([policy, book]) => {
    const count = bookLines(book).length;
    return el(
      "div",
      { class: "row" },
      el(
        "span",
        { class: "faint" },
        `${policy.split(/[/\\]/).at(-1)} keeps ${count} ${count === 1 ? "fact" : "facts"}`,
      ),
      button("Forget", () => forgetBook(policy), { "data-key": policy, title: `Forget all that ${policy} has learnt` }),
    );
  });
  fill("books", rows);
}
