/** The answer to `describe`. */

import { realpath } from "node:fs/promises";
import type { Ability, Profile, Reading, Situation } from "../../driver/component.ts";
import { environment, repositories, storePath } from "../../driver/node.ts";
import { type Api, type Context, RECALL_TOOL } from "./api.ts";
import { countedTokens } from "./entries.ts";
import type { Fork } from "./fork.ts";
import { facts, isFit } from "./needs.ts";

export async function situation(fork: Fork, ctx: Context, abilities: Ability[]): Promise<Situation> {
  const project = await realpath(ctx.cwd);
  const isUsable = isFit(fork, ctx);
  return {
    host: { name: fork.name, abilities, recallTool: RECALL_TOOL, storePath, extra: facts(fork, ctx) },
    audience: isUsable && fork.isSubagent(ctx) ? "subagent" : isInTerminal(ctx) ? "interactive" : "script",
    project,
    title: fork.api.getSessionName?.(),
    transcript: { name: `${fork.name}:${ctx.sessionManager.getSessionId()}`, byRow: true },
    profile: isUsable ? profile(fork.api, ctx) : { extra: [] },
    reading: reading(fork, ctx),
    environment: environment(),
    extra: await repositories.describe(project),
  };
}

export function reading(fork: Fork, ctx: Context): Reading {
  if (!isFit(fork, ctx)) return {};
  const window = ctx.model?.contextWindow || undefined;
  return { counted: countedTokens(ctx.sessionManager), window, wall: window && fork.wall(ctx, window) };
}

export function profile(api: Api, { model }: Context): Profile {
  const thinking = api.getThinkingLevel();
  return { model: model?.id, provider: model?.provider, endpoint: model?.baseUrl, thinking, extra: [] };
}

/** RPC mode claims a UI too, whether a person or a script is behind it. */
export function isInTerminal(ctx: Context): boolean {
  return ctx.hasUI && process.stdin.isTTY === true;
}
