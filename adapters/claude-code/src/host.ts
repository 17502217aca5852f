/** Claude Code as the session object sees it. Each hook has a `$` of its own, so each makes its own host. */

import { type Description, Guest, type Host, type Question, Session } from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import type { Hook } from "./budget.ts";
import { showGauge } from "./display.ts";
import { live } from "./live.ts";
import { logForDebugging, show } from "./log.ts";
import { modMachine } from "./machine.ts";
import { liveSteps } from "./recent.ts";
import { awaitRows, caughtUpTranscript, rowReader, transcriptPath } from "./transcript.ts";
import { hasTrigger, type Limits, moveTrigger, readLimits } from "./trigger.ts";

export const RECALL_TOOL = "mcp__baton__recall";

/** Longer context reaches the model as a preview and a path. */
const INJECT_LIMIT = 100_000;

export const guest = new Guest();

/** For an event that this hook waits for. */
export function sessionIn($: EngineInterface, id: string, hook: Hook): Session {
  return new Session(guest, id, hostOf($, id, hook));
}

/** For a recording, which has no use for the limits, and has waited for the transcript before it starts. */
export function recordingOf($: EngineInterface, id: string): Session {
  const readRows = rowReader($);
  return new Session(guest, id, {
    ...hostOf($, id),
    describe: () => describe($, {}),
    readTranscript: async (span) => readRows(await transcriptPath($), span),
  });
}

/** What the host can do at any moment. Without a `hook`, there is no limit on time. */
export function hostOf($: EngineInterface, id: string, hook?: Hook): Host {
  const readRows = rowReader($, hook);
  return {
    machine: modMachine($, hook),
    folder: () => $.session.root(),
    describe: () => describe($, readLimits($)),
    async isSaved() {
      // Rows that are not there yet go with the next recording.
      await awaitRows($).catch((error) => logForDebugging($, `could not wait for the transcript: ${error}`));
      // After `/clear`, the transcript is another session's.
      return id === (await $.session.id());
    },
    readTranscript: async (span) => readRows(await caughtUpTranscript($), span),
    liveSteps: async (maxBytes) => liveSteps($, await $.session.messages(), maxBytes),
    notify: ({ text }) => show($, text),
    reply: ({ text }) => show($, text),
    showStatus: (text) => showGauge($, text),
    askModel: (question) => askModel($, question),
    moveTrigger: (tokens) => moveTrigger($, tokens),
    claimCompaction: ({ isClaimed }) => (isClaimed ? live.claimed.add(id) : live.claimed.delete(id)),
  };
}

async function describe($: EngineInterface, limits: Partial<Limits> | Promise<Limits>): Promise<Description> {
  const [{ window, wall }, usage, path, surfaces, { version }, model] = await Promise.all([
    limits,
    $.session.usage(),
    transcriptPath($),
    $.session.surfaces(),
    $.session.version(),
    $.session.model(),
  ]);
  return {
    name: "claude-code",
    version,
    audience: surfaces.length > 0 ? "interactive" : "script",
    title: live.title,
    transcript: path ? { name: path, byRow: false } : undefined,
    profile: { model, extra: [] },
    reading: { counted: usage.context.tokens, window, wall },
    injectLimit: INJECT_LIMIT,
    recallTool: live.lacksRecallTool ? undefined : RECALL_TOOL,
    unavailable: { moveTrigger: !hasTrigger() },
  };
}

async function askModel($: EngineInterface, { prompt, timeoutMs }: Question): Promise<string> {
  const late = new AbortController();
  const timer = $.clock.after(timeoutMs, () => late.abort());
  const reply = await $.model.fork({ prompt }, { signal: late.signal }).finally(() => timer.cancel());
  if (!reply.isAnswered) throw new Error(late.signal.aborted ? "timed out" : reply.reason);
  return reply.text;
}
