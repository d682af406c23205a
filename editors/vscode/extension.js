// Starts `gatta lsp`, which does all the work.

const { execFile } = require("node:child_process");
const { promisify } = require("node:util");

const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;
/** Each start or stop waits for the one before it. */
let lastChange = Promise.resolve();

/** @param {import("vscode").ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    commands.registerCommand("gatta.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("gatta") && restart()),
  );
  return restart();
}

function deactivate() {
  return lastChange.then(stop);
}

function restart() {
  lastChange = lastChange.then(stop).then(start);
  return lastChange;
}

async function stop() {
  // A server that does not stop in time is killed.
  await client?.dispose().catch(() => {});
  client = undefined;
}

async function start() {
  if (!workspace.isTrusted) return;
  const settings = workspace.getConfiguration("gatta");
  const command = settings.get("path", "") || "gatta";
  const args = ["lsp", ...settings.get("flags", [])];
  const problem = await whyNotRunnable(command, args);
  if (problem) {
    offerSettings(problem);
    return;
  }
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "gatta" }));
  client = new LanguageClient("gatta", "gatta", { command, args }, { documentSelector });
  // The client shows its own failure.
  await client.start().catch(() => {});
}

/**
 * The client would only say that it has no connection.
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<string | null>}
 */
async function whyNotRunnable(command, args) {
  try {
    await promisify(execFile)(command, [...args, "--help"], { timeout: 30_000 });
    return null;
  } catch (error) {
    const { code, stderr, message } = /** @type {import("node:child_process").ExecException} */ (error);
    if (String(code) === "ENOENT") {
      return `Cannot find "${command}". Install gatta, or put its full path in the setting gatta.path.`;
    }
    return `Cannot run "${command} ${args.join(" ")}": ${(stderr || message).split("\n")[0]}`;
  }
}

/** @param {string} problem */
async function offerSettings(problem) {
  if (await window.showErrorMessage(problem, "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "@ext:gatta.gatta");
  }
}

module.exports = { activate, deactivate };
