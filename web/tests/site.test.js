// What only the static site does, and that it is otherwise the local studio.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { putInStore, readFromStore } from "./static_host.js";
import { SITE_ONLY, edit, newPage, press, shows, startServer, studio, visit } from "./support.js";

const HELLO = 'fact n(v: int)\ninit { n(1) }\nrule greet { when n(1) then print "café" }\n';
const LINK = readFileSync(new URL("fixtures/link-1.txt", import.meta.url), "utf8").trim();

const homeOf = (page) => page.url().replace(/[?#].*/, "");
const linkOf = (program) => `#program1=${deflateSync(JSON.stringify(program)).toString("base64url")}`;

function upload(page, files) {
  const chosen = Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) }));
  return page.setInputFiles("#upload-files", chosen);
}

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return [download.suggestedFilename(), readFileSync(await download.path())];
}

async function prints(page, file, text) {
  await shows(page, "#documents", file);
  await press(page, "Run");
  await shows(page, "#output", text);
}

test("the examples open, with their facts and their games", async (t) => {
  const { page } = await studio(t, "");
  await page.selectOption("#menu", { label: "manners.rules" });
  await shows(page, "#facts", /guest/);
  await page.selectOption("#menu", { label: "connect4.rules" });
  await shows(page, "#seats", /connect4_search/);
});

test(
  "the site is small, is the local studio's page, and downloads weights only for their policy",
  SITE_ONLY,
  async (t) => {
    const site = process.env.GATTA_SITE;
    const sizes = readdirSync(site).map((name) => statSync(join(site, name)).size);
    assert.ok(sizes.reduce((sum, size) => sum + size) < 3e6);

    const { page, folder } = await studio(t, "");
    const local = await visit(t, await startServer(t, folder, ""));
    const parts = () => [
      document.querySelector("script[type=module]").textContent,
      document.querySelector("style").textContent,
      document.body.dataset.keywords,
    ];
    assert.deepEqual(await page.evaluate(parts), await local.evaluate(parts));

    const weights = [];
    let isOnline = false;
    await page.context().route("**/*.weights", (route) => {
      weights.push(route.request().url().replace(homeOf(page), ""));
      return isOnline ? route.continue() : route.abort();
    });
    await page.selectOption("#menu", "drop7");
    await shows(page, "#seats", /network/);
    assert.deepEqual(weights, []);
    await page.selectOption("#adviser", "network");
    await shows(page, "#problems", /cannot download rules\/drop7\/network.weights/);
    isOnline = true;
    await page.selectOption("#seats select", "network");
    await press(page, "Next move");
    await shows(page, "#played", /drop/);
    assert.deepEqual(new Set(weights), new Set(["rules/drop7/network.weights"]));
  },
);

test("files are uploaded in any encoding, kept, downloaded and deleted", SITE_ONLY, async (t) => {
  const { page, stored } = await studio(t, "");
  const utf16 = Buffer.from(`\ufeff${HELLO}`, "utf16le");
  await upload(page, { "wide.rules": utf16 });
  await prints(page, /wide/, "café");
  await upload(page, { "old.rules": Buffer.from(HELLO, "latin1") });
  await prints(page, /old/, "café");
  const main = 'use "kinds.rules"\nrule say { when n(?v) then print "got {?v}" }';
  await upload(page, { "kinds.rules": "fact n(v: int)", "main.rules": main, "n.csv": "v\n42\n" });
  await prints(page, /main/, "got 42");
  await page.selectOption("#menu", "old.rules");
  await shows(page, "#documents", /old/);
  await page.selectOption("#menu", "main.rules");
  await prints(page, /main/, "got 42");

  await page.setViewportSize({ width: 1280, height: 720 });
  await page.fill("#seed", "888888888");
  assert.ok(await page.$eval("#seed", (box) => box.scrollWidth <= box.clientWidth));
  const [menu, theme] = await Promise.all(["#menu", "#theme"].map((id) => page.locator(id).boundingBox()));
  assert.ok(theme.y < menu.y + menu.height, "the header is one row");

  await edit(page, "got", "had");
  assert.deepEqual(await downloaded(page, "Download"), ["main.rules", Buffer.from(main.replace("got", "had"))]);
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await upload(page, { "kinds.rules": "fact other(v: int)" });
  await asked;
  await upload(page, { "photo.png": "x" });
  await shows(page, "#site-dialog", /no use for photo.png/);
  await press(page, "Close");
  assert.equal(await stored("kinds.rules"), "fact n(v: int)");

  page.on("dialog", (dialog) => dialog.accept());
  await visit(t, homeOf(page), page);
  await press(page, "Files");
  assert.deepEqual(await downloaded(page, "Download wide.rules"), ["wide.rules", utf16]);
  await press(page, "Delete wide.rules");
  await page.getByRole("button", { name: "Delete wide.rules" }).waitFor({ state: "detached" });
  assert.equal(await stored("wide.rules"), null);
});

test("a damaged file or a full store gets a message, and loses nothing else", SITE_ONLY, async (t) => {
  const { page, stored } = await studio(t, "hello.rules", { "hello.rules": HELLO });
  await putInStore(page, { "later.rules": HELLO }, 2);
  await edit(page, "fact n", 'use "later.rules"\nfact n');
  await shows(page, "#rules", /kept by a later gatta/);
  await edit(page, 'use "later.rules"', "// mine");
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await press(page, "Save");
  await shows(page, "#rules", /storage is full/);
  assert.equal(await stored("hello.rules"), HELLO);
  assert.match(await page.inputValue("#text"), /mine/);
});

test("a link carries edited rules and their seats to another browser", SITE_ONLY, async (t) => {
  const { page } = await studio(t, "tictactoe human block");
  await page.locator("#documents button", { hasText: "block" }).click();
  await edit(page, "policy for", "// from a friend\npolicy for");
  await press(page, "Link");
  const link = await page.inputValue("#link");

  const other = await visit(t, link);
  await shows(other, "#site-dialog", /from a friend/);
  await press(other, "Keep and run");
  await shows(other, "#documents", /block/);
  assert.equal(await other.locator("#seats select").nth(1).inputValue(), "link-1/block.rules");
  assert.equal(new URL(other.url()).hash, "");
});

test("a link to a policy runs the game that it was written for", SITE_ONLY, async (t) => {
  const { page } = await studio(t, "tictactoe");
  const newPolicy = async () => {
    await page.selectOption("#new-file", "policy");
    await shows(page, "#documents [aria-pressed=true]", "my_policy");
  };
  const follow = async (file) => {
    await press(page, "Link");
    await page.goto(await page.inputValue("#link"));
    await press(page, "Keep and run");
    await shows(page, `#documents [title="${file}"]`, "rules");
    assert.equal(await page.textContent("#problems"), "");
  };
  await press(page, "game.rules");
  await shows(page, "#documents [aria-pressed=true]", "game.rules");
  await page.fill("#text", `${await page.inputValue("#text")}\nfact mine(v: int)\ninit { mine(7) }\n`);
  await newPolicy();
  await follow("link-1/rules/tictactoe/game.rules");
  await shows(page, "#facts", "mine(7)");

  await page.selectOption("#menu", "(examples)/nim.rules");
  await shows(page, "#documents", "nim");
  await newPolicy();
  page.once("dialog", (dialog) => dialog.accept("week 1: pairs"));
  await press(page, "Save as…");
  await shows(page, "#status", "Saved week 1");
  await follow("link-2/(examples)/nim.rules");
  assert.equal(await page.inputValue("#adviser"), "link-2/week 1: pairs.rules");
});

test("a link is shown as text before it runs, and replaces no file", SITE_ONLY, async (t) => {
  const { page } = await studio(t, "", { "link-1/hello.rules": HELLO });
  const home = homeOf(page);
  await visit(t, home + LINK, page);
  await shows(page, "#site-dialog pre", '"<b>{?w}</b>"');
  assert.equal(await page.locator("#site-dialog b").count(), 0);
  assert.doesNotMatch(await page.textContent("#facts"), /नमस्ते/);
  assert.equal(await readFromStore(page, "link-2/hello.rules"), null);
  await press(page, "Keep and run");
  await prints(page, /hello/, "<b>नमस्ते</b>");
  assert.equal(await page.inputValue("#seed"), "7");
  assert.equal(await readFromStore(page, "link-1/hello.rules"), HELLO);

  const other = await newPage(t, home);
  for (const [fragment, message] of [
    [LINK.slice(0, -9), /damaged/],
    [LINK.replace("program1", "program2"), /later gatta/],
    [linkOf({ main: "a.rules", seed: "1", files: { "../a.rules": "" } }), /damaged/],
    [linkOf({ main: "a.rules", seed: "1", files: { "a.rules": " ".repeat(2e6) } }), /damaged/],
  ]) {
    await other.goto(home + fragment);
    await shows(other, "#site-dialog[open]", message);
    await press(other, "Close");
  }
});

test("a runaway is stopped, and the next edit runs", async (t) => {
  const slow = `fn fib(?n: int) -> int { if ?n < 2 { ?n } else { fib(?n - 1) + fib(?n - 2) } }\n${HELLO}`;
  const { page } = await studio(t, "slow.rules --max-seconds 2", { "slow.rules": slow });
  await edit(page, "when n(1)", "when n(?v), fib(60 * ?v) > 0");
  await shows(page, "#rules", /was stopped|steps/);
  await edit(page, "60", "6");
  await prints(page, /slow/, "café");
});

test("a full stack or a panic gets a message", SITE_ONLY, async (t) => {
  const { page } = await studio(t, "");
  // The engine's own limits keep it within Chromium's stack, so the worker is given a clock that overflows it.
  await page.addInitScript(() => {
    const clock = "performance.now = function deeper() { return deeper() + 1; };";
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => create(new Blob([clock, blob], { type: blob.type }));
  });
  await page.reload();
  await shows(page, "#rules", /too deeply for a browser/);
  // The engine panics at options that the page would never send.
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      post.call(this, { ...message, launch: { ...message.launch, options: {} } });
    };
  });
  await page.reload();
  await shows(page, "#rules", /gatta has a bug: panicked/);
});

test("endless recursion or running out of memory gets a message, and the next edit runs", SITE_ONLY, async (t) => {
  const { page } = await studio(t, "big.rules --max-seconds 600", { "big.rules": HELLO });
  await page.fill("#text", "fn f(?n: int) -> int { 1 + f(?n + 1) }\nfact n(v: int)\ninit { n(f(1)) }");
  await shows(page, "#rules", /recursed more than/);
  await page.fill("#text", HELLO);
  await shows(page, "#agenda", "greet");
  // Filling a gigabyte is slow, so all but the last 30 MB or so is taken from each worker as it starts.
  await page.addInitScript(() => {
    const take = `const instantiate = WebAssembly.instantiate;
      WebAssembly.instantiate = async (...given) => {
        const instance = await instantiate(...given);
        instance.exports.memory.grow(15_300);
        return instance;
      };`;
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => create(new Blob([take, blob], { type: blob.type }));
  });
  await page.reload();
  await shows(page, "#agenda", "greet");
  const greedy = `fact s(n: int, text: string)
    fn doubled(?t: string, ?n: int) -> string { if ?n == 0 { ?t } else { doubled("{?t}{?t}", ?n - 1) } }
    init { for ?n in 0..20 { assert s(?n, doubled("big {1000 + ?n}", 20)) } }`;
  await page.fill("#text", greedy);
  await shows(page, "#problems", /more memory than the browser/);
  await page.fill("#text", HELLO);
  await prints(page, /big/, "café");
});
