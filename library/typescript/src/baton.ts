/** The options that an application's sessions share. */

import { platform } from "#platform";
import {
  checkOptions,
  checkRetain,
  checkStore,
  checkText,
  checkWindow,
  idleText,
  mistake,
} from "./arguments.ts";
import { ask, type Caller } from "./caller.ts";
import { wording } from "./driver/component.ts";
import { BatonError } from "./error.ts";
import { FolderStore } from "./folder-store.ts";
import { Session } from "./session.ts";
import type { Store } from "./store.ts";

const DEFAULT_FOLDER = "~/.baton-context";
const MAX_EXPIRY_STEPS = 10_000;

export interface BatonOptions {
  /** The model's context window, in tokens. Without it, each `prepare` must give one. */
  window?: number | undefined;
  /** By default the folder `~/.baton-context`. With no file system there is none, and no session has an id. */
  store?: Store | undefined;
  /** The days for which the store keeps an unused session. It is saved in the store, where it is 30 at first. */
  retain?: number | "forever" | undefined;
  /**
   * The pause after which a large session's next prompt goes out with a brief, since the provider's cache is cold by
   * then: `"off"` (the default), `"on"` (an hour), or a time such as `"90m"`.
   */
  idle?: string | boolean | undefined;
  /** Takes each warning, such as why the store failed. By default `console.warn`. */
  log?: ((warning: string) => void) | undefined;
}

/** Cheap to make: all share one instance of the component. */
export class Baton {
  readonly #caller: Caller;
  readonly #window: number | undefined;

  constructor(options: BatonOptions = {}) {
    checkOptions(options, ["window", "store", "retain", "idle", "log"]);
    const { window, store = defaultStore(), retain, log = (warning) => console.warn(warning) } = options;
    if (window !== undefined) checkWindow(window);
    if (store !== undefined) checkStore(store);
    if (retain !== undefined) checkRetain(retain);
    if (typeof log !== "function") throw mistake("log", "a function", log);
    const idle = idleText(options.idle);
    this.#caller = store ? { store, retain, idle, log } : { idle, log };
    this.#window = window;
  }

  /**
   * Sessions recall each other only if they name one `scope`, such as their user's id. A session is in the scope of
   * its latest request alone. One with no id stores nothing and shares nothing.
   */
  session(id: string | null | undefined, options: { scope?: string | null | undefined } = {}): Session {
    checkOptions(options, ["scope"]);
    const [sessionId, scope] = [id ?? undefined, options.scope ?? undefined];
    if (sessionId !== undefined) checkText("a session's id", sessionId);
    if (scope !== undefined) checkText("scope", scope);
    if (this.#caller.store) return new Session({ ...this.#caller, sessionId, scope }, this.#window);
    if (scope)
      throw new Error("a scope needs a store, and this runtime has no file system: give Baton a store");
    return new Session(this.#caller, this.#window);
  }

  /**
   * Removes the sessions that are past retention, and gives their number. Rejects with a `BatonError` if the store
   * fails.
   */
  async expire(): Promise<number> {
    if (!this.#caller.store) return 0;
    let removed = 0;
    for (let steps = 0; steps < MAX_EXPIRY_STEPS; steps += 1) {
      const answer = await ask(this.#caller, "expire", {});
      if (answer.failed) throw new BatonError(answer.text);
      const step: { sessions: number; has_more: boolean } = JSON.parse(answer.text);
      removed += step.sessions;
      if (!step.has_more) return removed;
    }
    throw new BatonError(wording.library_expiry_endless);
  }
}

function defaultStore(): Store | undefined {
  return platform.disk && new FolderStore(DEFAULT_FOLDER);
}
