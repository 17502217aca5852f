/** Hands off just before a request, in the forks whose loop waits for no other event. */

import { setImmediate } from "node:timers/promises";
import type { Session } from "baton-context/driver";
import type { Context, Message } from "./api.ts";
import { whenFit } from "./needs.ts";
import { addOverlay } from "./overlay.ts";
import { sessionOf, whileIdle } from "./session.ts";
import { leavingRun } from "./successor.ts";
import type { Variant } from "./variant.ts";

interface AgentEnd {
  messages: Message[];
  /** oh-my-pi only. */
  willContinue?: boolean;
}

type Measure = (session: Session, variant: Variant, ctx: Context) => Promise<void>;

export function handOffBetweenRequests(variant: Variant, measure: Measure): void {
  whenFit(variant, "context", async (_, ctx) => {
    const session = sessionOf(variant, ctx);
    // Side requests, such as the one for the note, pass through here too.
    if (ctx.isIdle() || session.isBusy) return;
    // The newest messages are still on their way into the session.
    await setImmediate();
    await measure(session, variant, ctx);
    await session.paused({
      replaceContext: (replacement) => addOverlay(variant.api, ctx.sessionManager, replacement),
      ...leavingRun(variant, ctx),
    });
  });

  variant.api.on("agent_end", async ({ messages, willContinue }: AgentEnd, ctx) => {
    const last = messages.findLast(({ role }) => role === "assistant");
    if (!last || last.stopReason === "aborted" || willContinue) return;
    // The host does not wait for this event, and may shut down meanwhile.
    await sessionOf(variant, ctx).inOrder(async (session) => {
      await setImmediate();
      await measure(session, variant, ctx);
      const handlers = { ...whileIdle(variant, ctx), ...leavingRun(variant, ctx) };
      if (last.stopReason === "error") await session.refused({ message: last.errorMessage ?? "" }, handlers);
      else await session.finished(handlers);
    });
  });
}
