// Starts `pcfgc lsp` for .pcfg files.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("pcfgc").get("program");
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{pcfg,cfg}");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    "pcfgc",
    // Not in the open folder, where Windows would look for the program first.
    { command, args: ["lsp"], options: { cwd: os.homedir() } },
    { documentSelector: [{ language: "pcfg" }], synchronize: { fileEvents } },
  );
  await client.start();
};

exports.deactivate = () => client?.stop();
