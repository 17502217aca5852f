// Cargo.toml alone holds Baton's version. Hosts go by a manifest's to decide whether to update.

import { readFile, writeFile } from "node:fs/promises";

export const [, version] = (await readFile("Cargo.toml", "utf8")).match(/^version = "(.+)"/m);

export async function copyStamped(manifest, destination) {
  const { name, ...rest } = JSON.parse(await readFile(manifest, "utf8"));
  await writeFile(destination, `${JSON.stringify({ name, version, ...rest }, null, 2)}\n`);
}
