// Gives oh-my-pi's bundle in FOLDER the packages in MODULES, which an older version installed.

import { mkdir, symlink, writeFile } from "node:fs/promises";

const [modules, folder] = process.argv.slice(2);
const [older, addon] = [modules, `${folder}/node_modules`].map((root) => `${root}/@oh-my-pi/pi-natives`);
// The bundle imports these too. They serve Apple's models, completions, diagrams and virtual files.
const NEWER_NAMES = `appleFmAvailability appleFmCancel appleFmGenerate renderMermaidAscii TextPredictor
  ShellFsFileType ShellFsMissing ShellFsOp ShellFsResolve`.split(/\s+/);

await mkdir(addon, { recursive: true });
const exports = { ".": "./index.js", "./*": "./*.js" };
await writeFile(`${addon}/package.json`, JSON.stringify({ type: "module", exports }));
for (const name of ["index", "clipboard", "vcs"]) {
  const standIns = name === "index" ? NEWER_NAMES.map((each) => `export function ${each}() {}`) : [];
  await writeFile(
    `${addon}/${name}.js`,
    [`export * from "${older}/native/${name}.js";`, ...standIns].join("\n"),
  );
}
for (const name of ["@babel", "puppeteer-core"])
  await symlink(`${modules}/${name}`, `${folder}/node_modules/${name}`);
