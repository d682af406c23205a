// The control strategy's side: what waits to fire, and what fired last.

import { inquire } from "./actions.js";
import { showAnswer } from "./answers.js";
import { explainMatched } from "./causes.js";
import { bindingsView, button, byId, el, fill } from "./dom.js";
import { factButton } from "./facts.js";
import { state } from "./state.js";

/** @type {(rule: string, key: string) => HTMLElement} */
const ruleButton = (rule, key) => button(rule, () => inquire("why_not", rule), { class: "name", "data-key": key });

/**
 * Explains one row. To ask about its rule would explain that rule's best match, which may be the winner.
 * @param {AgendaRow[]} agenda
 * @param {number} ahead how many rows come before it
 */
function explainLoser(agenda, ahead) {
  const [winner] = agenda;
  const row = agenda[ahead];
  const isSameRule = JSON.stringify(row.place) === JSON.stringify(winner.place);
  const rival = isSameRule ? "another match of the same rule" : `\`${winner.rule}\``;
  const marks = [{ place: row.place, label: isSameRule ? "another match goes first" : "loses", quote: row.rule }];
  if (!isSameRule) marks.push({ place: winner.place, label: "goes first", quote: winner.rule });
  const notes = [
    row.bindings && `here ${row.bindings}`,
    `it loses on ${row.loses_on}`,
    `the winner is \`${winner.rule}\`${winner.bindings && `, with ${winner.bindings}`}`,
    ahead > 1 ? `${ahead} activations wait ahead of it` : "",
  ];
  const message = `this match of \`${row.rule}\` loses to ${rival}`;
  showAnswer({ findings: [{ message, marks, notes: notes.filter(Boolean), help: null }] }, "holds");
}

export function showAgenda() {
  const { agenda = [], focus = [], is_agenda_cut: isCut, is_agenda_hidden: isHidden, table } = state.frame ?? {};
  const margin = agenda[1]?.loses_on?.replace(": the winner", ": it");
  const rows = agenda.map(({ rule, priority, bindings, loses_on: ground }, place) =>
    el(
      "li",
      { class: ground ? "waiting" : "waiting winner" },
      ground
        ? button(rule, () => explainLoser(agenda, place), { class: "name", "data-key": `${place}` })
        : ruleButton(rule, `${place}`),
      priority !== 0 && el("span", { class: "faint" }, ` priority ${priority}`),
      bindingsView(bindings),
      el("div", { class: "ground" }, ground ? `Loses on ${ground}.` : `Fires next${margin ? `, on ${margin}` : ""}.`),
    ),
  );
  const moves = rows.length ? [] : (table?.moves ?? []);
  let nothing = "Nothing waits to fire.";
  if (isHidden) nothing = "This view does not show what waits to fire.";
  else if (!state.frame) nothing = "Nothing has loaded.";
  else if (state.frame.faults.length) nothing = "A condition has an error, so there is no conflict set.";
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
    isCut && el("li", { class: "faint" }, `Only the first ${rows.length} are shown.`),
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
  const { last, printed = [], lines_cut: linesCut = 0, prompt } = state.frame ?? {};
  const parts = last && [
    last.rule && ruleButton(last.rule, "rule"),
    bindingsView(last.bindings),
    ...last.remarks.map((remark) => el("p", {}, remark)),
    ...last.removed.map((fact) => factButton(fact, "removed")),
    ...last.added.map((fact) => factButton(fact, "added")),
    last.matched.length > 0 && el("h3", {}, "It matched"),
    ...last.matched.map((fact) => button(fact, () => explainMatched(fact), { class: "fact", title: "Why?" })),
    last.entries_cut > 0 && el("p", { class: "faint" }, `${last.entries_cut} more entries were cut.`),
  ];
  fill("last", parts ?? [el("p", { class: "faint" }, "Nothing has fired yet.")]);
  const output = byId("output");
  /** @type {(count: number) => string[]} */
  const cut = (count) =>
    count ? [`[${count.toLocaleString("en")} earlier ${count === 1 ? "line" : "lines"} cut]`] : [];
  output.textContent = [...cut(linesCut), ...printed, ...cut(prompt?.lines_cut ?? 0), ...(prompt?.printed ?? [])].join(
    "\n",
  );
  output.scrollTop = output.scrollHeight;
}
