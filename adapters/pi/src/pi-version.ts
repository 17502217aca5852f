/** pi hands an extension no version, so it is read from the manifest of the program that runs. */

import { readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";

/** The script lies this many folders below the manifest, at most. */
const MAX_DEPTH = 4;

/** Undefined where another program embeds pi. */
export async function piVersion(): Promise<string | undefined> {
  // In pi's single binary the script is no file, and the manifest lies beside the binary.
  let path = await realpath(process.argv[1] ?? "").catch(() => process.execPath);
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    path = dirname(path);
    const manifest = await readFile(join(path, "package.json"), "utf8")
      .then((text): { name?: string; version?: string } => JSON.parse(text))
      .catch(() => undefined);
    if (manifest?.name?.endsWith("/pi-coding-agent")) return manifest.version;
  }
  return undefined;
}
