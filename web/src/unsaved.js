// Marks the unsaved files in the Open menu and in the page's title.

import { recording } from "./backend.js";
import { ownCopyOf } from "./copies.js";
import { keptData } from "./data_files.js";
import { byId, el, field } from "./dom.js";
import { edits, state } from "./state.js";

export function showUnsaved() {
  if (recording() || !state.catalogue) return;
  const unsaved = Object.keys(edits());
  const entries = new Set(unsaved);
  for (const name of unsaved) entries.add(name.match(/^rules\/([^/]+)\//)?.[1] ?? name);
  // Edited data is reached through its program.
  for (const [main, data] of keptData()) if (data.some((name) => unsaved.includes(name))) entries.add(main);
  for (const { example, exercise, solution } of state.catalogue.lessons) {
    if ([exercise, solution, ownCopyOf(exercise)].some((name) => name && entries.has(name))) entries.add(example);
  }
  const listed = state.catalogue.files.map(({ name }) => name);
  const fileless = unsaved.filter((name) => state.drafts.get(name)?.base === null && !listed.includes(name));
  const group = document.getElementById("new-files");
  if ((group?.dataset.names ?? "") !== fileless.join("\n")) {
    group?.remove();
    const attributes = { id: "new-files", label: "Not saved yet", "data-names": fileless.join("\n") };
    const added = el("optgroup", attributes, ...fileless.map((value) => el("option", { value }, value)));
    if (fileless.length > 0) byId("menu").append(added);
    field("menu").value = state.lesson?.example ?? state.setup.main;
  }
  for (const option of byId("menu").querySelectorAll("option")) {
    const text = option.text.replace(/ •$/, "") + (entries.has(option.value) ? " •" : "");
    if (option.text !== text) option.text = text;
  }
  document.title = (unsaved.length > 0 ? "• " : "") + document.title.replace(/^• /, "");
}
