/** Hands off just before a request, in the forks whose loop waits for no other event. */

import { setImmediate } from "node:timers/promises";
import type { Replacement } from "../../driver/component.ts";
import type { Context, Message } from "./api.ts";
import { inOrder, refusal, runTurn, sendTurn, turnInProgress } from "./events.ts";
import type { Fork } from "./fork.ts";
import { whenFit } from "./needs.ts";
import { addOverlay } from "./overlay.ts";
import { idleRoutes } from "./task.ts";

interface AgentEnd {
  messages: Message[];
  /** oh-my-pi only. */
  willContinue?: boolean;
}

export function handOffBetweenRequests(fork: Fork, measure: (ctx: Context) => Promise<void>): void {
  whenFit(fork, "context", async (_, ctx) => {
    // Side requests, such as the one for the note, pass through here too.
    if (ctx.isIdle() || turnInProgress.has(ctx.sessionManager.getSessionId())) return;
    // The newest messages are still on their way into the session.
    await setImmediate();
    await measure(ctx);
    const replace = (replacement: Replacement): void => addOverlay(fork.api, ctx.sessionManager, replacement);
    await sendTurn(fork, ctx, { tag: "paused" }, { replace, mayLeave: true });
  });

  fork.api.on("agent_end", async ({ messages, willContinue }: AgentEnd, ctx) => {
    const last = messages.findLast(({ role }) => role === "assistant");
    if (!last || last.stopReason === "aborted" || willContinue) return;
    const moment = last.stopReason === "error" ? refusal(last) : ({ tag: "finished" } as const);
    // The host may shut down meanwhile, and the last recording cannot start beside another task.
    await inOrder(ctx, async () => {
      await setImmediate();
      await measure(ctx);
      await runTurn(fork, ctx, moment, idleRoutes(fork, ctx));
    });
  });
}
