// Starts gatta and a browser, as a user would. If GATTA_SITE names a folder that `web/site` has built, the tests are
// of that site. Otherwise they are of the local studio.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { putInStore, queryOf, readFromStore, serveSite } from "./static_host.js";

const GATTA = process.env.GATTA ?? fileURLToPath(new URL("../../target/debug/gatta", import.meta.url));
const SITE = process.env.GATTA_SITE;

/** The options of a test that needs the disk or the server, and of one that needs the site. */
export const LOCAL_ONLY = { skip: SITE ? "only for the local studio" : false };
export const SITE_ONLY = { skip: SITE ? false : "only for the site" };

let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
});
after(() => browser.close());

export function folderWith(test, files) {
  const folder = mkdtempSync(join(tmpdir(), "gatta-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeIn(folder, name, text);
  return folder;
}

function writeIn(folder, name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

export function gatta(folder, command, input = "") {
  return execFileSync(GATTA, command.split(" "), { cwd: folder, input, stdio: "pipe" }).toString();
}

/** A page with storage of its own. The test fails if it throws, or asks another host than that of the address. */
export async function newPage(test, address) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    const url = new URL(request.url().replace(/^blob:/, ""));
    if (url.host !== new URL(address).host) faults.push(request.url());
  });
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  return page;
}

export async function visit(test, address, page) {
  page ??= await newPage(test, address);
  await page.goto(address);
  await shows(page, "#documents", /rules/);
  return page;
}

export async function startServer(test, folder, command) {
  const words = `studio --no-open --seed 1 ${command}`.trim().split(" ");
  const server = spawn(GATTA, words, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  test.after(() => server.kill());
  const [address] = await once(createInterface({ input: server.stdout }), "line");
  return address;
}

/**
 * Opens what `gatta studio COMMAND` would, among these files. `stored(name)` gives a file's text, or `null`, and
 * `store(name, text)` changes it behind the page's back, or with `null` deletes it.
 * On the site, `folder` keeps the files as they began.
 */
export async function studio(test, command, files = {}) {
  const folder = folderWith(test, files);
  if (!SITE) {
    const path = (name) => join(folder, name);
    return {
      page: await visit(test, await startServer(test, folder, command)),
      folder,
      stored: async (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : null),
      store: async (name, text) => (text === null ? rmSync(path(name)) : writeIn(folder, name, text)),
    };
  }
  const address = await serveSite(test, SITE);
  const page = await newPage(test, address);
  await page.goto(new URL("/blank", address).href);
  await putInStore(page, files);
  await visit(test, `${address}?${queryOf(`--seed 1 ${command}`)}`, page);
  return {
    page,
    folder,
    stored: (name) => readFromStore(page, name),
    store: (name, text) => putInStore(page, { [name]: text }),
  };
}

/** Waits until a part of the page has some text, and nothing more is being worked out. */
export async function shows(page, selector, text) {
  try {
    await page.locator(`body:not(.is-busy) ${selector}`).filter({ hasText: text }).first().waitFor();
  } catch {
    assert.fail(`${selector} does not show ${text}, but: ${await page.locator(selector).allTextContents()}`);
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
export const square = (page, row, column) => page.locator(`#board [data-key="${row - 1},${column - 1}"]`);

export async function edit(page, from, to) {
  const text = await page.inputValue("#text");
  assert.ok(text.includes(from), `no ${from} in the editor`);
  await page.fill("#text", text.replace(from, to));
}

export const text = (page) => page.inputValue("#text");

/** Selects some words in the editor, or puts the caret after them. */
export async function select(page, words, isCaret = false) {
  const from = (await text(page)).indexOf(words);
  assert.ok(from >= 0, `no ${words} in the editor`);
  const to = from + words.length;
  await page.focus("#text");
  await page.locator("#text").evaluate((area, range) => area.setSelectionRange(...range), [isCaret ? to : from, to]);
}
