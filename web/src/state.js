// All that the page knows.

/** @type {State} */
export const state = {
  catalogue: null,
  setup: { main: "", seed: "0" },
  recipe: null,
  view: "human",
  outline: null,
  frame: null,
  timeline: { furthest: 0, moves: [] },
  memories: {},
  heat: null,
  drafts: new Map(),
  tabs: [],
  tab: null,
  side: "Lesson",
  lesson: null,
  isStale: false,
  isPlaying: false,
  errors: [],
  warnings: [],
  marks: [],
  note: "",
};

/** @returns {Record<string, string>} the texts that are not saved, by name */
export function edits() {
  const changed = [...state.drafts.values()].filter((draft) => draft.text !== draft.base);
  return Object.fromEntries(changed.map((draft) => [draft.name, draft.text]));
}

/** @returns {Draft | undefined} */
export function draftInView() {
  return state.drafts.get(state.tab ?? "");
}

/** @returns {boolean} */
export function isHumanToMove() {
  const mover = state.frame?.table?.mover ?? null;
  return mover !== null && state.recipe?.setup.seats?.[mover] === "human";
}
