// The database, with what has just changed.

import { inTurn, inquire } from "./actions.js";
import { recording, send } from "./backend.js";
import { button, byId, el, field, fill, scrollWithin } from "./dom.js";
import { state } from "./state.js";

/** What the server puts in the middle of a text that it has shortened. */
const CUT_MARK = " characters cut] … ";

/** @type {{ frame: Frame | null, wanted: string, reply: Reply | null } | null} the latest search of all the facts */
let factSearch = null;

/**
 * @param {string} fact
 * @param {string} [change] `added` or `removed`
 * @returns {HTMLElement}
 */
export function factButton(fact, change = "") {
  return button(fact, () => inquire("why", fact), { class: `fact ${change}`, title: "Why?" });
}

/**
 * Has the server search the facts, since the frame has only some.
 * @param {string} wanted
 * @returns {Reply | null} `null` until it has answered
 */
function searchFacts(wanted) {
  if (factSearch?.frame === state.frame && factSearch.wanted === wanted) return factSearch.reply;
  /** @type {NonNullable<typeof factSearch>} */
  const search = { frame: state.frame, wanted, reply: null };
  factSearch = search;
  inTurn(async () => {
    if (search !== factSearch) return;
    const reply = await send({ do: "filter", text: wanted });
    if (reply.is_cancelled) return;
    search.reply = reply;
    if (search === factSearch) showFacts();
  }).then(() => {
    // An edit has cancelled it, and the drawing that follows the edit must ask again.
    if (search === factSearch && !search.reply) factSearch = null;
  });
  return null;
}

export function showFacts() {
  const { kinds = [], last } = state.frame ?? {};
  const added = new Set(last?.added);
  const wanted = field("filter").value.replaceAll(" ", "");
  /** @type {(fact: string) => boolean} */
  const fits = (fact) => fact.replaceAll(" ", "").includes(wanted);
  const isPartial = kinds.some(
    ({ count, facts }) => count > facts.length || facts.some((fact) => fact.includes(CUT_MARK)),
  );
  const needsSearch = wanted !== "" && isPartial;
  if (!needsSearch) factSearch = null;
  const found = needsSearch && !recording() ? searchFacts(wanted) : {};

  const groups = new Map(kinds.map((kind) => [kind.name, { ...kind, gone: /** @type {string[]} */ ([]) }]));
  for (const fact of new Set(last?.removed)) {
    const name = fact.slice(0, fact.indexOf("("));
    const group = groups.get(name) ?? { name, count: 0, facts: [], gone: [] };
    if (!group.facts.includes(fact) && fits(fact)) group.gone.push(fact);
    groups.set(name, group);
  }
  const sections = [...groups.values()].flatMap(({ name, count, facts, gone }) => {
    const own = found?.matching?.find((kind) => kind.name === name);
    const shown = found?.matching ? (own?.facts ?? []) : facts.filter(fits);
    const matches = wanted ? (own?.count ?? shown.length) : count;
    const rows = [
      ...shown.map((fact) => factButton(fact, added.has(fact) ? "added" : "")),
      ...gone.filter((fact) => !shown.includes(fact)).map((fact) => factButton(fact, "removed")),
    ];
    const more = matches > shown.length && el("p", { class: "faint" }, `and ${matches - shown.length} more`);
    const heading = el("h3", {}, `${name} · ${wanted ? `${matches} of ${count}` : count}`);
    return rows.length || more ? [heading, ...rows, more] : [];
  });
  let remark = "";
  if (!found) remark = "Searching all the facts…";
  else if (found.errors) remark = `Only some of the facts were searched: ${found.errors[0].message}.`;
  else if (needsSearch && !found.matching) remark = "This page holds only some of the facts, and searches only those.";
  else if (!sections.length) remark = wanted ? "No fact matches." : "No facts.";
  fill("facts", [remark && el("p", { class: "faint" }, remark), ...sections]);
  scrollWithin(byId("facts"), byId("facts").querySelector(".added, .removed"));
}
