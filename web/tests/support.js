// Starts gatta and a browser, as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const GATTA = process.env.GATTA ?? fileURLToPath(new URL("../../target/debug/gatta", import.meta.url));
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
});
after(() => browser.close());

export function folderWith(test, files) {
  const folder = mkdtempSync(join(tmpdir(), "gatta-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function gatta(folder, command, input = "") {
  return execFileSync(GATTA, command.split(" "), { cwd: folder, input, stdio: "pipe" }).toString();
}

/** The test fails if the page throws, or asks for anything but its own address. */
export async function visit(test, address) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => new URL(request.url()).host === new URL(address).host || faults.push(request.url()));
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(address);
  await shows(page, "#documents", /rules/);
  return page;
}

export async function studio(test, command, files = {}) {
  const folder = folderWith(test, files);
  const words = `studio --no-open --seed 1 ${command}`.trim().split(" ");
  const server = spawn(GATTA, words, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  test.after(() => server.kill());
  const [address] = await once(createInterface({ input: server.stdout }), "line");
  return { page: await visit(test, address), folder };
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
