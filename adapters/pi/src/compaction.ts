/** Answers the host's own compaction, in pi and oh-my-pi. */

import type { CompactionCause, Replacement } from "baton-context/driver";
import { type Context, NAME } from "./api.ts";
import { lastMessages } from "./live.ts";
import { whenFit } from "./needs.ts";
import { addAfterSummary } from "./outgoing.ts";
import { activeOverlay, addOverlay } from "./overlay.ts";
import { sessionOf } from "./session.ts";
import { measure, reading } from "./situation.ts";
import { awaitingCommand } from "./successor.ts";
import type { Variant } from "./variant.ts";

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

export function answerCompactions(variant: Variant): void {
  // oh-my-pi gives its reason in an event of its own, and none for the user's command.
  let announced: string | undefined;
  let hasAnsweredShake = false;
  variant.api.on(
    "auto_compaction_start",
    async ({ reason, action }: { reason: string; action: string }, ctx) => {
      announced = reason;
      // On overflow 18.2.3 first "shakes" old results out of the session, and asks no extension.
      if (action !== "shake" || reason !== "overflow") return;
      const replaceContext = (replacement: Replacement): void => {
        addOverlay(variant.api, ctx.sessionManager, replacement);
        hasAnsweredShake = true;
      };
      await sessionOf(variant, ctx).compacting({ cause: "overflow" }, { replaceContext });
    },
  );
  variant.api.on("turn_start", () => {
    hasAnsweredShake = false;
  });
  variant.api.on("auto_compaction_end", () => {
    announced = undefined;
  });

  let isOurs = false;
  whenFit(variant, "session_before_compact", async (event: BeforeCompact, ctx) => {
    if (awaitingCommand.size > 0 && !variant.isSubagent(ctx)) return { cancel: true };
    const cause = CAUSES[event.reason ?? announced ?? "manual"] ?? "other";
    const isMoot = hasAnsweredShake || (cause === "threshold" && isBelowWall(variant, ctx));
    const cut =
      (isMoot && overlayAsCut(ctx)) || (await handOff(variant, ctx, cause, event.customInstructions));
    isOurs = cut !== undefined;
    return cut && { compaction: { ...cut, tokensBefore: event.preparation.tokensBefore } };
  });
  variant.api.on("session_compact", async (_, ctx) => {
    if (isOurs) return;
    await sessionOf(variant, ctx).compacted({ inject: (text) => addAfterSummary(variant.api, text) });
  });
}

/** A host may reach its wall only by counting what an overlay hides. */
function isBelowWall(variant: Variant, ctx: Context): boolean {
  const { counted = 0, wall = 0 } = reading(variant, ctx);
  return counted < wall;
}

function overlayAsCut(ctx: Context): Cut | undefined {
  const overlay = activeOverlay(ctx.sessionManager);
  return overlay && { summary: overlay.brief, firstKeptEntryId: overlay.firstKeptId ?? overlay.id };
}

async function handOff(
  variant: Variant,
  ctx: Context,
  cause: CompactionCause,
  goal: string | undefined,
): Promise<Cut | undefined> {
  let cut: Cut | undefined;
  const replaceContext = ({ brief, keepLast }: Replacement): void => {
    const [firstKept] = lastMessages(ctx.sessionManager, keepLast);
    // To keep nothing, the cut must name an entry that holds no message.
    if (!firstKept) variant.api.appendEntry(`${NAME}-cut`, {});
    cut = { summary: brief, firstKeptEntryId: (firstKept ?? ctx.sessionManager.getLeafEntry())?.id };
  };
  const session = sessionOf(variant, ctx);
  await measure(session, variant, ctx);
  await session.compacting({ cause, goal }, { replaceContext });
  return cut;
}
