// Finds the server's program. Left to itself, the system might take it from the workspace: Windows looks in the
// working folder first, and so does any system with `.` or an empty entry on its PATH.

import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

export interface Places {
  /** The value of PATH. */
  searchPath: string;
  home: string;
  /** Where a relative path starts. An untrusted workspace gives none. */
  trustedFolder: string | undefined;
}

export type Search = { program: string } | { problem: string };

const IS_WINDOWS = process.platform === "win32";

/** The absolute path of the program that a setting names. */
export function findProgram(name: string, places: Places): Search {
  if (path.basename(name) === name) {
    const folders = places.searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
    const files = folders.map((folder) => path.join(folder, name));
    return firstProgram(files, `There is no program "${name}" on the PATH.`);
  }
  const file = absolute(name, places);
  if (file === undefined) {
    return { problem: `The relative path "${name}" needs a trusted workspace folder to start from.` };
  }
  return firstProgram([file], `There is no program at "${file}".`);
}

function absolute(name: string, { home, trustedFolder }: Places): string | undefined {
  if (path.isAbsolute(name)) {
    return name;
  }
  if (name.startsWith("~/") || name.startsWith(`~${path.sep}`)) {
    return path.join(home, name.slice(2));
  }
  return trustedFolder === undefined ? undefined : path.join(trustedFolder, name);
}

function firstProgram(files: string[], problem: string): Search {
  const program = files.flatMap((file) => (IS_WINDOWS ? [`${file}.exe`, file] : [file])).find(isProgram);
  return program === undefined ? { problem } : { program };
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
