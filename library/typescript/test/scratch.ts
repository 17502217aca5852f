/** Folders for one test, for every adapter's tests. */

import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const MAX_POLLS = 2000;
const POLL_MS = 10;

// A recording may outlast its test, so the folders stay until the process ends.
const root = realpathSync(mkdtempSync(join(tmpdir(), "baton-scratch-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A working folder that is empty, and the path of a store that is not there yet. */
export function scratch(): { project: string; store: string } {
  const folder = mkdtempSync(join(root, "test-"));
  mkdirSync(join(folder, "project"));
  return { project: join(folder, "project"), store: join(folder, "store") };
}

/** The text of the store's files whose names match. One that goes while this reads is left out. */
export function storedText(store: string, name = /^log\b/): string {
  const unlessGone = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      return undefined;
    }
  };
  const entries = unlessGone(() => readdirSync(store, { recursive: true, withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.isFile() && name.test(entry.name))
    .map((entry) => unlessGone(() => readFileSync(join(entry.parentPath, entry.name), "utf8")))
    .join("\n");
}

/** Waits for work in the background. */
export async function until(isSo: () => unknown): Promise<void> {
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    if (await isSo()) return;
    await setTimeout(POLL_MS);
  }
  throw new Error(`it never came about that ${isSo}`);
}
