/** Baton as an extension of pi, oh-my-pi and Arcane. */

import { type Answer, wording } from "../../driver/component.ts";
import { type Api, customMessage, type Message, NAME, RECALL_TOOL } from "./api.ts";
import { Arcane, type ArcaneApi } from "./arcane.ts";
import { sendCommand, sendTurn } from "./events.ts";
import type { Fork } from "./fork.ts";
import { OhMyPi, type OhMyPiApi } from "./oh-my-pi.ts";
import { applyOverlay } from "./overlay.ts";
import { Pi, type PiApi } from "./pi.ts";
import { noteLoaded } from "./successor.ts";
import { awaitingCommand, idleRoutes } from "./task.ts";

export default function baton(api: Api): void {
  const fork = detectFork(api);
  noteLoaded(fork);
  registerCommand(fork);
  registerRecall(fork);
  fork.listen();

  api.on("before_agent_start", async ({ prompt }: { prompt?: string }, ctx) => {
    if (prompt === undefined) return undefined;
    const texts: string[] = [];
    await sendTurn(fork, ctx, { tag: "prompted" }, { inject: (text) => texts.push(text) });
    return texts.length > 0 ? { message: customMessage(texts.join("\n\n")) } : undefined;
  });
  // After the fork's own handler, which may just have added the overlay.
  api.on("context", ({ messages }: { messages: Message[] }, ctx) => {
    const filtered = applyOverlay(ctx.sessionManager, messages);
    return filtered === messages ? undefined : { messages: filtered };
  });
  api.on("session_shutdown", (_, ctx) => sendTurn(fork, ctx, { tag: "ended" }));
}

function detectFork(api: Api): Fork {
  if ("getSettings" in api) return new Pi(api as PiApi);
  const exports = (api as Partial<OhMyPiApi>).pi;
  return exports?.AgentRegistry ? new OhMyPi(api as OhMyPiApi) : new Arcane(api as ArcaneApi);
}

function registerCommand(fork: Fork): void {
  fork.api.registerCommand(NAME, {
    description: wording.command_description,
    handler(line, ctx) {
      const waitingTask = awaitingCommand.get(line);
      if (waitingTask) return waitingTask(ctx);
      const routes = idleRoutes(fork, ctx);
      return sendCommand(fork, ctx, line, ctx.isIdle() ? routes : { inject: routes.inject });
    },
  });
}

function registerRecall(fork: Fork): void {
  fork.api.registerTool<{ query?: string; turn?: number }>({
    name: RECALL_TOOL,
    label: RECALL_TOOL,
    description: wording.recall_description,
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", description: wording.recall_query },
        turn: { type: "integer", description: wording.recall_turn },
      },
    },
    // Without this, oh-my-pi leaves the tool out of its requests.
    loadMode: "essential",
    async execute(_id, { query, turn }, _signal, _onUpdate, ctx) {
      const line = query || turn === undefined ? `recall -- ${query ?? ""}` : `recall --turn ${turn}`;
      let answer: Answer = { text: wording.stopped.replace("{cause}", RECALL_TOOL), failed: true };
      await sendCommand(fork, ctx, line, { reply: (given) => (answer = given) });
      if (answer.failed) throw new Error(answer.text);
      return { content: [{ type: "text", text: answer.text }] };
    },
  });
}
