// Runs the built grammar with the libraries that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const FILE = "dist/snlog.tmLanguage.json";

const loading = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(FILE, "utf8"), FILE)),
}).loadGrammar("source.snlog");

/** Each token with its innermost scope, and whether the last statement is left open. */
export async function tokenize(source: string) {
  const grammar = await loading;
  assert.ok(grammar);
  const tokens = [];
  let state = INITIAL;
  for (const line of source.split(/\r?\n/)) {
    const result = grammar.tokenizeLine(line, state);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      tokens.push({ text: line.slice(startIndex, endIndex), scope: scopes.at(-1) ?? "" });
    }
    state = result.ruleStack;
  }
  return { tokens, isOpen: state.depth > 1 };
}

/** Asserts that just these texts have the scope, or one below it. */
export async function assertScoped(source: string, scope: string, expected: string[]) {
  const { tokens } = await tokenize(source);
  const found = tokens.filter((token) => token.scope.startsWith(`${scope}.`)).map((token) => token.text);
  assert.deepEqual(found, expected, `${scope} in ${JSON.stringify(source)} is ${JSON.stringify(found)}`);
}
