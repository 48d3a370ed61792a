// Starts `wyx-client lsp`. Every finding and every word of it comes from there.

const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const which = require("which");

const SETTING = "wyx.path";

/** @type {LanguageClient | undefined} */
let client;

/** Each start or stop waits for the one before it, so that two servers never run at once. */
let latest = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const log = vscode.window.createOutputChannel("wyx", { log: true });
  const restart = () => {
    latest = latest.then(stop).then(() => start(log)).catch((error) => log.error(error));
    return latest;
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("wyx.restart", restart),
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration(SETTING) && restart()),
  );
  return restart();
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
  const program = vscode.workspace.getConfiguration().get(SETTING, "") || "wyx-client";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  const isName = path.basename(program) === program;
  const command = await which(isName ? program : path.resolve(folder, program), { nothrow: true });
  if (!command) {
    void offerSetting(`wyx cannot find ${program}. Install it, or set ${SETTING}.`);
    return;
  }
  // The server knows which files it reads, so it gets them all.
  const options = { documentSelector: [{ scheme: "file" }], outputChannel };
  client = new LanguageClient("wyx", { command, args: ["lsp"] }, options);
  await client.start();
}

async function stop() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

/** @param {string} message */
async function offerSetting(message) {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}

module.exports = { activate, deactivate: () => latest.then(stop) };
