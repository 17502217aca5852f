/** What the guest is told of a session. */

import type { Description, Profile, Reading, Session } from "baton-context/driver";
import { type Api, type Context, RECALL_TOOL } from "./api.ts";
import { countedTokens } from "./entries.ts";
import { isFit, lacks } from "./needs.ts";
import type { Variant } from "./variant.ts";

export function describe(variant: Variant, ctx: Context): Description {
  // RPC mode claims a UI too, whether a person or a script is behind it.
  const isInTerminal = ctx.hasUI && process.stdin.isTTY === true;
  const lacking = lacks(variant, ctx);
  const basics: Description = {
    name: variant.name,
    version: variant.version,
    lacks: lacking,
    recallTool: RECALL_TOOL,
    audience: isInTerminal ? "interactive" : "script",
    title: variant.api.getSessionName?.(),
    transcript: { name: `${variant.name}:${ctx.sessionManager.getSessionId()}`, byRow: true },
  };
  if (!isFit(variant, ctx)) return basics;
  return {
    ...basics,
    audience: variant.isSubagent(ctx) ? "subagent" : basics.audience,
    profile: profile(variant.api, ctx),
    reading: reading(variant, ctx),
    // A switch drops queued prompts, and an extension cannot read them to carry them over.
    unavailable: {
      openSession: ctx.hasPendingMessages(),
      askModel: lacking.note.length > 0,
      draft: !isInTerminal,
    },
  };
}

export function reading(variant: Variant, ctx: Context): Reading {
  if (!isFit(variant, ctx)) return {};
  const window = ctx.model?.contextWindow || undefined;
  return { counted: countedTokens(ctx.sessionManager), window, wall: window && variant.wall(ctx, window) };
}

/** Sends the provider's latest count, if the present context has one. */
export async function measure(session: Session, variant: Variant, ctx: Context): Promise<void> {
  const figures = reading(variant, ctx);
  if (figures.counted) await session.usage(figures);
}

export function profile(api: Api, { model }: Context): Profile {
  const thinking = api.getThinkingLevel();
  return { model: model?.id, provider: model?.provider, endpoint: model?.baseUrl, thinking, extra: [] };
}
