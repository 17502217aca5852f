/** What the sessions of one working folder share. */

import type { Guest } from "baton-context/driver";
import type { Context } from "./api.ts";
import type { Callers } from "./callers.ts";
import type { Revive } from "./context.ts";
import type { History } from "./database.ts";
import type { Limits } from "./limits.ts";
import type { Terminals } from "./terminals.ts";

/** What the host's runtime provides beside its plugin API. */
export interface Runtime {
  /** Undefined if the database cannot be read. Baton then says so, and does nothing. */
  history: History | undefined;
  revive: Revive;
  /** The server outlives the command that started it, and serves later ones too. */
  isService: boolean;
}

export interface Instance extends Runtime {
  context: Context;
  guest: Guest;
  callers: Callers;
  limits: Limits;
  terminals: Terminals;
}
