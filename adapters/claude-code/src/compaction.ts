/** Claude Code's own compaction, which Baton answers with a brief or else follows with one. */

import { type Host, Session } from "baton-context/driver";
import type { EngineInterface, On } from "claude-code";
import { guest, hostOf, sessionIn } from "./host.ts";
import { promptWithImages } from "./images.ts";
import { live } from "./live.ts";
import { appendNote } from "./note.ts";
import { liveSteps } from "./recent.ts";
import { type Compaction, replaceContext, restoresInstructions } from "./replacement.ts";

export function answerCompactions(on: On): void {
  on("session.compact", async ($, e, next) => {
    if (e.agentId) return next(e);
    const id = await $.session.id();
    // The model would write a summary ahead of time, which a handoff must wait for and then throws away.
    if (e.trigger === "precompute") return live.claimed.has(id) ? { skip: "baton" } : next(e);

    const compaction: Compaction = {
      messages: e.messages,
      instructions: e.instructions,
      signal: next.signal,
      runHosts: (instructions, messages) => next({ ...e, instructions, messages }),
    };
    // The host says `auto` at its trigger, after a refusal, and for a session that has lain idle.
    const cause = e.trigger !== "auto" ? "requested" : live.turn?.wasRefused ? "overflow" : "threshold";
    const isIdle = !live.turn;
    const session = new Session(guest, id, during($, compaction, hostOf($, id, next)));
    await session.compacting({ cause, goal: e.instructions || undefined, isIdle });
    const { result, carryOn } = compaction;
    if (carryOn && !live.turn) $.clock.after(0, () => $.prompt.submit({ text: carryOn }));
    if (result) return result;

    const hosts = await next(e);
    if (!hosts.skip)
      await sessionIn($, id, next).compacted({ inject: (text) => appendNote($, text) }, { isIdle });
    return hosts;
  });
}

/** The host, with what it can do only while it compacts. */
function during($: EngineInterface, compaction: Compaction, host: Host): Host {
  return {
    ...host,
    describe: async (task) => ({
      ...(await host.describe(task)),
      restoresInstructions: restoresInstructions(compaction),
    }),
    liveSteps: (maxBytes) => liveSteps($, compaction.messages, maxBytes),
    async carryImages({ count }) {
      compaction.request = await promptWithImages($, compaction.messages, count);
      return compaction.request !== undefined;
    },
    async replaceContext(replacement) {
      await replaceContext($, compaction, replacement);
      compaction.carryOn = replacement.carryOn;
    },
  };
}
