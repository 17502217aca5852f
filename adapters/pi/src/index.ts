/** Baton as an extension of pi, oh-my-pi and Arcane. */

import { RECALL_PROPERTIES, wording } from "baton-context/driver";
import { type Api, customMessage, type Message, NAME, RECALL_TOOL } from "./api.ts";
import { Arcane, type ArcaneApi } from "./arcane.ts";
import { isFit, whenFit } from "./needs.ts";
import { OhMyPi, type OhMyPiApi } from "./oh-my-pi.ts";
import { outgoing } from "./outgoing.ts";
import { applyOverlay } from "./overlay.ts";
import { Pi, type PiApi } from "./pi.ts";
import { preload, sessionOf, whileIdle } from "./session.ts";
import { awaitingCommand, type Command, leavingBy, noteLoaded } from "./successor.ts";
import type { Variant } from "./variant.ts";

export default async function baton(api: Api): Promise<void> {
  preload();
  const variant = detectVariant(api);
  noteLoaded(variant);
  registerCommand(variant);
  registerRecall(variant);
  variant.listen();
  api.on("session_shutdown", (_, ctx) => sessionOf(variant, ctx).ended());
  recordAsItGoes(variant);

  api.on("before_agent_start", async ({ prompt }: { prompt?: string }, ctx) => {
    if (prompt === undefined) return undefined;
    const texts: string[] = [];
    const { replaceContext } = whileIdle(variant, ctx);
    await sessionOf(variant, ctx).prompted({ inject: (text) => texts.push(text), replaceContext });
    return texts.length > 0 ? { message: customMessage(texts.join("\n\n")) } : undefined;
  });
  // After the variant's own handler, which may just have added the overlay.
  whenFit(variant, "context", ({ messages }: { messages: Message[] }, ctx) => {
    const filtered = applyOverlay(ctx.sessionManager, messages);
    return filtered === messages ? undefined : { messages: filtered };
  });
  whenFit(variant, variant.lastContextEvent, ({ messages }: { messages: Message[] }, ctx) => ({
    messages: outgoing(ctx.sessionManager, messages),
  }));
  await variant.prepare?.();
}

/** Only the forks hand their exports to an extension, and of them only oh-my-pi names its sessions. */
function detectVariant(api: Api): Variant {
  if (!(api as Partial<OhMyPiApi>).pi) return new Pi(api as PiApi);
  return api.getSessionName ? new OhMyPi(api as OhMyPiApi) : new Arcane(api as ArcaneApi);
}

function recordAsItGoes(variant: Variant): void {
  // A message becomes an entry only after this event.
  whenFit(variant, "message_end", (_, ctx) =>
    sessionOf(variant, ctx).recordSoon(ctx.isIdle() ? "waiting" : "working"),
  );
  variant.api.on("agent_end", (_, ctx) => {
    const recorded = sessionOf(variant, ctx).record("waiting");
    // Print mode may exit as soon as this handler returns.
    return ctx.hasUI ? undefined : recorded;
  });
  variant.api.on("session_tree", (_, ctx) => sessionOf(variant, ctx).record("waiting"));
}

function registerCommand(variant: Variant): void {
  variant.api.registerCommand(NAME, {
    description: wording.command_description,
    async handler(line, ctx) {
      const command = { variant, ctx };
      const waitingTask = awaitingCommand.get(line);
      await (waitingTask ? waitingTask(command) : runTyped(line, command));
      // Print mode exits when a command returns, even if that command has started a run.
      if (!command.ctx.hasUI) await command.ctx.waitForIdle();
    },
  });
}

function runTyped(line: string, command: Command): Promise<void> {
  const { variant, ctx } = command;
  const idle = whileIdle(variant, ctx);
  const isFree = isFit(variant, ctx) && ctx.isIdle();
  return sessionOf(variant, ctx).command(
    line,
    isFree ? { ...idle, ...leavingBy(command) } : { inject: idle.inject },
  );
}

function registerRecall(variant: Variant): void {
  variant.api.registerTool<{ query?: string; turn?: number }>({
    name: RECALL_TOOL,
    label: RECALL_TOOL,
    description: wording.recall_description,
    parameters: { type: "object", properties: RECALL_PROPERTIES },
    // Without this, oh-my-pi leaves the tool out of its requests.
    loadMode: "essential",
    async execute(_id, input, _signal, _onUpdate, ctx) {
      const answer = await sessionOf(variant, ctx).recall(input);
      if (answer.failed) throw new Error(answer.text);
      return { content: [{ type: "text", text: answer.text }] };
    },
  });
}
