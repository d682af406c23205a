// The extension as `npm run package` has packed it, away from this folder's node_modules. VS Code and the client's
// class are mocked, and gatta is real.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const GATTA = process.env.GATTA ?? pathOf("../../../target/debug/gatta");

const folder = mkdtempSync(join(tmpdir(), "gatta-vsix-"));
after(() => rmSync(folder, { recursive: true }));
execFileSync("python3", ["-m", "zipfile", "--extract", pathOf("../gatta.vsix"), folder]);
const packed = (name) => join(folder, "extension", name);
const require = createRequire(packed("package.json"));
const manifest = require("./package.json");

/** Loads the packed extension afresh, with these modules in place of the real ones. */
function loadExtension(t, mocks) {
  const load = Module._load;
  t.mock.method(Module, "_load", (name, ...rest) => mocks[name] ?? load(name, ...rest));
  delete require.cache[require.resolve(manifest.main)];
  return require(manifest.main);
}

/** `log` gets each error that is shown, and each start and stop of a server. */
async function activated(t, settings, isTrusted = true) {
  const log = [];
  const listeners = {};
  const workspace = {
    isTrusted,
    getConfiguration: () => ({ get: (name, otherwise) => settings[name] ?? otherwise }),
    onDidGrantWorkspaceTrust: (listener) => (listeners.trust = listener),
    onDidChangeConfiguration: (listener) => (listeners.settings = listener),
  };
  const vscode = {
    workspace,
    commands: { registerCommand: (name, listener) => (listeners[name] = listener) },
    window: { showErrorMessage: async (message) => void log.push(message) },
  };
  function LanguageClient(_id, _name, { command, args }) {
    this.start = async () => log.push([command, ...args]);
    this.dispose = async () => log.push("stop");
  }
  const extension = loadExtension(t, { vscode, "vscode-languageclient/node": { LanguageClient } });
  await extension.activate({ subscriptions: [] });
  return { extension, log, listeners, workspace };
}

test("the package has what its manifest names, and no tools or tests", () => {
  const { languages, grammars } = manifest.contributes;
  for (const name of [languages[0].configuration, grammars[0].path]) assert.ok(require(name));
  assert.match(readFileSync(packed("LICENSE.txt"), "utf8"), /Permission is hereby granted/);
  for (const name of ["tests", ...Object.keys(manifest.devDependencies).map((tool) => `node_modules/${tool}`)]) {
    assert.ok(!existsSync(packed(name)), name);
  }
});

test("the real client loads from the package alone", (t) => {
  // The client extends VS Code's classes as it loads.
  const names = readFileSync(pathOf("../node_modules/@types/vscode/index.d.ts"), "utf8").matchAll(
    /export (?:class|enum|namespace) (\w+)/g,
  );
  const vscode = Object.fromEntries([...names].map(([, name]) => [name, class {}]));
  assert.equal(typeof loadExtension(t, { vscode }).activate, "function");
});

test("a workspace cannot choose the program that is run", () => {
  for (const setting of Object.values(manifest.contributes.configuration.properties)) {
    assert.equal(setting.scope, "machine");
  }
});

test("the server starts once the workspace is trusted, and follows the settings", async (t) => {
  const settings = { path: GATTA };
  const { extension, log, listeners, workspace } = await activated(t, settings, false);
  assert.deepEqual(log, []);
  workspace.isTrusted = true;
  await listeners.trust();
  settings.flags = ["--max-firings=9"];
  await listeners.settings({ affectsConfiguration: (section) => section === "gatta" });
  await extension.deactivate();
  assert.deepEqual(log, [[GATTA, "lsp"], "stop", [GATTA, "lsp", "--max-firings=9"], "stop"]);
});

test("a missing gatta or a wrong flag is explained, and a restart tries again", async (t) => {
  const settings = { path: join(folder, "absent") };
  const { log, listeners } = await activated(t, settings);
  assert.match(log.shift(), /^Cannot find ".*absent"\. Install gatta, .* gatta\.path\.$/);
  Object.assign(settings, { path: GATTA, flags: ["--wrong"] });
  await listeners["gatta.restart"]();
  assert.match(log.shift(), /^Cannot run .*unexpected argument '--wrong'/);
  settings.flags = [];
  await listeners["gatta.restart"]();
  assert.deepEqual(log, [[GATTA, "lsp"]]);
});
