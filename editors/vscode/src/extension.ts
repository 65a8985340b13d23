// What VS Code calls when it first opens a rule file, and when it closes.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { Server } from "./server";
import { affectsServer } from "./settings";

let server: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("belfrog server", { log: true });
  const results = window.createOutputChannel("belfrog", "plaintext");
  server = new Server({ log, results });
  const restart = () => server?.restart();

  context.subscriptions.push(
    log,
    results,
    commands.registerCommand("belfrog.restartServer", restart),
    workspace.onDidChangeConfiguration((change) => (affectsServer(change) ? restart() : undefined)),
    // Trust gives a relative path a folder to start from.
    workspace.onDidGrantWorkspaceTrust(restart),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
