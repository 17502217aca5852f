/**
 * Replaces the context. Where it can, it goes through Claude Code's own compaction, since only that
 * restores skills, the plan and rules, runs the user's hooks, and forgets which files were read.
 */

import type { Replacement } from "baton-context/driver";
import type { EngineInterface, SessionCompactResult, SessionMessage } from "claude-code";
import { live } from "./live.ts";
import { logForDebugging } from "./log.ts";
import { withoutBatonsText } from "./sent.ts";
import { Summary } from "./summary.ts";
import { briefRow, entriesOf, isThinking, tailOf } from "./tail.ts";
import { leaveFilesBehind } from "./unseen.ts";

/** A compaction that the host is about to make. */
export interface PendingCompaction {
  readonly messages: readonly SessionMessage[];
  readonly instructions?: string;
  readonly signal: AbortSignal;
  /** Has the host work out its own result, which takes effect only if the hook returns it. */
  runHostCompaction(instructions: string, messages: readonly SessionMessage[]): Promise<SessionCompactResult>;
  /** The prompt that is kept for its images. */
  request?: SessionMessage;
  /** What the hook should return, once the guest has asked for a replacement. */
  result?: SessionCompactResult;
  carryOn?: string;
}

/** The host may refuse to compact a conversation in which the agent has spoken only once. */
export function restoresInstructions({ messages }: PendingCompaction): boolean {
  const earlier = entriesOf(messages).slice(0, -tailOf(messages).length);
  return live.canAnswerSummaries && earlier.some((row) => row.role === "assistant");
}

export async function replaceContext(
  $: EngineInterface,
  compaction: PendingCompaction,
  { brief, keepLast }: Replacement,
): Promise<void> {
  const messages = await withoutBatonsText($, compaction.messages);
  const steps = keepLast > 0 ? entriesOf(messages).slice(-keepLast) : [];
  const { request } = compaction;
  const kept = request && !steps.includes(request) ? [request, ...steps] : steps;
  const summary = new Summary(brief);
  const hostResult = live.canAnswerSummaries
    ? await compactWith($, summary, compaction, messages)
    : undefined;
  if (hostResult?.skip !== undefined) {
    compaction.result = hostResult;
    throw new Error(hostResult.skip);
  }
  const [first, ...rest] = hostResult?.messages ?? [];
  if (!first) {
    leaveFilesBehind(compaction.messages);
    compaction.result = { messages: [briefRow(brief), ...kept] };
    return;
  }
  // The host may have had a summary ready, or its request may have gone past the mod to the model.
  const opening = summary.isIn(first.text) ? [first] : [briefRow(brief), first];
  const isSame = (row: SessionMessage, hostRow: SessionMessage) =>
    row.handle ? row.handle === hostRow.handle : row.text === hostRow.text;
  const earlier = kept.filter((row) => !rest.some((hostRow) => isSame(row, hostRow)));
  // What the host restores hangs on its last row, so that one always stays.
  const latest = rest.filter((row) => !isThinking(row) || row === rest.at(-1));
  compaction.result = { ...hostResult, messages: [...opening, ...earlier, ...latest] };
}

/** Undefined if the host finds the conversation too short to compact. */
async function compactWith(
  $: EngineInterface,
  summary: Summary,
  compaction: PendingCompaction,
  messages: readonly SessionMessage[],
): Promise<SessionCompactResult | undefined> {
  live.summary = summary;
  const hostResult = await compaction
    .runHostCompaction(summary.marked(compaction.instructions), messages)
    .catch((error) => {
      // The brief has left the skills and the plan to the host, so a plain replacement would lose them.
      if (restoresInstructions(compaction)) throw error;
      logForDebugging($, `could not go through the host's compaction: ${error}`);
      return undefined;
    });
  compaction.signal.throwIfAborted();
  return hostResult;
}
