// Turns the settings into the command that starts the server.

import { homedir } from "node:os";
import { type ConfigurationChangeEvent, workspace } from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { findProgram } from "./program";

export function affectsServer(change: ConfigurationChangeEvent): boolean {
  return change.affectsConfiguration("belfrog.path") || change.affectsConfiguration("belfrog.arguments");
}

/** VS Code leaves out an untrusted workspace's values, since the manifest restricts both settings. */
export function serverCommand(): Executable | { problem: string } {
  const settings = workspace.getConfiguration("belfrog");
  const name = settings.get<unknown>("path");
  const extra = settings.get<unknown>("arguments");
  if (typeof name !== "string") {
    return { problem: "The setting belfrog.path must be a string." };
  }
  if (!Array.isArray(extra) || !extra.every((argument) => typeof argument === "string")) {
    return { problem: "The setting belfrog.arguments must be a list of strings." };
  }

  const folder = workspace.workspaceFolders?.[0]?.uri;
  const trustedFolder = workspace.isTrusted && folder?.scheme === "file" ? folder.fsPath : undefined;
  const home = homedir();
  const search = findProgram(name || "belfrog", { searchPath: process.env.PATH ?? "", home, trustedFolder });
  if ("problem" in search) {
    return { problem: `${search.problem} Install belfrog, or give its place in the setting belfrog.path.` };
  }
  return { command: search.program, args: ["lsp", ...extra], options: { cwd: trustedFolder ?? home, shell: false } };
}
