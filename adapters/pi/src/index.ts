/** Baton as an extension of pi, oh-my-pi and Arcane. */

import { type Answer, wording } from "../../driver/component.ts";
import { RECALL_PROPERTIES, recallLine } from "../../driver/rules.ts";
import { type Api, type Context, customMessage, type Message, NAME, RECALL_TOOL } from "./api.ts";
import { Arcane, type ArcaneApi } from "./arcane.ts";
import { inOrder, sendCommand, sendTurn } from "./events.ts";
import type { Fork } from "./fork.ts";
import { isFit, whenFit } from "./needs.ts";
import { OhMyPi, type OhMyPiApi } from "./oh-my-pi.ts";
import { outgoing } from "./outgoing.ts";
import { applyOverlay } from "./overlay.ts";
import { Pi, type PiApi } from "./pi.ts";
import { noteLoaded } from "./successor.ts";
import { awaitingCommand, finishRecording, idleRoutes, preload, Task } from "./task.ts";

export default async function baton(api: Api): Promise<void> {
  preload();
  const fork = detectFork(api);
  noteLoaded(fork);
  registerCommand(fork);
  registerRecall(fork);
  fork.listen();
  api.on("session_shutdown", (_, ctx) => sendTurn(fork, ctx, { tag: "ended" }));
  recordAsItGoes(fork);

  api.on("before_agent_start", async ({ prompt }: { prompt?: string }, ctx) => {
    if (prompt === undefined) return undefined;
    const texts: string[] = [];
    await sendTurn(fork, ctx, { tag: "prompted" }, { inject: (text) => texts.push(text) });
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
  let timer: ReturnType<typeof setTimeout> | undefined;
  // A context throws once its session has been left, and a rejection that nobody awaits ends the process.
  const record = async (ctx: Context, mayBeWorking: boolean): Promise<void> => {
    try {
      await new Task(fork, ctx, {}).record(mayBeWorking && !ctx.isIdle());
    } catch {}
  };
  const recordRun = (ctx: Context): Promise<void> => {
    clearTimeout(timer);
    timer = undefined;
    return record(ctx, false);
  };
  // A message becomes an entry only after this event.
  fork.api.on("message_end", (_, ctx) => {
    clearTimeout(timer);
    timer = setTimeout(() => record(ctx, true));
  });
  fork.api.on("agent_end", (_, ctx) => {
    const recorded = recordRun(ctx);
    // Print mode may exit as soon as this handler returns.
    return ctx.hasUI ? undefined : recorded;
  });
  fork.api.on("session_tree", (_, ctx) => recordRun(ctx));
  // oh-my-pi may get here before `agent_end`, and any of the hosts may be quit straight after that.
  fork.api.on("session_shutdown", (_, ctx) =>
    inOrder(ctx, () => (timer ? recordRun(ctx) : finishRecording(ctx))),
  );
}

function registerCommand(fork: Fork): void {
  fork.api.registerCommand(NAME, {
    description: wording.command_description,
    handler(line, ctx) {
      const waitingTask = awaitingCommand.get(line);
      if (waitingTask) return waitingTask(ctx);
      const routes = idleRoutes(fork, ctx);
      return sendCommand(
        fork,
        ctx,
        line,
        isFit(fork, ctx) && ctx.isIdle() ? routes : { inject: routes.inject },
      );
    },
  });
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
      let answer: Answer = { text: "", failed: true };
      await sendCommand(fork, ctx, recallLine(input), { reply: (given) => (answer = given) });
      if (answer.failed) throw new Error(answer.text);
      return { content: [{ type: "text", text: answer.text }] };
    },
  });
}
