/** Answers the host's own compaction, in pi and oh-my-pi. */

import type { CompactionCause, Replacement } from "baton-context/driver";
import { type Context, NAME } from "./api.ts";
import type { Fork } from "./fork.ts";
import { lastMessages } from "./live.ts";
import { whenFit } from "./needs.ts";
import { addAfterSummary } from "./outgoing.ts";
import { activeOverlay, addOverlay } from "./overlay.ts";
import { sessionOf } from "./session.ts";
import { measure, reading } from "./situation.ts";
import { awaitingCommand } from "./successor.ts";

interface BeforeCompact {
  preparation: { tokensBefore: number };
  customInstructions?: string;
  /** pi only. */
  reason?: string;
}

interface Cut {
  summary: string;
  firstKeptEntryId: string | undefined;
}

const CAUSES: Record<string, CompactionCause> = {
  manual: "requested",
  threshold: "threshold",
  overflow: "overflow",
};

export function answerCompactions(fork: Fork): void {
  // oh-my-pi gives its reason in an event of its own, and none for the user's command.
  let announced: string | undefined;
  let hasAnsweredShake = false;
  fork.api.on(
    "auto_compaction_start",
    async ({ reason, action }: { reason: string; action: string }, ctx) => {
      announced = reason;
      // On overflow 18.2.3 first "shakes" old results out of the session, and asks no extension.
      if (action !== "shake" || reason !== "overflow") return;
      const replaceContext = (replacement: Replacement): void => {
        addOverlay(fork.api, ctx.sessionManager, replacement);
        hasAnsweredShake = true;
      };
      await sessionOf(fork, ctx).compacting({ cause: "overflow" }, { replaceContext });
    },
  );
  fork.api.on("turn_start", () => {
    hasAnsweredShake = false;
  });
  fork.api.on("auto_compaction_end", () => {
    announced = undefined;
  });

  let isOurs = false;
  whenFit(fork, "session_before_compact", async (event: BeforeCompact, ctx) => {
    if (awaitingCommand.size > 0 && !fork.isSubagent(ctx)) return { cancel: true };
    const cause = CAUSES[event.reason ?? announced ?? "manual"] ?? "other";
    const isMoot = hasAnsweredShake || (cause === "threshold" && isBelowWall(fork, ctx));
    const cut = (isMoot && overlayAsCut(ctx)) || (await handOff(fork, ctx, cause, event.customInstructions));
    isOurs = cut !== undefined;
    return cut && { compaction: { ...cut, tokensBefore: event.preparation.tokensBefore } };
  });
  fork.api.on("session_compact", async (_, ctx) => {
    if (isOurs) return;
    await sessionOf(fork, ctx).compacted({ inject: (text) => addAfterSummary(fork.api, text) });
  });
}

/** A host may reach its wall only by counting what an overlay hides. */
function isBelowWall(fork: Fork, ctx: Context): boolean {
  const { counted = 0, wall = 0 } = reading(fork, ctx);
  return counted < wall;
}

function overlayAsCut(ctx: Context): Cut | undefined {
  const overlay = activeOverlay(ctx.sessionManager);
  return overlay && { summary: overlay.brief, firstKeptEntryId: overlay.firstKeptId ?? overlay.id };
}

async function handOff(
  fork: Fork,
  ctx: Context,
  cause: CompactionCause,
  goal: string | undefined,
): Promise<Cut | undefined> {
  let cut: Cut | undefined;
  const replaceContext = ({ brief, keepLast }: Replacement): void => {
    const [firstKept] = lastMessages(ctx.sessionManager, keepLast);
    // To keep nothing, the cut must name an entry that holds no message.
    if (!firstKept) fork.api.appendEntry(`${NAME}-cut`, {});
    cut = { summary: brief, firstKeptEntryId: (firstKept ?? ctx.sessionManager.getLeafEntry())?.id };
  };
  const session = sessionOf(fork, ctx);
  await measure(session, fork, ctx);
  await session.compacting({ cause, goal }, { replaceContext });
  return cut;
}
