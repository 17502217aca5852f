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

/** Runs `work` after the session's earlier turn events, and before its later ones. */
export async function inOrder(ctx: Context, work: () => Promise<void>): Promise<void> {
  const session = ctx.sessionManager.getSessionId();
  const handled = Promise.resolve(turnInProgress.get(session)).then(work);
  // The caller gets the failure, and later events must not.
  const settled = handled.catch(() => {});
  turnInProgress.set(session, settled);
  await settled;
  if (turnInProgress.get(session) === settled) turnInProgress.delete(session);
  return handled;
}

/** For a caller that is already `inOrder`. */
export function runTurn(
  fork: Fork,
  ctx: Context,
  moment: Moment,
  routes: Routes = {},
  extra: Pair[] = [],
): Promise<void> {
  const val = { stamp: stamp(ctx.sessionManager.getSessionId()), moment, extra };
  return new Task(fork, ctx, routes).run({ tag: "turn", val });
}

export const sendTurn: typeof runTurn = (fork, ctx, ...rest) =>
  inOrder(ctx, () => runTurn(fork, ctx, ...rest));

export function sendCommand(fork: Fork, ctx: Context, line: string, routes: Routes): Promise<void> {
  const base = { stamp: stamp(ctx.sessionManager.getSessionId()), extra: [] };
  return new Task(fork, ctx, routes).run({ tag: "command", val: { ...base, line, style: "text" } });
}

export function refusal({ errorMessage = "" }: Message): Moment {
  return { tag: "refused", val: { message: errorMessage } };
}
