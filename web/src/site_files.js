// Moves files between the user's computer and the browser's store, and lists those that it keeps.

import { load } from "./actions.js";
import { send } from "./backend.js";
import { readFiles, whileSaving } from "./disk.js";
import { button, byId, el, field, fill, prose } from "./dom.js";
import { forgetDraft } from "./drafts.js";
import { forgetCachedRun } from "./engine.js";
import { isLinkFragment } from "./link_format.js";
import { openFile } from "./menus.js";
import { render } from "./render.js";
import { draftInView, state } from "./state.js";
import { deleteStoredFile, storeFiles, storeProblem, storedFiles } from "./store.js";

const MAX_UPLOAD_MEGABYTES = 32;
const DATA_FILE = /\.(facts|csv|tsv|json|jsonl)$/i;

const siteDialog = () => /** @type {HTMLDialogElement} */ (byId("site-dialog"));

export function setUpSiteFiles() {
  byId("site-tools").hidden = false;
  byId("upload").addEventListener("click", () => byId("upload-files").click());
  byId("upload-files").addEventListener("change", () => {
    upload([...(field("upload-files").files ?? [])]);
    // The same file can then be chosen again.
    field("upload-files").value = "";
  });
  // A browser would otherwise leave the page, to show the file.
  document.addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    upload([...event.dataTransfer.files]);
  });
  byId("download").addEventListener("click", () => {
    const draft = draftInView() ?? state.drafts.get(state.tabs[0]);
    if (draft) download(draft.name, draft.text);
  });
  byId("list-files").addEventListener("click", listStoredFiles);
  // The page's keys are not for what is behind the dialog.
  siteDialog().addEventListener("keydown", (event) => event.stopPropagation());
  siteDialog().addEventListener("cancel", closeSiteDialog);
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} parts
 * @param {HTMLElement[]} buttons
 */
export function showSiteDialog(title, parts, buttons = []) {
  fill("site-dialog", [
    el("h2", { id: "site-dialog-title" }, title),
    el("div", { class: "scroll" }, ...parts),
    el("div", { class: "row" }, ...buttons, button("Close", closeSiteDialog, { "data-key": "close" })),
  ]);
  if (!siteDialog().open) siteDialog().showModal();
}

export function closeSiteDialog() {
  siteDialog().close();
  if (isLinkFragment(location.hash)) history.replaceState(null, "", location.pathname + location.search);
}

/** @param {Problem} problem */
export function showSiteProblem({ message, help }) {
  const parts = [el("p", { role: "alert" }, ...prose(message))];
  if (help) parts.push(el("p", {}, ...prose(help)));
  showSiteDialog("That did not work", parts);
}

async function afterStoreChange() {
  forgetCachedRun();
  state.catalogue = (await send({ do: "catalogue" })).catalogue ?? state.catalogue;
  render();
}

/**
 * @param {Map<string, Bytes>} files
 * @returns {Promise<boolean>} whether they are kept. If not, the user has been told why
 */
export async function keepFiles(files) {
  try {
    await whileSaving(() => storeFiles(files));
  } catch (error) {
    showSiteProblem(storeProblem(error));
    return false;
  }
  // A draft with no edits follows its file, and Undo brings its old text back.
  const drafts = [...files.keys()].flatMap((name) => state.drafts.get(name) ?? []);
  for (const draft of drafts) draft.base = draft.text;
  await readFiles(
    drafts.map(({ name }) => name),
    false,
  );
  await afterStoreChange();
  return true;
}

/**
 * The bytes are kept as they are, so the engine reads every encoding that it reads from a disk.
 * @param {File[]} chosen
 */
async function upload(chosen) {
  const stored = await storedFiles().catch(() => new Map());
  /** @type {Map<string, Bytes>} */
  const files = new Map();
  for (const file of chosen) {
    const { name } = file;
    if (!/\.(rules|weights)$/.test(name) && !DATA_FILE.test(name)) {
      const help = "choose `.rules`, `.facts`, `.csv`, `.tsv`, `.json` or `.weights` files";
      return showSiteProblem({ message: `gatta has no use for \`${name}\``, help });
    }
    if (file.size > MAX_UPLOAD_MEGABYTES << 20) {
      return showSiteProblem({ message: `\`${name}\` is larger than ${MAX_UPLOAD_MEGABYTES} MB` });
    }
    const buffer = await file.arrayBuffer().catch(() => null);
    if (!buffer) return showSiteProblem({ message: `cannot read \`${name}\`` });
    const bytes = new Uint8Array(buffer);
    const draft = state.drafts.get(name);
    const differs = stored.has(name) && indexedDB.cmp(stored.get(name) ?? "", bytes) !== 0;
    const losesWork = differs || (draft && draft.text !== draft.base);
    if (!losesWork || confirm(`This browser has another ${name}. Replace it?`)) files.set(name, bytes);
  }
  if (files.size && (await keepFiles(files))) await openUploaded(files);
}

/**
 * Opens a rule file that none of the others names, with the data. Data alone is for the file that is open.
 * @param {Map<string, Bytes>} files
 */
async function openUploaded(files) {
  const names = [...files.keys()];
  const data = names.filter((name) => DATA_FILE.test(name));
  const rules = names.filter((name) => name.endsWith(".rules"));
  const texts = rules.map((name) => new TextDecoder().decode(files.get(name)).replaceAll("\0", ""));
  const main = rules.find((name) => !texts.some((text) => text.includes(`"${name}"`))) ?? rules[0];
  if (main) await openFile(main, data.length ? { facts: data } : {});
  else await load((setup) => ({ ...setup, facts: [...new Set([...(setup.facts ?? []), ...data])] }), false);
}

/**
 * @param {string} name
 * @param {string | Bytes} contents
 */
export function download(name, contents) {
  const address = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  el("a", { href: address, download: name.slice(name.lastIndexOf("/") + 1) }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

async function listStoredFiles() {
  let files;
  try {
    files = await storedFiles();
  } catch (error) {
    return showSiteProblem(storeProblem(error));
  }
  const rows = [];
  for (const [name, bytes] of files) {
    rows.push(
      el(
        "div",
        { class: "row" },
        el("code", {}, name),
        el("span", { class: "gap" }),
        bytes
          ? button("Download", () => download(name, bytes), { "aria-label": `Download ${name}` })
          : "damaged, or kept by a later gatta",
        button("Delete", () => deleteFile(name), { "aria-label": `Delete ${name}` }),
      ),
    );
  }
  const advice = rows.length
    ? "Clearing the browser's data deletes them, so download what you must not lose."
    : "There are none yet. Save and Upload put them here.";
  showSiteDialog("Files in this browser", [el("p", {}, advice), ...rows]);
}

/** @param {string} name */
async function deleteFile(name) {
  if (!confirm(`Delete ${name} from this browser?`)) return;
  try {
    await deleteStoredFile(name);
  } catch (error) {
    return showSiteProblem(storeProblem(error));
  }
  if (state.tabs.includes(name) && state.catalogue) await openFile(state.catalogue.lessons[0].example);
  const draft = state.drafts.get(name);
  if (draft) forgetDraft(draft);
  await afterStoreChange();
  await listStoredFiles();
}
