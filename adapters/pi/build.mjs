// Makes target/packages/pi/, which needs no other package at run time.

import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";
import { copyStamped } from "../../library/typescript/scripts/stamp.mjs";

const out = "target/packages/pi";

await rm(out, { recursive: true, force: true });
await build({
  entryPoints: ["adapters/pi/src/index.ts"],
  outdir: out,
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["@oh-my-pi/*"],
});
await copyStamped("adapters/pi/package.json", `${out}/package.json`);
await copyFile("target/bindings/baton.core.wasm", `${out}/baton.core.wasm`);
await copyFile("LICENSE", `${out}/LICENSE`);
