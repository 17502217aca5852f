// Runs the library's and the adapters' test/*.test.ts, or those whose paths hold an argument.
// Arguments that start with `--` go to Node.
// Node 20 cannot run TypeScript, so each is bundled into target/test/, beside the guest's module.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { copyFile, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { build } from "esbuild";

const OUT = "target/test";

const options = process.argv.slice(2).filter((word) => word.startsWith("--"));
const filters = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const entryPoints = {};
const adapters = (await readdir("adapters")).map((name) => `adapters/${name}`);
for (const part of ["library/typescript", ...adapters]) {
  const folder = `${part}/test`;
  for (const file of existsSync(folder) ? await readdir(folder) : []) {
    const path = `${folder}/${file}`;
    const isChosen = filters.length === 0 || filters.some((filter) => path.includes(filter));
    if (isChosen && file.endsWith(".test.ts"))
      entryPoints[`${basename(part)}-${basename(file, ".ts")}`] = path;
  }
}
const bundles = Object.keys(entryPoints).map((name) => `${OUT}/${name}.js`);
if (bundles.length === 0) throw new Error(`no test's path holds ${filters.join(" or ")}`);

await rm(OUT, { recursive: true, force: true });
await build({
  entryPoints,
  outdir: OUT,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  loader: { ".wasm": "binary" },
  sourcemap: true,
});
await copyFile("target/bindings/baton.core.wasm", `${OUT}/baton.core.wasm`);

// No test may meet the developer's own store or settings.
const home = await mkdtemp(join(tmpdir(), "baton-test-"));
const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("BATON_"));
const env = { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home };
const words = ["--enable-source-maps", "--test", "--test-reporter=spec", ...options, ...bundles];
const { status } = spawnSync(process.execPath, words, { env, stdio: "inherit" });
await rm(home, { recursive: true, force: true });
process.exitCode = status ?? 1;
