/** The machine as a mod has it: through the host's calls, with no `process` and no `node:` modules. */

import {
  type Files,
  FolderStore,
  instantiatePolicy,
  type Machine,
  type Store,
  storeFolder,
  Unsupported,
  wording,
} from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import { audienceVariable } from "./agent-sdk.ts";
import { type Hook, requireTime } from "./budget.ts";
import { modFiles, rememberingFolders } from "./files.ts";
import { logForDebugging } from "./log.ts";

/** The share of a hook's time that a read of the store must leave. */
const STORE_RESERVE = 1 / 8;
/** The same for a user's file, of which a brief must still be made. */
const USER_FILE_RESERVE = 1 / 2;
/** Parsing 5 MiB takes about a quarter of a hook's time, so a file over 10 MiB is refused at once. */
const MAX_USER_FILE_BYTES = 10 << 20;

let ownId: Promise<number | undefined> | undefined;

export function modMachine($: EngineInterface, hook?: Hook): Machine {
  let store: Promise<Store> | undefined;
  return {
    load: async () => instantiatePolicy(await compile($)),
    store: () => (store ??= openStore($, hook)),
    after: (delayMs, callback) => $.clock.after(delayMs, callback),
    files: filesWithinTime($, hook),
    home: () => homePath($),
    environment: () => readEnvironment($),
    processId: () => processId($),
    log: (text) => logForDebugging($, text),
    async isAlive(id) {
      if (!(await processId($))) throw new Unsupported();
      return $.fs.exists(`/proc/${id}`);
    },
  };
}

/** Compiles the guest. An old Claude Code has no `$.wasm`, which shows only as a TypeError when it is called. */
async function compile($: EngineInterface): Promise<WebAssembly.Module> {
  try {
    return await $.wasm.compile("./baton.core.wasm");
  } catch (error) {
    if (typeof WebAssembly !== "undefined" || !(error instanceof TypeError)) throw error;
    throw new Error(wording.too_old.replace("{version}", (await $.session.version()).version));
  }
}

/** Only a large file that the user takes is read past its start. */
function filesWithinTime($: EngineInterface, hook: Hook | undefined): Files {
  const files = modFiles($);
  const read: Files["read"] = async (path, offset, length) => {
    if (offset > 0) {
      requireTime(hook, USER_FILE_RESERVE, wording.file_too_slow_for_a_mod);
      const size = (await files.stat(path))?.size ?? 0;
      if (size > MAX_USER_FILE_BYTES) throw new Error(wording.file_too_slow_for_a_mod);
    }
    return files.read(path, offset, length);
  };
  return { ...files, read };
}

async function openStore($: EngineInterface, hook: Hook | undefined): Promise<Store> {
  const [chosen, home] = await Promise.all([$.env.get("BATON_HOME"), homePath($)]);
  const files = rememberingFolders(modFiles($));
  const read: Files["read"] = (path, offset, length) => {
    requireTime(hook, STORE_RESERVE);
    return files.read(path, offset, length);
  };
  return new FolderStore({ ...files, read }, storeFolder(chosen, home));
}

async function homePath($: EngineInterface): Promise<string | undefined> {
  // A mod is not told its system. WSL may inherit `USERPROFILE`, and Git Bash sets `HOME`.
  const isWindows = !(await $.session.root()).startsWith("/");
  return (isWindows && (await $.env.get("USERPROFILE"))) || (await $.env.get("HOME"));
}

/** A mod can read only the variables that its source spells out. */
async function readEnvironment($: EngineInterface): Promise<Record<string, string | undefined>> {
  const variables = {
    BATON_AUDIENCE: audienceVariable($),
    BATON_BUDGET: $.env.get("BATON_BUDGET"),
    BATON_ENABLED: $.env.get("BATON_ENABLED"),
    BATON_HOME: $.env.get("BATON_HOME"),
    BATON_IDLE: $.env.get("BATON_IDLE"),
    BATON_KEEP: $.env.get("BATON_KEEP"),
    BATON_MODE: $.env.get("BATON_MODE"),
    BATON_NOTE: $.env.get("BATON_NOTE"),
    BATON_PROJECT: $.env.get("BATON_PROJECT"),
    BATON_RECEIPT: $.env.get("BATON_RECEIPT"),
    BATON_REMEMBER: $.env.get("BATON_REMEMBER"),
    BATON_SCOPE: $.env.get("BATON_SCOPE"),
    BATON_TARGET: $.env.get("BATON_TARGET"),
    BATON_THRESHOLD: $.env.get("BATON_THRESHOLD"),
  };
  const entries = Object.entries(variables).map(async ([name, value]) => [name, await value]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Only Linux, with its `/proc`, can tell a mod of processes. */
function processId($: EngineInterface): Promise<number | undefined> {
  ownId ??= $.fs.stat("/proc/self", { resolve: true }).then(
    ({ realPath }) => Number(/^\/proc\/(\d+)$/.exec(realPath ?? "")?.[1]) || undefined,
    () => undefined,
  );
  return ownId;
}
