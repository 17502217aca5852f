/** What the guest is told of a session. */

import type { Description, Profile, Reading, Session } from "baton-context/driver";
import { type Api, type Context, RECALL_TOOL } from "./api.ts";
import { countedTokens } from "./entries.ts";
import type { Fork } from "./fork.ts";
import { isFit, lacks } from "./needs.ts";

export function describe(fork: Fork, ctx: Context): Description {
  // RPC mode claims a UI too, whether a person or a script is behind it.
  const isInTerminal = ctx.hasUI && process.stdin.isTTY === true;
  const lacking = lacks(fork, ctx);
  const basics: Description = {
    name: fork.name,
    version: fork.version,
    lacks: lacking,
    recallTool: RECALL_TOOL,
    audience: isInTerminal ? "interactive" : "script",
    title: fork.api.getSessionName?.(),
    transcript: { name: `${fork.name}:${ctx.sessionManager.getSessionId()}`, byRow: true },
  };
  if (!isFit(fork, ctx)) return basics;
  return {
    ...basics,
    audience: fork.isSubagent(ctx) ? "subagent" : basics.audience,
    profile: profile(fork.api, ctx),
    reading: reading(fork, ctx),
    // A switch drops queued prompts, and an extension cannot read them to carry them over.
    unavailable: {
      openSession: ctx.hasPendingMessages(),
      askModel: lacking.note.length > 0,
      draft: !isInTerminal,
    },
  };
}

export function reading(fork: Fork, ctx: Context): Reading {
  if (!isFit(fork, ctx)) return {};
  const window = ctx.model?.contextWindow || undefined;
  return { counted: countedTokens(ctx.sessionManager), window, wall: window && fork.wall(ctx, window) };
}

/** Sends the provider's latest count, if the present context has one. */
export async function measure(session: Session, fork: Fork, ctx: Context): Promise<void> {
  const figures = reading(fork, ctx);
  if (figures.counted) await session.usage(figures);
}

export function profile(api: Api, { model }: Context): Profile {
  const thinking = api.getThinkingLevel();
  return { model: model?.id, provider: model?.provider, endpoint: model?.baseUrl, thinking, extra: [] };
}
