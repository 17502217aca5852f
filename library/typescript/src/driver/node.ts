/** `baton-context/driver/node`: the usual set-up on Node and Bun. */

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { debuglog } from "node:util";
import { instantiatePolicy, type Policy } from "./component.ts";
import { FolderStore } from "./folder-store.ts";
import type { Machine } from "./host.ts";
import { nodeFiles } from "./node-files.ts";
import { storeFolder } from "./rules.ts";

export { nodeFiles };

/** This process, with the guest's module beside the bundle, and the store where `variables` put it. */
export function nodeMachine(variables: Readonly<Record<string, string | undefined>> = process.env): Machine {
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
    log: (text) => debuglog("baton")("%s", text),
  };
}

function isAlive(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch {
    return false;
  }
}

/** Makes an instance from the module that lies beside the bundle. */
async function loadPolicy(): Promise<Policy> {
  const core = await readFile(new URL("baton.core.wasm", import.meta.url));
  return instantiatePolicy(await WebAssembly.compile(core));
}
