// Makes target/packages/opencode/, which needs only what the host brings at run time.

import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";
import { copyStamped } from "../../library/typescript/scripts/stamp.mjs";

const out = "target/packages/opencode";

await rm(out, { recursive: true, force: true });
await build({
  entryPoints: ["adapters/opencode/src/server.ts", "adapters/opencode/src/tui.ts"],
  outdir: out,
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["@opentui/solid", "solid-js", "bun:sqlite", "effect/Schema"],
});
await copyStamped("adapters/opencode/package.json", `${out}/package.json`);
await copyFile("target/bindings/baton.core.wasm", `${out}/baton.core.wasm`);
await copyFile("LICENSE", `${out}/LICENSE`);
