// Writes dist/: the bundle, the grammar and the licences.

import { build } from "esbuild";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

/** Writes the bundle, and returns the files that went into it. */
async function bundle() {
  const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

async function writeGrammar() {
  await build({ entryPoints: ["grammar/index.ts"], outfile: "out/grammar.mjs", bundle: true, format: "esm" });
  const { grammar } = await import("./out/grammar.mjs");
  writeFileSync("dist/snlog.tmLanguage.json", JSON.stringify(grammar, null, 2) + "\n");
}

/** The packages in the bundle ask that their notices go with it. */
function writeLicences(bundledFiles) {
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) {
    copyFileSync(`../../${name}`, `dist/${name}`);
  }
  const folders = new Set(bundledFiles.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (licence === undefined) {
      throw new Error(`${name} has no licence file`);
    }
    return `==== ${name} ${version} ====\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
  });
  writeFileSync("dist/THIRD-PARTY-NOTICES", notices.join("\n"));
}

for (const folder of ["dist", "out"]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
await writeGrammar();
writeLicences(await bundle());
