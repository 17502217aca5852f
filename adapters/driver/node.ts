/** The usual set-up on Node and Bun. */

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { instantiatePolicy, type Outcome, type Pair, type Policy } from "./component.ts";
import { FolderStore } from "./folder-store.ts";
import type { Machine } from "./host.ts";
import { nodeFiles } from "./node-files.ts";
import { Repositories } from "./repository.ts";
import { storeFolder } from "./rules.ts";

/** This process, with the guest's module beside the bundle, and the store where `variables` put it. */
export function nodeMachine(variables: NodeJS.ProcessEnv = process.env): Machine {
  const store = new FolderStore(nodeFiles, resolve(storeFolder(variables.BATON_HOME, homedir())));
  return {
    load: loadPolicy,
    store: () => store,
    after(delayMs, callback) {
      const timer = setTimeout(callback, delayMs);
      return { cancel: () => clearTimeout(timer) };
    },
    files: nodeFiles,
    home: homedir,
    environment: () => variables,
    processId: () => process.pid,
    isAlive,
  };
}

function isAlive(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch {
    return false;
  }
}

/** @deprecated Use `nodeMachine`, as for all that follows. */
export const storePath = resolve(storeFolder(process.env.BATON_HOME, homedir()));

export const repositories = new Repositories(nodeFiles, homedir());

/** Makes an instance from the module that lies beside the bundle. */
export async function loadPolicy(): Promise<Policy> {
  const core = await readFile(new URL("baton.core.wasm", import.meta.url));
  return instantiatePolicy(await WebAssembly.compile(core));
}

/** This process's `BATON_` variables. */
export function environment(): Pair[] {
  return Object.entries(process.env)
    .filter(([name]) => name.startsWith("BATON_"))
    .map(([name, value = ""]) => ({ name, value }));
}

/** Performs `find-process`. */
export function findProcess(id: number): Outcome {
  if (!Number.isInteger(id) || id <= 0) return { tag: "unsupported" };
  try {
    process.kill(id, 0);
    return { tag: "done" };
  } catch {
    return { tag: "missing" };
  }
}
