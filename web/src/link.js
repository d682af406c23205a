// Makes a link that carries the program, and shows the program of one before it runs.

import { button, byId, el, fill } from "./dom.js";
import { decodeLink, encodeLink, isLinkFragment } from "./link_format.js";
import { openFile } from "./menus.js";
import { policyOf } from "./parameters.js";
import { folderPart, plainPath, referencesOf, withReferences } from "./references.js";
import { closeSiteDialog, keepFiles, showSiteDialog, showSiteProblem } from "./site_files.js";
import { state } from "./state.js";
import { storedFiles } from "./store.js";

export function setUpLinks() {
  byId("make-link").addEventListener("click", makeLink);
  addEventListener("hashchange", previewLink);
  previewLink();
}

/**
 * @param {SharedProgram} program
 * @param {(name: string) => string} rename
 * @returns {SharedProgram}
 */
function withNames(program, rename) {
  /** @type {(player: string) => string} keeps the settings after a colon */
  const renamePlayer = (player) => rename(policyOf(player)) + player.slice(policyOf(player).length);
  return {
    ...program,
    files: Object.fromEntries(Object.entries(program.files).map(([name, text]) => [rename(name), text])),
    main: rename(program.main),
    facts: program.facts?.map(rename),
    seats: program.seats?.map(renamePlayer),
    adviser: program.adviser && renamePlayer(program.adviser),
  };
}

/** @returns {Draft[]} the user's files, a built-in one if it or one beside it is edited, and all that these name by a path */
function carriedDrafts() {
  const drafts = state.tabs.flatMap((name) => state.drafts.get(name) ?? []);
  const editedFolders = drafts.filter(({ text, base }) => text !== base).map(({ name }) => folderPart(name));
  const carried = new Set(drafts.filter((draft) => draft.is_on_disk || editedFolders.includes(folderPart(draft.name))));
  // The loop also visits what it adds.
  for (const draft of carried) {
    for (const { file, isPath } of referencesOf(draft)) {
      const named = drafts.find(({ name }) => plainPath(name) === file);
      if (named && isPath) carried.add(named);
    }
  }
  return [...carried];
}

/** @returns {SharedProgram} */
function programInView() {
  const carried = carriedDrafts();
  const paths = carried.map(({ name }) => plainPath(name));
  let common = folderPart(paths[0] ?? "");
  while (!paths.every((path) => path.startsWith(common))) common = folderPart(common.slice(0, -1));

  const newNames = new Map();
  for (const [index, { name, is_on_disk: isOnDisk }] of carried.entries()) {
    const newName = paths[index].slice(common.length);
    newNames.set(name, newName);
    // A setup calls a bundled game or policy by its short name.
    const [, folder, file] = name.match(/^rules\/(.*)\/(.*)\.rules$/) ?? [];
    if (file && !isOnDisk) newNames.set(file === "game" ? folder : file, newName);
  }
  // A short name would mean the bundled file, and not the copy that is carried.
  /** @type {(reference: import("./references.js").Reference) => string | undefined} */
  const carriedCopy = ({ file, isPath }) => (!isPath && paths.includes(file) ? file : undefined);
  const files = Object.fromEntries(carried.map((draft) => [draft.name, withReferences(draft, carriedCopy)]));
  return withNames({ ...state.setup, files }, (name) => newNames.get(name) ?? name);
}

async function makeLink() {
  const address = new URL(location.pathname, location.href);
  try {
    address.hash = await encodeLink(programInView());
  } catch (error) {
    return showSiteProblem({ message: /** @type {Error} */ (error).message, help: "download the files instead" });
  }
  const box = /** @type {HTMLInputElement} */ (el("input", { id: "link", readonly: "", "aria-label": "The link" }));
  box.value = address.href;
  const copy = async () => {
    box.select();
    try {
      await navigator.clipboard.writeText(box.value);
      fill("link-note", ["Copied."]);
    } catch {
      fill("link-note", ["Press Ctrl+C to copy it."]);
    }
  };
  showSiteDialog("A link to this program", [
    el("p", {}, "The link holds the text as it is now. Nothing is sent to a server."),
    el("div", { class: "row" }, box, button("Copy", copy, { class: "primary" })),
    el("p", { id: "link-note", role: "status" }),
  ]);
  box.select();
}

async function previewLink() {
  if (!isLinkFragment(location.hash)) return;
  let program;
  try {
    program = await decodeLink(location.hash);
  } catch (error) {
    return showSiteProblem({ message: /** @type {Error} */ (error).message });
  }
  const { files, main, seats = [], settings = {} } = program;
  const details = [main, ...seats, ...Object.entries(settings).map(([name, value]) => `${name}=${value}`)];
  const parts = [el("p", {}, "Nothing of it has run yet. It opens ", el("code", {}, details.join(" ")), ".")];
  const position = [program.picture, program.kept_facts, program.moves].filter(Boolean).join("\n");
  const texts = [...Object.entries(files), ...(position ? [["The starting position", position]] : [])];
  for (const [name, text] of texts) parts.push(el("h3", {}, name), el("pre", { tabindex: 0 }, text));
  const accept = button("Keep and run", () => runLink(program), { class: "primary" });
  showSiteDialog("This link carries a program", parts, [accept]);
}

/**
 * @param {Record<string, string>} files
 * @returns {Promise<string>} a folder that is unused, or that holds just these already, so that no work is replaced
 */
async function folderForLink(files) {
  const stored = await storedFiles().catch(() => new Map());
  for (let number = 1; ; number++) {
    const folder = `link-${number}/`;
    /** @type {(name: string) => boolean} */
    const isSame = (name) => {
      const text = files[name.slice(folder.length)];
      const draft = state.drafts.get(name);
      return (!draft || draft.text === text) && new TextDecoder().decode(stored.get(name) ?? undefined) === text;
    };
    if ([...stored.keys(), ...state.drafts.keys()].filter((name) => name.startsWith(folder)).every(isSame))
      return folder;
  }
}

/** @param {SharedProgram} program */
async function runLink(program) {
  const folder = await folderForLink(program.files);
  const { files, ...setup } = withNames(program, (name) => (Object.hasOwn(program.files, name) ? folder + name : name));
  const encoder = new TextEncoder();
  const added = new Map(Object.entries(files).map(([name, text]) => [name, encoder.encode(text)]));
  if (added.size && !(await keepFiles(added))) return;
  closeSiteDialog();
  await openFile(setup.main, setup);
}
