/** The answer to `describe`. */

import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Ability, Audience, Profile, Reading, Situation } from "../../driver/component.ts";
import { type Api, type Context, RECALL_TOOL } from "./api.ts";
import { countedTokens } from "./entries.ts";
import type { Fork } from "./fork.ts";

export const storePath = resolve(process.env.BATON_HOME || join(homedir(), ".baton"));

export async function situation(fork: Fork, ctx: Context, abilities: Ability[]): Promise<Situation> {
  return {
    host: { name: fork.name, abilities, recallTool: RECALL_TOOL, storePath, extra: [] },
    audience: audience(fork, ctx),
    project: await realpath(ctx.cwd),
    title: fork.api.getSessionName?.(),
    transcript: { name: `${fork.name}:${ctx.sessionManager.getSessionId()}`, byRow: true },
    profile: profile(fork.api, ctx),
    reading: reading(fork, ctx),
    environment: Object.entries(process.env)
      .filter(([name]) => name.startsWith("BATON_"))
      .map(([name, value = ""]) => ({ name, value })),
    extra: [],
  };
}

export function reading(fork: Fork, ctx: Context): Reading {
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

function audience(fork: Fork, ctx: Context): Audience {
  if (fork.isSubagent(ctx)) return "subagent";
  return isInTerminal(ctx) ? "interactive" : "script";
}
