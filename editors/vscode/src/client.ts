// The connection to one server.

import type { LogOutputChannel, OutputChannel } from "vscode";
import { CloseAction, type ErrorHandler, type Executable, LanguageClient } from "vscode-languageclient/node";
import { runLens } from "./lenses";

export interface Channels {
  log: LogOutputChannel;
  results: OutputChannel;
}

/** Until its server has answered, it neither tries again nor shows errors, so that a bad setting gets one message. */
export class Client extends LanguageClient {
  private hasStarted = false;

  constructor(command: Executable, { log, results }: Channels) {
    super("belfrog", "belfrog", command, {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "snlog", scheme })),
      outputChannel: log,
      initializationOptions: { showsResults: true },
      initializationFailedHandler: () => false,
      middleware: { executeCommand: (name, args) => runLens(this, name, args, results) },
    });
  }

  override async start() {
    await super.start();
    this.hasStarted = true;
  }

  override error(message: string, data?: unknown, showNotification: boolean | "force" = true) {
    super.error(message, data, this.hasStarted && showNotification);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...report) => usual.error(...report),
      closed: () => (this.hasStarted ? usual.closed() : { action: CloseAction.DoNotRestart }),
    };
  }
}
