/** Claude Code's own compaction, which Baton answers with a brief or else follows with one. */

import { type Host, Session, type Task } from "baton-context/driver";
import type { EngineInterface, On } from "claude-code";
import { guest, hostOf, sessionIn } from "./host.ts";
import { promptWithImages } from "./images.ts";
import { live } from "./live.ts";
import { show } from "./log.ts";
import { appendNote } from "./note.ts";
import { submitPrompt } from "./prompt.ts";
import { liveSteps } from "./recent.ts";
import { type PendingCompaction, replaceContext, restoresInstructions } from "./replacement.ts";
import { forgetLimits } from "./trigger.ts";

export function answerCompactions(on: On): void {
  on("session.compact", async ($, e, next) => {
    if (e.agentId) return next(e);
    const id = await $.session.id();
    // The model would write a summary ahead of time, which a handoff must wait for and then throws away.
    if (e.trigger === "precompute") return live.claimed.has(id) ? { skip: "baton" } : next(e);

    const compaction: PendingCompaction = {
      messages: e.messages,
      instructions: e.instructions,
      signal: next.signal,
      runHostCompaction: (instructions, messages) => next({ ...e, instructions, messages }),
    };
    // The host says `auto` at its trigger, after a refusal, and for a session that has lain idle.
    const cause = e.trigger !== "auto" ? "requested" : live.turn?.wasRefused ? "overflow" : "threshold";
    const isIdle = !live.turn;
    if (isIdle) forgetLimits();
    const replaced = Promise.withResolvers<void>();
    const host = hostDuringCompaction($, compaction, hostOf($, id, next), (task) => {
      // The handoff is on disk, and the turn's next event waits for what is left of the task: the journal and the
      // notice. So the host can finish its compaction meanwhile. Outside a turn, it might exit instead.
      if (isIdle) return;
      task.continueOn(hostOf($, id));
      replaced.resolve();
    });
    const ended = new Session(guest, id, host).compacting({
      cause,
      goal: e.instructions || undefined,
      isIdle,
    });
    await Promise.race([ended, replaced.promise]);
    const { result, carryOn } = compaction;
    if (carryOn && !live.turn) {
      $.clock.after(0, () => submitPrompt($, carryOn).catch((error) => show($, String(error))));
    }
    if (result) return result;

    const hostResult = await next(e);
    if (!hostResult.skip)
      await sessionIn($, id, next).compacted({ inject: (text) => appendNote($, text) }, { isIdle });
    return hostResult;
  });
}

/** The host, with what it can do only while it compacts. */
function hostDuringCompaction(
  $: EngineInterface,
  compaction: PendingCompaction,
  host: Host,
  onReplaced: (task: Task) => void,
): Host {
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
    async replaceContext(replacement, task) {
      await replaceContext($, compaction, replacement);
      compaction.carryOn = replacement.carryOn;
      onReplaced(task);
    },
  };
}
