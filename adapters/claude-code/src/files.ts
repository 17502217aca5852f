/** File access in a mod, which has no `node:fs`. */

import { type Files, wording } from "baton-context/driver";
import type { EngineInterface } from "claude-code";

export function modFiles($: EngineInterface): Files {
  return {
    async stat(path, options) {
      const stat = await $.fs.stat(path).catch(ignoreMissing);
      if (!stat) return undefined;
      const kind = stat.kind === "dir" ? "folder" : stat.kind;
      return { kind: stat.isLink && !options?.followsLink ? "link" : kind, size: stat.size };
    },

    realPath: async (path) => (await $.fs.stat(path, { resolve: true })).realPath ?? path,

    async read(path, offset, length) {
      const { base64 } = await $.fs.read(path, { as: "bytes", offset, length });
      return Uint8Array.fromBase64(base64);
    },

    create: async (path, text) => (await $.fs.write(path, text, { ifVersion: 0 }).catch(explainLimit)).isSet,

    rename: (from, to) => $.fs.rename(from, to),

    list: async (path) => ((await $.fs.list(path).catch(ignoreMissing)) ?? []).map((entry) => entry.name),

    remove: (path) => $.fs.remove(path).catch(ignoreMissing),
  };
}

/**
 * Looks at each folder once, for the store of one hook. The store checks every folder on the way to a key, and for
 * each look Claude Code resolves every part of the path. Writing makes a folder anew, and one that is gone lists as empty.
 */
export function rememberingFolders(files: Files): Files {
  const folders = new Set<string>();
  return {
    ...files,
    async stat(path) {
      if (folders.has(path)) return { kind: "folder", size: 0 };
      const stat = await files.stat(path);
      if (stat?.kind === "folder") folders.add(path);
      return stat;
    },
    remove(path, kind) {
      folders.delete(path);
      return files.remove(path, kind);
    },
  };
}

/** Claude Code 2.1.358 writes at most 4 MiB to a file, and cannot append. Only an export is ever larger. */
function explainLimit(error: Error): never {
  throw error.message.endsWith("-byte limit") ? new Error(wording.file_too_large_for_a_mod) : error;
}

function ignoreMissing(error: Error): undefined {
  if (!error.message.endsWith("ENOENT")) throw error;
}
