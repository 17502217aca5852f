/** Opens a fresh session. */

import type { Opening, Successor } from "../../driver/component.ts";
import { type Block, type CommandContext, customMessage } from "./api.ts";
import type { Fork } from "./fork.ts";
import { profile } from "./situation.ts";

let newestFork: Fork;

/** pi loads its extensions anew for each session, and the old session's API then throws. */
export function noteLoaded(fork: Fork): void {
  newestFork = fork;
}

/** Switches to an empty session, and gives the handles that work in it. */
export async function switchSession(
  fork: Fork,
  ctx: CommandContext,
): Promise<{ fork: Fork; ctx: CommandContext } | undefined> {
  let handles = { fork, ctx };
  const { cancelled } = await ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    async withSession(fresh) {
      handles = { fork: newestFork, ctx: fresh };
    },
  });
  return cancelled ? undefined : handles;
}

export async function seed(
  { api }: Fork,
  ctx: CommandContext,
  successor: Successor,
  images: Block[],
): Promise<Opening> {
  api.sendMessage(customMessage(successor.brief));
  if (images.length > 0) api.sendMessage(customMessage(images));
  await api.setSessionName?.(successor.title);
  // pi falls back to the model and level that it was started with. The others keep both.
  const { provider = "", model: id = "", thinking } = successor.profile;
  const model = ctx.modelRegistry.find(provider, id);
  if (model && (ctx.model?.provider !== provider || ctx.model.id !== id)) await api.setModel(model);
  if (thinking && api.getThinkingLevel() !== thinking) api.setThinkingLevel(thinking);
  const session = ctx.sessionManager.getSessionId();
  return { session, profile: profile(api, ctx), prompted: false, extra: [] };
}
