/** Performs `read-file` and `write-file`, on the files that a user names in a command. */

import type { Span } from "./component.ts";
import { type Files, type Rows, readFileRows, replaceFile } from "./files.ts";
import type { Host, Task } from "./host.ts";
import { STARTS_AT_HOME } from "./rules.ts";

/** Nothing reaches the disk before the last part, so a task that ends early leaves no file to clear away. */
const earlierParts = new WeakMap<Task, string>();

/** Undefined if the file is not there. */
export async function readUserFile(files: Files, path: string, span: Span): Promise<Rows | undefined> {
  const found = await files.stat(path, { followsLink: true });
  if (!found) return undefined;
  // A pipe or a device might never end.
  if (found.kind !== "file") throw new Error(`${path} is not a regular file`);
  return readFileRows(files, path, span);
}

export async function writeUserFile(
  files: Files,
  path: string,
  part: { text: string; hasMore: boolean },
  task: Task,
): Promise<void> {
  const text = (earlierParts.get(task) ?? "") + part.text;
  earlierParts.delete(task);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const [parent, found] = await Promise.all([files.stat(folder, { followsLink: true }), files.stat(path)]);
  if (parent?.kind !== "folder") throw new Error(`there is no folder ${folder}`);
  // The rename would put a file in the place of a link or a device.
  if (found && found.kind !== "file") throw new Error(`${path} is not a regular file`);
  if (part.hasMore) earlierParts.set(task, text);
  else await replaceFile(files, path, text);
}

/** The path that the user typed, from the root and with `/` between its names. */
export async function fullPath(typed: string, host: Host): Promise<string> {
  const folder = await host.folder();
  const isWindows = !folder.startsWith("/");
  const withSlashes = (path: string) => (isWindows ? path.replaceAll("\\", "/") : path);
  const path = withSlashes(typed);
  if (STARTS_AT_HOME.test(path)) {
    const home = await host.machine.home?.();
    if (!home) throw new Error("no home folder is known: give a full path");
    return withSlashes(home) + path.slice(1);
  }
  const isFull = path.startsWith("/") || (isWindows && /^[a-z]:/i.test(path));
  return isFull ? path : `${withSlashes(folder)}/${path}`;
}
