// Builds everything in a clone, as `npm install git+URL` and `pi install git:URL` need.
// BATON_COMPONENT may name a baton.wasm of the same version, which spares the Rust build.

import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";

const run = (command) => execSync(command, { stdio: "inherit" });

// pi leaves out devDependencies, and as dependencies the build's tools would reach each user of the library.
if (!existsSync("node_modules/esbuild"))
  run("npm install --include=dev --ignore-scripts --no-save --no-audit --no-fund");
if (process.env.BATON_COMPONENT) await cp(process.env.BATON_COMPONENT, "target/baton.wasm");
else run("cargo xtask build");
run("npm run build");
