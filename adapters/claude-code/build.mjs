// Builds target/packages/claude-code/: a plugin that is its own marketplace.

import { cp, rm } from "node:fs/promises";
import { build } from "esbuild";
import { copyStamped } from "../../library/typescript/scripts/stamp.mjs";

const PACKAGE = "target/packages/claude-code";

await rm(PACKAGE, { recursive: true, force: true });
await cp("adapters/claude-code/plugin", PACKAGE, { recursive: true });
await copyStamped(`${PACKAGE}/.claude-plugin/plugin.json`, `${PACKAGE}/.claude-plugin/plugin.json`);
await cp("LICENSE", `${PACKAGE}/LICENSE`);
await cp("target/bindings/baton.core.wasm", `${PACKAGE}/hooks/baton.core.wasm`);
await build({
  entryPoints: ["adapters/claude-code/src/register.ts"],
  outfile: `${PACKAGE}/hooks/register.js`,
  bundle: true,
  format: "esm",
});
