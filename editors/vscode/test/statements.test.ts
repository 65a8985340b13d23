import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { assertScoped, tokenize } from "./tokenize";

const STATEMENT = "keyword.control.statement";

function read(file: string): string {
  return readFileSync(`../../${file}`, "utf8");
}

function filesIn(folder: string, extension: string): string[] {
  const files = readdirSync(`../../${folder}`, { recursive: true, encoding: "utf8" });
  return files.filter((file) => file.endsWith(extension)).map((file) => `${folder}/${file}`);
}

/** The floor shows when a change to the Rust source has left the pattern with nothing to find. */
function wordsIn(source: string, pattern: RegExp, atLeast: number): string[] {
  const words = source.match(pattern) ?? [];
  assert.ok(words.length >= atLeast, `${String(pattern)} finds only ${String(words.length)} words`);
  return words;
}

test("every command word of the lexer is known", async () => {
  const words = wordsIn(read("src/syntax/commands.rs"), /(?<=\bcommand\(\s*")[^"]+/g, 45);
  await assertScoped(words.join(" x\n"), STATEMENT, words);
});

test("every command word of the plugins is known", async () => {
  const source = filesIn("src/plugins", ".rs").map(read).join("\n");
  const words = wordsIn(source, /(?<=\bword: "|fn word\(&self\) -> &str \{\s*")[^"]+/g, 8);
  await assertScoped(words.join(" x\n"), STATEMENT, words);
});

test("only the commands of SNePS may be in capitals", async () => {
  const source = read("src/syntax/sneps_commands.rs");
  const words = wordsIn(source, /(?<=const SUPPORTED[^;]*[[,]\s*")[^"]+/g, 31).map((word) => word.toUpperCase());
  await assertScoped(words.join(" x\n"), STATEMENT, words);
  await assertScoped("Why.\nExpect.\nNormal?", STATEMENT, []);
});

test("a command may follow any statement's end", async () => {
  for (const before of ["", "\ufeff", "P(a). ", "P(a).", "a? ", "P(?x)? (3) ", "a! ", "a?? ", "clearkb. ", ". "]) {
    await assertScoped(`${before}why Q(b)`, STATEMENT, before.startsWith("clearkb") ? ["clearkb", "why"] : ["why"]);
  }
});

test("a command's word is a name anywhere else", async () => {
  const sources = ["P(ask).", "a =>\nload.", "P(a,\nwhy\n).", "ask(x).", "load => b.", "why and b."];
  for (const source of [...sources, "asking.", "ask.x.", "declare.  retract.  save?  reload!"]) {
    await assertScoped(source, STATEMENT, []);
  }
});

test("a command ends with its line, unless a bracket or a backslash continues it", async () => {
  await assertScoped("ask P(a) ; note\nwhy P(a)", STATEMENT, ["ask", "why"]);
  await assertScoped("ask P({a},\nload\n)\nwhy P(a)", STATEMENT, ["ask", "why"]);
  await assertScoped("ask a and \\ ; note\nload\nwhy P(a)", STATEMENT, ["ask", "why"]);
  await assertScoped("define-frame P(a.\nload ?)\nwhy P(a)", STATEMENT, ["define-frame", "why"]);
});

test("a bracket that is left open reaches only to the next terminator", async () => {
  await assertScoped("ask P(f(a\nQ(b).\nwhy Q(b)", STATEMENT, ["ask", "why"]);
});

test("clauses belong to their commands, outside brackets", async () => {
  const clause = "keyword.other.clause";
  const question = 'ask P(?x, limit) order-by ?x desc, ?y asc \\\n limit 2 per ?g into "a.csv"';
  await assertScoped(question, clause, ["order-by", "desc", "asc", "limit", "per", "into"]);
  await assertScoped("ask P(?x)? (3) order-by ?x", clause, ["order-by"]);
  await assertScoped("expect P(0.5) within 0.01", clause, ["within"]);
  await assertScoped("ask limit\nask per(a) and into\nwhy P(a) limit\nlimit => desc.", clause, []);
});

test("the last statement of each example ends", async () => {
  const files = filesIn("rules", ".snlog");
  assert.notEqual(files.length, 0);
  for (const file of files) {
    assert.equal((await tokenize(read(file))).isOpen, false, file);
  }
});
