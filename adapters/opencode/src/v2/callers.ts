/**
 * The environment of the command that opened a session. Plugins run in a background service, which keeps the
 * environment of whoever started it. Each `opencode` command sends its own for the session's shell commands, and the
 * only way for a plugin to see that is the hook before a shell starts. So Baton calls the shell tool with a comment,
 * and ends the call in that hook. No process starts, and nothing is stored.
 */

import type { Context, ShellLaunch } from "./api.ts";

export type Variables = Record<string, string>;

/** It is in the service's own environment alone, which the host falls back on. */
const MARK = "OPENCODE_BATON_SERVICE";

export class Callers {
  readonly #context: Context;
  /** By its command, each call that is under way, and the environment that it has met. */
  readonly #calls = new Map<string, ShellLaunch["env"] | undefined>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** The hook. It throws only for Baton's own calls. */
  beforeShell({ command, env }: ShellLaunch): void {
    if (!this.#calls.has(command)) return;
    this.#calls.set(command, { ...env });
    throw new Error("Baton has read the environment, and runs nothing");
  }

  /** The `BATON_` variables. Undefined if no client has sent its environment. Throws if the host does not tell. */
  async variablesOf(sessionID: string): Promise<Variables | undefined> {
    const shell = (await this.#context.tool.list()).find(({ name }) => name === "shell");
    const command = `# baton ${crypto.randomUUID()}`;
    this.#calls.set(command, undefined);
    process.env[MARK] = "1";
    // The call fails also when all goes well, since `beforeShell` ends it.
    const cause = await shell?.execute({ command }, { sessionID }).catch((error: unknown) => error);
    const env = this.#calls.get(command);
    this.#calls.delete(command);
    if (this.#calls.size === 0) delete process.env[MARK];
    if (!env) throw new Error("the shell tool did not give a session's environment", { cause });
    return env[MARK] ? undefined : batonVariables(env);
  }
}

export function batonVariables(env: ShellLaunch["env"]): Variables {
  const own = Object.entries(env).filter(([name]) => name.startsWith("BATON_"));
  return Object.fromEntries(own.map(([name, value = ""]) => [name, value]));
}
