// Builds the package in target/npm/, and packs it as target/typescript/baton-context-VERSION.tgz.
// An install from git takes the same folder, through the root package.json.

import { execSync } from "node:child_process";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { replaceEach } from "./replace.mjs";
import { version } from "./stamp.mjs";

const SOURCE = "library/typescript/src";
const PACKAGE = "target/npm";
const PACKED = "target/typescript";
const ENTRY_POINTS = {
  index: "index.ts",
  ai: "ai/index.ts",
  postgres: "postgres.ts",
  driver: "driver/index.ts",
  "driver-node": "driver/node.ts",
  "platform-embedded": "platform/embedded.ts",
  "platform-node": "platform/node.ts",
  "platform-workerd": "platform/workerd.ts",
};

async function bundle() {
  await build({
    entryPoints: Object.entries(ENTRY_POINTS).map(([out, path]) => ({ out, in: `${SOURCE}/${path}` })),
    outdir: PACKAGE,
    bundle: true,
    // The entry points share their code, and so one instance of the component.
    splitting: true,
    format: "esm",
    platform: "neutral",
    target: "es2022",
    loader: { ".wasm": "binary" },
    external: ["#platform", "./baton.core.wasm", "node:*", "ai", "pg"],
  });
  await cp("target/bindings/baton.core.wasm", `${PACKAGE}/baton.core.wasm`);
}

async function declareTypes() {
  execSync("tsc --project library/typescript", { stdio: "inherit" });
  for (const path of ["baton.d.ts", "interfaces"]) {
    await cp(`target/bindings/${path}`, `${PACKAGE}/types/bindings/${path}`, { recursive: true });
  }
  const component = `${PACKAGE}/types/driver/component.d.ts`;
  await writeFile(component, replaceEach(await readFile(component, "utf8"), "../../../../target/", "../"));
}

/** The root's manifest, without what only a clone needs. */
async function writeManifest() {
  const text = (await readFile("package.json", "utf8")).replaceAll(`./${PACKAGE}/`, "./");
  const { name, files, scripts, devDependencies, pi, ...rest } = JSON.parse(text);
  await writeFile(`${PACKAGE}/package.json`, `${JSON.stringify({ name, version, ...rest }, null, 2)}\n`);
}

for (const folder of [PACKAGE, PACKED]) {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
}
await bundle();
await declareTypes();
await writeManifest();
await cp("LICENSE", `${PACKAGE}/LICENSE`);
execSync(`npm pack ./${PACKAGE} --pack-destination ${PACKED} --loglevel=error`);
