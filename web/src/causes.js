// Why trees. A fact may come and go, so inside a tree it is asked about by the cycle that made it, never by its text.

import { inTurn } from "./actions.js";
import { placeLink, showAnswer } from "./answers.js";
import { send } from "./backend.js";
import { bindingsView, button, el, prose } from "./dom.js";
import { state } from "./state.js";

/** As deep as the server's trees go. */
const RECORDED_TREE_DEPTH = 8;
/** The server explains this many of the facts that match a pattern. */
const MAX_WHY_TREES = 5;

/**
 * @param {WhyTree[]} trees
 * @param {() => void} showAgain brings back the answer that has these trees
 * @returns {import("./dom.js").Child[]}
 */
export function whyTreeViews(trees, showAgain) {
  return [
    el("ul", { class: "tree" }, ...trees.map((tree) => whyTreeView(tree, showAgain, true))),
    trees.length >= MAX_WHY_TREES && el("p", { class: "faint" }, "Only the first few facts that match are explained."),
  ];
}

/**
 * @param {WhyTree} tree
 * @param {() => void} showAgain
 * @param {boolean} isRoot
 * @returns {HTMLElement}
 */
function whyTreeView(tree, showAgain, isRoot) {
  const { text, account, place, bindings, supports, made_at: cycle } = tree;
  const follow = () => cycle !== null && explainOccurrence(text, cycle, showAgain);
  return el(
    "li",
    {},
    cycle === null || isRoot
      ? el("code", {}, text)
      : button(text, follow, { class: "fact", title: `Why, at cycle ${cycle}?` }),
    place ? placeLink(place, account) : el("span", { class: "faint" }, " ", ...prose(account)),
    tree.is_cut && button("goes further back", follow, { class: "link" }),
    bindings && bindingsView(`with ${bindings}`),
    supports.length > 0 && el("ul", {}, ...supports.map((support) => whyTreeView(support, showAgain, false))),
  );
}

/**
 * @param {string} text a fact
 * @param {number} cycle the one that made it
 * @param {() => void} back
 */
function explainOccurrence(text, cycle, back) {
  return inTurn(async () => {
    const reply = await send({ do: "why_fired", cycle });
    showAnswer({ ...reply, trees: reply.trees?.map((tree) => ({ ...tree, text })) }, "answer", back);
  });
}

/**
 * Explains a fact as the last cycle matched it, since that cycle may have made it again.
 * @param {string} text
 */
export function explainMatched(text) {
  return inTurn(async () => {
    const reply = await send({ do: "why_fired", cycle: state.frame?.cycle ?? 0 });
    const supports = reply.trees?.[0].supports;
    const own = supports?.find((support) => support.text === text);
    showAnswer(own ? { trees: [own] } : { ...reply, trees: supports });
  });
}

/**
 * Joins the firings of an exported page, which holds each one apart, into a tree.
 * @param {(cycle: number) => WhyTree | undefined} firingAt
 * @param {number} cycle
 * @returns {WhyTree | undefined}
 */
export function joinFirings(firingAt, cycle) {
  const seen = new Set();
  /** @type {(tree: WhyTree, depth: number) => WhyTree} */
  const extend = (tree, depth) => {
    const supports = tree.supports.map((support) => {
      const { text, made_at: madeAt } = support;
      if (!support.is_cut || madeAt === null || depth >= RECORDED_TREE_DEPTH) return support;
      if (seen.has(madeAt) || seen.size >= RECORDED_TREE_DEPTH ** 2) return support;
      seen.add(madeAt);
      const firing = firingAt(madeAt);
      return firing ? extend({ ...firing, text, made_at: madeAt }, depth + 1) : support;
    });
    return { ...tree, supports };
  };
  const root = firingAt(cycle);
  return root && extend(root, 1);
}
