/** File access as the driver needs it, and the effects that read a project or a transcript. */

import type { Outcome, Span } from "./component.ts";
import { MAX_EFFECT_BYTES } from "./limits.ts";

export const PROJECT_SETTINGS_BYTES = 65_537;

export interface Stat {
  kind: "file" | "folder" | "link" | "other";
  size: number;
}

export interface Files {
  /** Follows a link at the end of the path only if told to. Undefined if nothing is there. */
  stat(path: string, options?: { followsLink: true }): Promise<Stat | undefined>;
  /** With links resolved as far as the host allows. Rejects if nothing is there. */
  realPath(path: string): Promise<string>;
  /** Gives fewer bytes than `length` only at the end of the file. */
  read(path: string, offset: number, length: number): Promise<Uint8Array>;
  /** Creates a private file and its folders, for one caller alone. False if it was there already. */
  create(path: string, text: string): Promise<boolean>;
  /** Replaces `to` in one step. */
  rename(from: string, to: string): Promise<void>;
  list(path: string): Promise<string[]>;
  /** Removes a file, a link or an empty folder, if it is still there. */
  remove(path: string, kind: Stat["kind"]): Promise<void>;
}

export function content(bytes: Uint8Array): Outcome {
  return { tag: "content", val: { data: { tag: "bytes", val: { bytes } } } };
}

/** Writes aside and renames, so that a reader finds the old text or the new. */
export async function replaceFile(files: Files, path: string, text: string): Promise<void> {
  const aside = `${path.slice(0, path.lastIndexOf("/"))}/.${crypto.randomUUID()}`;
  try {
    await files.create(aside, text);
    await files.rename(aside, path);
  } catch (error) {
    // The first error is the one that explains the failure.
    await files.remove(aside, "file").catch(() => undefined);
    throw error;
  }
}

/** Performs `read-project-settings`. */
export async function readProjectSettings(files: Files, project: string): Promise<Outcome> {
  const path = `${project}/.baton.json`;
  const stat = await files.stat(path, { followsLink: true });
  if (!stat) return { tag: "missing" };
  // A cloned project could link this name to a pipe, which would never end.
  if (stat.kind !== "file") throw new Error(`${path} is not a regular file`);
  return content(await files.read(path, 0, PROJECT_SETTINGS_BYTES));
}

/** A part of the transcript. */
export interface Rows {
  bytes: Uint8Array;
  /** The position of what follows. */
  next: number;
  /** Nothing follows, for now. */
  isLast: boolean;
  /** Where a rewind writes no row: the id of the row at which the conversation now ends, or "" if none is left. */
  liveRow?: string;
}

/** Reads from a transcript that is a file. Undefined if it is not there. */
export async function readFileRows(files: Files, path: string, span: Span): Promise<Rows | undefined> {
  // One byte more than is handed over shows whether anything follows.
  const [position, length] = [Number(span.position), Math.min(span.maxBytes, MAX_EFFECT_BYTES - 1)];
  const read = await files.read(path, position, length + 1).catch(async (error) => {
    if (await files.stat(path)) throw error;
  });
  if (!read) return undefined;
  const bytes = read.subarray(0, length);
  return { bytes, next: position + bytes.length, isLast: read.length <= length };
}
