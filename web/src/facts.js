// The database, with what has just changed.

import { inquire } from "./actions.js";
import { button, byId, el, field, fill, scrollWithin } from "./dom.js";
import { state } from "./state.js";

/**
 * @param {string} fact
 * @param {string} [change] `added` or `removed`
 * @returns {HTMLElement}
 */
export function factButton(fact, change = "") {
  return button(fact, () => inquire("why", fact), { class: `fact ${change}`, title: "Why?" });
}

export function showFacts() {
  const { kinds = [], last } = state.frame ?? {};
  const [added, removed] = [new Set(last?.added), new Set(last?.removed)];
  const wanted = field("filter").value.replaceAll(" ", "");
  const groups = new Map(kinds.map((kind) => [kind.name, { ...kind, gone: /** @type {string[]} */ ([]) }]));
  for (const fact of removed) {
    const name = fact.slice(0, fact.indexOf("("));
    const group = groups.get(name) ?? { name, count: 0, facts: [], gone: [] };
    if (!group.facts.includes(fact)) group.gone.push(fact);
    groups.set(name, group);
  }
  /** @type {(fact: string) => boolean} */
  const fits = (fact) => fact.replaceAll(" ", "").includes(wanted);
  const sections = [...groups.values()].flatMap(({ name, count, facts, gone }) => {
    const rows = [
      ...facts.filter(fits).map((fact) => factButton(fact, added.has(fact) ? "added" : "")),
      ...gone.filter(fits).map((fact) => factButton(fact, "removed")),
    ];
    const more = count > facts.length && el("p", { class: "faint" }, `and ${count - facts.length} more`);
    return rows.length || more ? [el("h3", {}, `${name} · ${count}`), ...rows, more] : [];
  });
  fill("facts", sections.length ? sections : [el("p", { class: "faint" }, "No facts.")]);
  scrollWithin(byId("facts"), byId("facts").querySelector(".added, .removed"));
}
