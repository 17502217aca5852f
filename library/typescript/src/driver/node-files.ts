/** File access on Node and Bun. */

import type { Stats } from "node:fs";
import { lstat, mkdir, open, readdir, realpath, rename, rmdir, stat, unlink } from "node:fs/promises";
import { dirname } from "node:path";
import type { Files, Stat } from "./files.ts";

export const nodeFiles: Files = {
  async stat(path, options) {
    const stats = await (options?.followsLink ? stat : lstat)(path).catch(ignoring("ENOENT"));
    return stats && { kind: kindOf(stats), size: stats.size };
  },

  realPath: (path) => realpath(path),

  async read(path, offset, length) {
    const file = await open(path);
    try {
      const { size } = await file.stat();
      const buffer = new Uint8Array(Math.max(0, Math.min(length, size - offset)));
      const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  },

  async create(path, text) {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const file = await open(path, "wx", 0o600).catch(ignoring("EEXIST"));
    if (!file) return false;
    try {
      await file.writeFile(text);
      await file.sync();
    } catch (error) {
      // Its presence would count as a claim that somebody holds.
      await file.close();
      await unlink(path);
      throw error;
    }
    await file.close();
    return true;
  },

  rename,

  list: (path) => readdir(path),

  remove: (path, kind) => (kind === "folder" ? rmdir(path) : unlink(path)).catch(ignoring("ENOENT")),
};

function kindOf(stats: Stats): Stat["kind"] {
  if (stats.isSymbolicLink()) return "link";
  if (stats.isDirectory()) return "folder";
  return stats.isFile() ? "file" : "other";
}

function ignoring(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
