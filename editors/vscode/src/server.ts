// Starts and stops the server.

import { setTimeout } from "node:timers/promises";
import { commands, window } from "vscode";
import { type Channels, Client } from "./client";
import { serverCommand } from "./settings";

/** How long a program that never answers may hold up the next restart. */
const PATIENCE_MS = 5000;

export class Server {
  private client: Client | undefined;
  /** Starts and stops take turns, since two clients would register the same commands. */
  private turns = Promise.resolve();

  constructor(private readonly channels: Channels) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      await Promise.race([this.startClient(), setTimeout(PATIENCE_MS)]);
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.turns = this.turns.then(step, step);
    return this.turns;
  }

  private async startClient() {
    const command = serverCommand();
    if ("problem" in command) {
      void this.report(command.problem);
      return;
    }
    const client = new Client(command, this.channels);
    this.client = client;
    try {
      await client.start();
    } catch {
      if (this.client === client) {
        void this.report(`"${command.command} lsp" did not start. Check belfrog.path and belfrog.arguments.`);
      }
    }
  }

  private async stopClient() {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      // The language client ends the process anyway.
      this.channels.log.warn(`The server did not stop in good order: ${String(error)}`);
    }
  }

  private async report(problem: string) {
    this.channels.log.error(problem);
    const choice = await window.showErrorMessage(problem, "Open Settings", "Show Log");
    if (choice === "Open Settings") {
      await commands.executeCommand("workbench.action.openSettings", "belfrog.");
    } else if (choice === "Show Log") {
      this.channels.log.show();
    }
  }
}
