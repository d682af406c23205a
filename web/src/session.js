// Remembers what is open and where the user is, so that a reload comes back to it.

import { load, placeInRun, resumeAt } from "./actions.js";
import { recording } from "./backend.js";
import { lessonOfFile } from "./copies.js";
import { readFiles } from "./disk.js";
import { adoptDraft, isSoundDraft, isUnsaved, keepDrafts, listStoredDrafts, recordOfDraft } from "./drafts.js";
import { noteCaret } from "./editor.js";
import { keptFaults, readKept, writeKept } from "./kept.js";
import { openFile } from "./menus.js";
import { showNotices } from "./notices.js";
import { site } from "./site.js";
import { state } from "./state.js";
import { startNamedFile } from "./templates.js";

const PAUSE_BEFORE_KEEPING = 200;

let keepTimer = 0;
/** Until the last session has been read, nothing may be written over it. */
let isSessionRead = false;

export function setUpSession() {
  if (recording()) return;
  addEventListener("pagehide", keepSession);
  addEventListener("storage", ({ key }) => key?.endsWith(":session") || keepSoon());
  document.addEventListener("visibilitychange", keepSession);
  new MutationObserver(keepSoon).observe(document.documentElement, { attributes: true });
  addEventListener("beforeunload", (event) => {
    keepSession();
    if (keptFaults.unwritten.size > 0) event.preventDefault();
  });
}

export function keepSoon() {
  keepTimer ||= setTimeout(keepSession, PAUSE_BEFORE_KEEPING);
}

/** @returns {number} the same until the studio is started again. It is a hash, so that the token is not stored. */
function launchNumber() {
  let hash = 0;
  for (const character of location.search) hash = (hash * 31 + character.charCodeAt(0)) % 1_000_003;
  return hash;
}

export function keepSession() {
  clearTimeout(keepTimer);
  keepTimer = 0;
  if (!isSessionRead || state.tabs.length === 0) return;
  keepDrafts();
  noteCaret();
  const root = document.documentElement;
  const drafts = [...state.drafts.values()];
  /** @type {KeptSession} */
  const session = {
    launch: launchNumber(),
    setup: { ...state.setup, edits: {} },
    place: placeInRun(),
    books: state.memories,
    view: state.view,
    side: state.side,
    tabs: state.tabs,
    tab: state.tab,
    carets: drafts.map(({ name, selection, scroll }) => [name, ...selection, scroll]),
    zoom: Number(root.style.getPropertyValue("--zoom") || 1),
    theme: root.dataset.theme ?? null,
    drafts: [],
  };
  const own = drafts.filter(isUnsaved).map((draft) => recordOfDraft(draft, draft.kept?.id ?? ""));
  /** @type {(storage: "localStorage" | "sessionStorage", record: KeptSession) => boolean} */
  const write = (storage, record) =>
    writeKept(storage, "session", record) || writeKept(storage, "session", { ...record, place: null, books: {} });
  write("localStorage", session);
  // An older record would bring back older text.
  if (!write("sessionStorage", { ...session, drafts: own })) writeKept("sessionStorage", "session", null);
  showNotices();
}

/** @type {(session: KeptSession) => boolean} */
const isSoundSession = ({ setup, tabs, carets, drafts, books, zoom }) =>
  [setup.main, setup.seed, ...(setup.seats ?? []), ...(setup.facts ?? []), ...tabs].every(
    (part) => typeof part === "string",
  ) &&
  Object.values(books).every((ofFile) => Object.values(ofFile).every((book) => typeof book === "string")) &&
  carets.every(Array.isArray) &&
  drafts.every(isSoundDraft) &&
  zoom > 0;

/** @param {KeptSession | null} own this tab's session, if it has been reloaded */
function restoreDrafts(own) {
  for (const kept of own?.drafts ?? []) adoptDraft(kept).isTypedHere = true;
  for (const kept of listStoredDrafts()) {
    if (!state.drafts.has(kept.name) && !own?.tabs.includes(kept.name)) adoptDraft(kept);
  }
}

/**
 * Opens what was open before, unless the studio has just been started with a file.
 * @param {Catalogue} catalogue
 */
export async function restoreSession({ start, lessons, files: listed }) {
  const own = readKept("sessionStorage", "session", isSoundSession);
  const last = own ?? readKept("localStorage", "session", isSoundSession);
  restoreDrafts(own);
  isSessionRead = true;
  state.setup = start;
  state.memories = last?.books ?? {};
  if (last) document.documentElement.style.setProperty("--zoom", String(last.zoom));
  if (last?.theme) document.documentElement.dataset.theme = last.theme;

  // On the site, following an address that names a file is like starting the studio with it.
  const isSameLaunch = last?.launch === launchNumber() && (Boolean(own) || !site() || !start.main);
  const names = [start.main, ...(last ? [last.setup.main, ...last.tabs] : [])].filter(Boolean);
  const files = await readFiles(names, false);
  /** @type {(name: string) => boolean} */
  const exists = (name) =>
    !name.endsWith(".rules") || state.drafts.has(name) || listed.some((file) => file.name === name) || !files;
  for (const [name, from, to, scroll] of last?.carets ?? []) {
    Object.assign(state.drafts.get(name) ?? {}, { selection: [from, to], scroll });
  }
  if (last && (isSameLaunch || !start.main) && exists(last.setup.main)) {
    state.lesson = lessonOfFile(last.setup.main);
    state.side = last.side;
    if (isSameLaunch) resumeSession(last);
    else load(() => ({ ...start, main: last.setup.main, facts: last.setup.facts, seats: last.setup.seats }), false);
  } else if (start.main) {
    if (!exists(start.main)) startNamedFile(start.main);
    state.lesson = lessonOfFile(start.main);
    load((setup) => setup, false);
  } else {
    openFile(lessons[0].example);
  }
}

/** @param {KeptSession} session */
async function resumeSession({ setup, place, view, tabs, tab }) {
  state.setup = setup;
  state.view = view;
  state.tabs = tabs.filter((name) => state.drafts.has(name));
  state.tab = tab === null || state.tabs.includes(tab) ? tab : (state.tabs[0] ?? null);
  await resumeAt(place);
  // Another version of gatta may have kept a place that this one cannot read.
  if (state.errors[0]?.message.startsWith("bad request")) await openFile(setup.main);
}
