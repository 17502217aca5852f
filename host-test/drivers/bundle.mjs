// Binds typescript.ts to ./target/baton.wasm, as ./target/bindings/shim.mjs.
// The working folder is a scratch one, so that any component can be tested.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "../../library/typescript/scripts/generate.mjs";

const scratchBindings = {
  name: "scratch-bindings",
  setup: (bundler) =>
    bundler.onResolve({ filter: /bindings\/baton\.js$/ }, () => ({
      path: resolve("target/bindings/baton.js"),
    })),
};

await build({
  entryPoints: [fileURLToPath(new URL("typescript.ts", import.meta.url))],
  outfile: "target/bindings/shim.mjs",
  bundle: true,
  format: "esm",
  platform: "node",
  plugins: [scratchBindings],
});
