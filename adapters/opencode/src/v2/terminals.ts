/** The terminals, as the server's half sees them. */

import { nodeMachine } from "baton-context/driver/node";
import type { Context } from "./api.ts";
import { CHANNEL, type Events, type Showing } from "./channel.ts";

export interface Terminals {
  /** Whether somebody has this session on their screen. */
  isShowing(session: string): boolean;
  send<Name extends keyof Events>(name: Name, data: Events[Name]): Promise<void>;
}

export async function connectTerminals(context: Context): Promise<Terminals> {
  const { isAlive } = nodeMachine();
  const shown = new Map<number, string>();
  const { events } = await context.rpc.register(CHANNEL, {
    async showing({ processId, session }: Showing) {
      if (session) shown.set(processId, session);
      else shown.delete(processId);
      return {};
    },
  });
  await events.emit("started", {});
  return {
    // A terminal that was killed could not say that it has left.
    isShowing: (session) => [...shown].some(([processId, id]) => id === session && isAlive?.(processId)),
    send: (name, data) => events.emit(name, data),
  };
}
