/** Finds the git repository that a folder is in, without running git. */

import type { Pair } from "./component.ts";
import type { Files } from "./files.ts";

const POINTER_BYTES = 4096;

/** The pairs `repository` and `branch` of a situation's `extra`. Outside git there are none. */
export async function describeRepository(files: Files, folder: string): Promise<Pair[]> {
  const read = async (path: string): Promise<string> => {
    if ((await files.stat(path).catch(() => undefined))?.kind !== "file") return "";
    return new TextDecoder().decode(await files.read(path, 0, POINTER_BYTES)).trim();
  };
  const parts = folder.split(/[/\\]/);
  while (parts.length > 0 && !(await files.stat(`${parts.join("/")}/.git`).catch(() => undefined)))
    parts.pop();
  if (parts.length === 0) return [];

  const top = parts.join("/");
  const own = resolve(top, (await read(`${top}/.git`)).replace("gitdir: ", "") || ".git");
  // A downloaded folder could name any repository, but only a real worktree is named by it in turn.
  const isWorktree = resolve(own, await read(`${own}/gitdir`)) === `${top}/.git`;
  const main = (isWorktree && /^(.*?)(?:\/\.git)?\/worktrees\/[^/]+$/.exec(own)?.[1]) || top || "/";
  const branch = /^ref: refs\/heads\/(.+)/.exec(await read(`${own}/HEAD`))?.[1] ?? "";
  return [
    { name: "repository", value: folder.startsWith("/") ? main : main.replaceAll("/", "\\") },
    { name: "branch", value: branch },
  ];
}

/** A mod of Claude Code's has no `node:path`. */
function resolve(base: string, path: string): string {
  const parts: string[] = [];
  for (const part of (/^(\/|\w:)/.test(path) ? path : `${base}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}
