// Runs the command of a code lens, and shows what it gives.

import { type CancellationToken, type OutputChannel, ProgressLocation, window } from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

interface Outcome {
  text: string;
  status: number;
}

/** Sends the request itself, because the one that the language client would send can't be cancelled. */
export async function runLens(client: LanguageClient, command: string, args: unknown[], results: OutputChannel) {
  const title = command === "belfrog.why" ? "belfrog is looking for a proof" : "belfrog is running";
  const request = async (token: CancellationToken): Promise<unknown> => {
    try {
      return await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }, token);
    } catch (error) {
      return client.handleFailedRequest(ExecuteCommandRequest.type, token, error, null, false);
    }
  };
  await window.withProgress({ location: ProgressLocation.Notification, title, cancellable: true }, async (_, token) => {
    const outcome = await request(token);
    if (isOutcome(outcome) && !token.isCancellationRequested) {
      show(outcome, results);
    }
  });
}

function isOutcome(value: unknown): value is Outcome {
  const outcome = value as Partial<Outcome> | null | undefined;
  return typeof outcome?.text === "string" && typeof outcome.status === "number";
}

function show({ text, status }: Outcome, results: OutputChannel) {
  const ending = status === 0 ? "" : `; ended with status ${String(status)}\n`;
  results.replace(`${text.trimEnd()}\n${ending}`);
  const preserveFocus = true;
  results.show(preserveFocus);
}
