import assert from "node:assert/strict";
import { test } from "node:test";
import language from "../language-configuration.json";
import manifest from "../package.json";

test("an untrusted workspace can change no setting", () => {
  const { supported, restrictedConfigurations } = manifest.capabilities.untrustedWorkspaces;
  assert.equal(supported, "limited");
  assert.deepEqual(restrictedConfigurations, Object.keys(manifest.contributes.configuration.properties));
});

test("a word is a whole name or variable", () => {
  const word = new RegExp(language.wordPattern.pattern, `${language.wordPattern.flags}g`);
  const words = ["X-ray", "?long-name", "to.city", "café", "16R", "?a", "?b", "end"];
  assert.deepEqual("X-ray(?long-name, to.city, café, 16R, ?a-?b) => end.".match(word), words);
});
