/** The main conversation's prompts, steps and turns. Subagents are left to the host. */

import { countTokens, type Session } from "baton-context/driver";
import type { EngineInterface, ModelUsage, On } from "claude-code";
import { recordingOf, sessionIn } from "./host.ts";
import { live } from "./live.ts";
import { sessionAtRest } from "./routes.ts";
import { forgetLimits, type Limits, readLimits, readLimitsAhead } from "./trigger.ts";

const FROM_THE_USER = ["composer", "bridge", "sdk"];

let lastModel: string | undefined;

export function followTurns(on: On): void {
  on("prompt.submit", async ($, e, next) => {
    if (!FROM_THE_USER.includes(e.origin.kind)) return next(e);
    live.hasUnseenPrompt = e.turnId !== undefined;
    forgetLimits();
    // At a launch, the host answers this while the guest is still being compiled.
    readLimitsAhead($);
    const injected: string[] = [];
    await sessionIn($, await $.session.id(), next).prompted({ inject: (text) => injected.push(text) });
    await live.recallTool;
    return next(injected.length > 0 ? { ...e, context: [...(e.context ?? []), ...injected] } : e);
  });

  on("turn.start", (_, e, next) => {
    if (e.agentId) return next(e);
    live.turn = { id: e.turnId, over: Promise.withResolvers(), wasRefused: false };
    live.turnsStarted += 1;
    live.hasFailed = false;
    live.mayBeRewound = false;
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId) return yield* next(e);
    // A turn's first request does not wait for this.
    const id = $.session.id();
    if (e.index > 0) await sessionAtRest($, await id, next).paused();
    live.hasUnseenPrompt = false;
    live.mayHaveUnwrittenRows = true;
    if (lastModel && lastModel !== e.model) forgetLimits();
    lastModel = e.model;
    readLimitsAhead($);
    void id.then((session) => recordingOf($, session).recordSoon("working"));
    const result = yield* next(e);
    // A tool may run for long, and the process may be killed meanwhile.
    recordingOf($, await id).recordSoon("working");
    if (live.turn) live.turn.wasRefused = !result.usage;
    if (!result.usage) return result;
    // Under an organization's guard, only its own mods hear the host's requests.
    live.canAnswerSummaries &&= live.hasHeardARequest;
    await measure($, result.usage, await readLimits($), sessionIn($, await id, next));
    // A turn's first reply can still lower the wall.
    if (e.index === 0) forgetLimits();
    return result;
  });

  on("turn.complete", async ($, e, next) => {
    if (e.agentId) return next(e);
    const id = $.session.id();
    live.turn?.over.resolve();
    live.turn = undefined;
    forgetLimits();
    if (e.reason === "answer") await sessionAtRest($, await id, next).finished();
    if (e.reason === "error") {
      live.hasFailed = true;
      const error = (await $.session.messages()).at(-1);
      await sessionAtRest($, await id, next).refused({ message: error?.text ?? "" });
    }
    const activity = e.reason === "aborted" ? "stopped" : "waiting";
    live.mayBeRewound = activity === "stopped" && live.inTerminal;
    // A headless run may exit as soon as this hook returns.
    if (live.inTerminal) recordingOf($, await id).recordSoon(activity);
    else await recordingOf($, await id).record(activity);
    return next(e);
  });
}

async function measure(
  $: EngineInterface,
  usage: ModelUsage,
  { window, wall }: Limits,
  session: Session,
): Promise<void> {
  // Where the provider loops on its own side, as with the advisor, a step's usage is the sum of its passes over the
  // context. A mod is not shown the passes, but the host's own figure is that of the last.
  const { context } = await $.session.usage();
  const counted = countTokens({ input: context.tokens, output: usage.output_tokens });
  await session.usage({ counted, window, wall });
}
