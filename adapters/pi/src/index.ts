/** Baton as an extension of pi, oh-my-pi and Arcane. */

import { RECALL_PROPERTIES, wording } from "baton-context/driver";
import { type Api, customMessage, type Message, NAME, RECALL_TOOL } from "./api.ts";
import { Arcane, type ArcaneApi } from "./arcane.ts";
import type { Fork } from "./fork.ts";
import { isFit, whenFit } from "./needs.ts";
import { OhMyPi, type OhMyPiApi } from "./oh-my-pi.ts";
import { outgoing } from "./outgoing.ts";
import { applyOverlay } from "./overlay.ts";
import { Pi, type PiApi } from "./pi.ts";
import { preload, sessionOf, whileIdle } from "./session.ts";
import { awaitingCommand, type Command, leavingBy, noteLoaded } from "./successor.ts";

export default async function baton(api: Api): Promise<void> {
  preload();
  const fork = detectFork(api);
  noteLoaded(fork);
  registerCommand(fork);
  registerRecall(fork);
  fork.listen();
  api.on("session_shutdown", (_, ctx) => sessionOf(fork, ctx).ended());
  recordAsItGoes(fork);

  api.on("before_agent_start", async ({ prompt }: { prompt?: string }, ctx) => {
    if (prompt === undefined) return undefined;
    const texts: string[] = [];
    const { replaceContext } = whileIdle(fork, ctx);
    await sessionOf(fork, ctx).prompted({ inject: (text) => texts.push(text), replaceContext });
    return texts.length > 0 ? { message: customMessage(texts.join("\n\n")) } : undefined;
  });
  // After the fork's own handler, which may just have added the overlay.
  whenFit(fork, "context", ({ messages }: { messages: Message[] }, ctx) => {
    const filtered = applyOverlay(ctx.sessionManager, messages);
    return filtered === messages ? undefined : { messages: filtered };
  });
  whenFit(fork, fork.lastContextEvent, ({ messages }: { messages: Message[] }, ctx) => ({
    messages: outgoing(ctx.sessionManager, messages),
  }));
  await fork.prepare?.();
}

/** Only the forks hand their exports to an extension, and of them only oh-my-pi names its sessions. */
function detectFork(api: Api): Fork {
  if (!(api as Partial<OhMyPiApi>).pi) return new Pi(api as PiApi);
  return api.getSessionName ? new OhMyPi(api as OhMyPiApi) : new Arcane(api as ArcaneApi);
}

function recordAsItGoes(fork: Fork): void {
  // A message becomes an entry only after this event.
  whenFit(fork, "message_end", (_, ctx) =>
    sessionOf(fork, ctx).recordSoon(ctx.isIdle() ? "waiting" : "working"),
  );
  fork.api.on("agent_end", (_, ctx) => {
    const recorded = sessionOf(fork, ctx).record("waiting");
    // Print mode may exit as soon as this handler returns.
    return ctx.hasUI ? undefined : recorded;
  });
  fork.api.on("session_tree", (_, ctx) => sessionOf(fork, ctx).record("waiting"));
}

function registerCommand(fork: Fork): void {
  fork.api.registerCommand(NAME, {
    description: wording.command_description,
    async handler(line, ctx) {
      const command = { fork, ctx };
      const waitingTask = awaitingCommand.get(line);
      await (waitingTask ? waitingTask(command) : runTyped(line, command));
      // Print mode exits when a command returns, even if that command has started a run.
      if (!command.ctx.hasUI) await command.ctx.waitForIdle();
    },
  });
}

function runTyped(line: string, command: Command): Promise<void> {
  const { fork, ctx } = command;
  const idle = whileIdle(fork, ctx);
  const isFree = isFit(fork, ctx) && ctx.isIdle();
  return sessionOf(fork, ctx).command(
    line,
    isFree ? { ...idle, ...leavingBy(command) } : { inject: idle.inject },
  );
}

function registerRecall(fork: Fork): void {
  fork.api.registerTool<{ query?: string; turn?: number }>({
    name: RECALL_TOOL,
    label: RECALL_TOOL,
    description: wording.recall_description,
    parameters: { type: "object", properties: RECALL_PROPERTIES },
    // Without this, oh-my-pi leaves the tool out of its requests.
    loadMode: "essential",
    async execute(_id, input, _signal, _onUpdate, ctx) {
      const answer = await sessionOf(fork, ctx).recall(input);
      if (answer.failed) throw new Error(answer.text);
      return { content: [{ type: "text", text: answer.text }] };
    },
  });
}
