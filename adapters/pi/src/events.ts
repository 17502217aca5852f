/** Sends the guest its three kinds of event. */

import type { Moment, Pair } from "../../driver/component.ts";
import { stamp } from "../../driver/event.ts";
import type { Context, Message } from "./api.ts";
import type { Fork } from "./fork.ts";
import { reading } from "./situation.ts";
import { type Routes, Task } from "./task.ts";

/** By session, the turn event that is being handled. oh-my-pi and Arcane do not wait for all of them. */
export const turnInProgress = new Map<string, Promise<void>>();

export async function sendUsage(fork: Fork, ctx: Context, figures = reading(fork, ctx)): Promise<void> {
  if (!figures.counted && !figures.estimated) return;
  const val = { stamp: stamp(ctx.sessionManager.getSessionId()), reading: figures, extra: [] };
  await new Task(fork, ctx, {}).run({ tag: "usage", val });
}

export async function sendTurn(
  fork: Fork,
  ctx: Context,
  moment: Moment,
  routes: Routes = {},
  extra: Pair[] = [],
): Promise<void> {
  const session = ctx.sessionManager.getSessionId();
  const handled = Promise.resolve(turnInProgress.get(session)).then(() =>
    new Task(fork, ctx, routes).run({ tag: "turn", val: { stamp: stamp(session), moment, extra } }),
  );
  turnInProgress.set(session, handled);
  await handled;
  if (turnInProgress.get(session) === handled) turnInProgress.delete(session);
}

export function sendCommand(fork: Fork, ctx: Context, line: string, routes: Routes): Promise<void> {
  const base = { stamp: stamp(ctx.sessionManager.getSessionId()), extra: [] };
  return new Task(fork, ctx, routes).run({ tag: "command", val: { ...base, line, style: "text" } });
}

export function refusal({ errorMessage = "" }: Message): Moment {
  return { tag: "refused", val: { message: errorMessage } };
}
