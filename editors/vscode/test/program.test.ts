import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { findProgram, type Places } from "../src/program";

const home = mkdtempSync(path.join(tmpdir(), "belfrog-"));
const start = process.cwd();
after(() => {
  process.chdir(start);
  rmSync(home, { recursive: true });
});

function write(file: string, mode = 0o755): string {
  const whole = path.join(home, file);
  mkdirSync(path.dirname(whole), { recursive: true });
  writeFileSync(whole, "", { mode });
  return whole;
}

const installed = write("bin/belfrog");
const built = write("project/target/belfrog");
write("project/belfrog");
write("text/belfrog", 0o644);
write("folders/belfrog/file");
const project = path.join(home, "project");
process.chdir(project);

function places(folders: string[], trustedFolder?: string): Places {
  return { searchPath: folders.join(path.delimiter), home, trustedFolder };
}

test("a bare name is the first program of that name on the PATH", () => {
  const folders = ["missing", "text", "folders", "bin", "project"].map((folder) => path.join(home, folder));
  assert.deepEqual(findProgram("belfrog", places(folders)), { program: installed });
});

test("a bare name is not taken from the working folder, even a trusted one", () => {
  assert.deepEqual(findProgram("belfrog", places(["", ".", "target"], project)), {
    problem: 'There is no program "belfrog" on the PATH.',
  });
});

test("a relative path needs a trusted folder", () => {
  assert.deepEqual(findProgram("target/belfrog", places([], project)), { program: built });
  assert.ok("problem" in findProgram("target/belfrog", places([])));
  assert.ok("problem" in findProgram("./belfrog", places([])));
});

test("a path from the root or from home needs no trust", () => {
  assert.deepEqual(findProgram(installed, places([])), { program: installed });
  assert.deepEqual(findProgram("~/bin/belfrog", places([])), { program: installed });
  assert.deepEqual(findProgram(`${installed}2`, places([])), { problem: `There is no program at "${installed}2".` });
});
