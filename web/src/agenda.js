// The control strategy's side: what waits to fire, and what fired last.

import { inquire } from "./actions.js";
import { bindingsView, button, byId, el, fill } from "./dom.js";
import { factButton } from "./facts.js";
import { state } from "./state.js";

/** @type {(rule: string, key: string) => HTMLElement} */
const ruleButton = (rule, key) => button(rule, () => inquire("why_not", rule), { class: "name", "data-key": key });

export function showAgenda() {
  const { agenda = [], focus = [], is_agenda_cut: isCut, is_agenda_hidden: isHidden, table } = state.frame ?? {};
  const margin = agenda[1]?.loses_on?.replace(": the winner", ": it");
  const rows = agenda.map(({ rule, priority, bindings, loses_on: ground }, place) =>
    el(
      "li",
      { class: ground ? "waiting" : "waiting winner" },
      ruleButton(rule, `${place}`),
      priority !== 0 && el("span", { class: "faint" }, ` priority ${priority}`),
      bindingsView(bindings),
      el("div", { class: "ground" }, ground ? `Loses on ${ground}.` : `Fires next${margin ? `, on ${margin}` : ""}.`),
    ),
  );
  const moves = rows.length ? [] : (table?.moves ?? []);
  const nothing = isHidden ? "This view does not show what waits to fire." : "Nothing waits to fire.";
  const [top, ...below] = focus;
  fill("agenda", [
    top &&
      el(
        "li",
        { class: "focus" },
        "Focus: ",
        el("strong", {}, top),
        ...below.map((module) => el("span", { class: "faint" }, `, then ${module}`)),
      ),
    ...rows,
    isCut && el("li", { class: "faint" }, "and more"),
    !rows.length &&
      el(
        "li",
        { class: "faint" },
        moves.length ? "No rule waits to fire. A player picks one of these moves:" : nothing,
      ),
    ...moves.map((move) => el("li", { class: "waiting" }, ruleButton(move.text, move.text))),
  ]);
}

export function showLastCycle() {
  const { last, printed = [], prompt } = state.frame ?? {};
  const parts = last && [
    last.rule && ruleButton(last.rule, "rule"),
    bindingsView(last.bindings),
    ...last.remarks.map((remark) => el("p", {}, remark)),
    ...last.removed.map((fact) => factButton(fact, "removed")),
    ...last.added.map((fact) => factButton(fact, "added")),
    last.matched.length > 0 && el("h3", {}, "It matched"),
    ...last.matched.map((fact) => factButton(fact)),
  ];
  fill("last", parts ?? [el("p", { class: "faint" }, "Nothing has fired yet.")]);
  const output = byId("output");
  output.textContent = [...printed, ...(prompt?.printed ?? [])].join("\n");
  output.scrollTop = output.scrollHeight;
}
