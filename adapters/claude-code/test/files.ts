/** A mod's `$.fs`, on the real disk. */

import * as fs from "node:fs/promises";
import { dirname } from "node:path";
import type { EngineInterface } from "claude-code";

export const files: EngineInterface["fs"] = {
  copy: (from, to) => fs.cp(from, to),
  exists: (path) =>
    fs.access(path).then(
      () => true,
      () => false,
    ),
  list: async (path) => (await fs.readdir(path).catch(failAsHost)).map((name) => ({ name })),
  read: async (path, { offset, length }) => ({
    base64: (await fs.readFile(path)).subarray(offset, offset + length).toString("base64"),
  }),
  remove: (path) => fs.rm(path, { recursive: true }).catch(failAsHost),
  rename: fs.rename,

  async stat(path) {
    const [stat, link, realPath] = await Promise.all([
      fs.stat(path),
      fs.lstat(path),
      fs.realpath(path),
    ]).catch(failAsHost);
    const kind = stat.isFile() ? "file" : stat.isDirectory() ? "dir" : "other";
    return { kind, size: stat.size, isLink: link.isSymbolicLink(), realPath };
  },

  async write(path, text) {
    const size = Buffer.byteLength(text);
    if (size > 4 << 20) throw new Error(`${path} refused: ${size} bytes is over the 4194304-byte limit`);
    await fs.mkdir(dirname(path), { recursive: true });
    try {
      await fs.writeFile(path, text, { flag: "wx" });
      return { isSet: true };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      return { isSet: false };
    }
  },
};

/** The host's errors end in their code. */
function failAsHost({ path, code }: NodeJS.ErrnoException): never {
  throw new Error(`${path}: ${code}`);
}
