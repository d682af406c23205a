// What is run, and how: the file or lesson, the strategy, the seed and the seats.

import { load, refreshHeat } from "./actions.js";
import { recording } from "./backend.js";
import { filesOfLesson, lessonOfFile } from "./copies.js";
import { keptData } from "./data_files.js";
import { button, byId, el, field, fill, options } from "./dom.js";
import { beginLayout } from "./layout.js";
import { clearMatch } from "./match.js";
import { render } from "./render.js";
import { showSeats } from "./seats.js";
import { site } from "./site.js";
import { state } from "./state.js";
import { showStrategy } from "./strategy.js";

/** @type {Catalogue | null} */
let listedCatalogue = null;
/** @type {Lesson | null} */
let shownLesson = null;

export function setUpMenus() {
  /** @type {(id: string, act: (value: string) => void) => void} */
  const onChange = (id, act) => byId(id).addEventListener("change", () => act(field(id).value));
  onChange("menu", openFile);
  onChange("strategy", (strategy) => load((setup) => ({ ...setup, strategy: strategy || null }), true));
  onChange("seed", (seed) => load((setup) => ({ ...setup, seed: seed.trim() }), false));
  onChange("adviser", (adviser) => load((setup) => ({ ...setup, adviser }), true));
  onChange("shows-heat", () => {
    refreshHeat();
    render();
  });
  byId("lay-out").addEventListener("click", beginLayout);
  byId("new-game").addEventListener("click", () => {
    const start = { picture: null, kept_facts: null, turn: null, moves: null };
    load((setup) => ({ ...setup, ...start, games_played: (setup.games_played ?? 0) + 1 }), false);
  });
}

/**
 * @param {string} main
 * @param {Partial<Setup>} given what is not to have its default
 * @returns {Promise<void>}
 */
export async function openFile(main, given = {}) {
  const { examples = [], files = [] } = state.catalogue ?? {};
  const facts = [...files, ...examples].find(({ name }) => name === main)?.facts;
  state.lesson = lessonOfFile(main);
  state.side = state.lesson ? "Lesson" : "Board";
  state.view = "human";
  clearMatch();
  const data = keptData().get(main) ?? (facts ? [facts] : []);
  await load(({ seed }) => ({ main, seed, facts: data, ...given }), false);
  if (!given.facts) await dropUnreadableData(main);
}

/**
 * Data that is remembered may since have been deleted, and must not keep its program from opening.
 * @param {string} main
 */
async function dropUnreadableData(main) {
  const dropped = [];
  while (state.setup.main === main && state.isStale) {
    const message = state.errors[0]?.message.replaceAll("`", "");
    const lost = state.setup.facts?.find((name) => message?.startsWith(`cannot read ${name}:`));
    if (!lost) break;
    dropped.push(`\`${lost}\``);
    await load((setup) => ({ ...setup, facts: setup.facts?.filter((name) => name !== lost) }), false);
  }
  if (dropped.length === 0 || state.setup.main !== main) return;
  state.note = `Opened without ${dropped.join(", ")}, which cannot be read.`;
  render();
}

export function showMenus() {
  const { setup, catalogue } = state;
  if (catalogue && catalogue !== listedCatalogue) listCatalogue(catalogue);
  field("menu").value = state.lesson?.example ?? setup.main;
  if (document.activeElement !== byId("seed")) field("seed").value = setup.seed;
  showStrategy();
  showSeats();
  showSide();
}

/** @param {Catalogue} catalogue */
function listCatalogue(catalogue) {
  listedCatalogue = catalogue;
  const lessons = catalogue.lessons.map(({ title, example }) => el("option", { value: example }, title));
  const { examples: exampleFiles = [] } = catalogue;
  const examples = exampleFiles.map(({ name }) => el("option", { value: name }, name.replace(/.*\//, "")));
  fill("menu", [
    el("optgroup", { label: "Course" }, ...lessons),
    el("optgroup", { label: "Games" }, ...options(catalogue.games, null)),
    el(
      "optgroup",
      { label: site() ? "In this browser" : "This folder" },
      ...options(
        catalogue.files.map(({ name }) => name),
        null,
      ),
    ),
    el("optgroup", { label: "Examples" }, ...examples),
  ]);
}

function showSide() {
  const { lesson, outline } = state;
  /** @type {[State["side"], string, unknown][]} */
  const sides = [
    ["Lesson", "lesson", lesson],
    ["Board", "play", outline?.game],
    ["Match", "match", outline?.game && !recording() && !state.setup.test],
  ];
  const offered = sides.filter(([, , has]) => has).map(([side]) => side);
  const shown = offered.includes(state.side) ? state.side : offered[0];
  byId("side").hidden = !shown;
  for (const [side, id] of sides) byId(id).hidden = side !== shown;
  /** @param {State["side"]} side */
  const show = (side) => {
    state.side = side;
    render();
  };
  const files = lesson ? filesOfLesson(lesson) : [];
  fill("side-tabs", [
    ...offered.map((side) => button(side, () => show(side), { "aria-pressed": side === shown })),
    el("span", { class: "gap" }),
    ...files.map(([text, file]) => button(text, () => openFile(file), { "aria-pressed": file === state.setup.main })),
  ]);
  if (lesson && lesson !== shownLesson) {
    // The one piece of markup that is taken as such: it is gatta's own, and built into it.
    byId("lesson").innerHTML = lesson.html;
    byId("lesson").scrollTop = 0;
  }
  shownLesson = lesson;
}
