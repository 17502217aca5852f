/** pi 1.10.0: the run waits at the end of each turn, and takes a compaction there. */

import type { Moment, Question, Replacement } from "../../driver/component.ts";
import { type Api, type Context, customMessage, type Message, type Model } from "./api.ts";
import { answerCompactions } from "./compaction.ts";
import { firstKept, isConversation, textOf } from "./entries.ts";
import { refusal, sendTurn, sendUsage } from "./events.ts";
import type { Fork } from "./fork.ts";
import { applyOverlay } from "./overlay.ts";

interface Reserve {
  reserveTokens?: number;
}

export interface PiApi extends Api {
  getSettings(): { compaction?: Reserve & { enabled?: boolean; modelOverrides?: Record<string, Reserve> } };
  sendUserMessage(text: string, options: { expandPromptTemplates: boolean }): void;
}

type PiContext = Context & {
  model: Model;
  signal: AbortSignal | undefined;
  getSystemPrompt(): string;
  sessionManager: { buildSessionProjection(): { messages: Message[] } };
  modelRegistry: { complete(model: Model, request: object, options: object): Promise<Message> };
};

/** A point at which an extension may add entries, and have the run go on. */
interface Boundary {
  outcome: "completed" | "aborted" | "error";
  entries: object[];
  continue: boolean;
}

const DEFAULT_RESERVE_TOKENS = 16_384;
const PROVIDER_ROLES = ["user", "assistant", "toolResult"];

export class Pi implements Fork {
  readonly name = "pi";
  readonly api: PiApi;
  #commandAfterRun: string | undefined;

  constructor(api: PiApi) {
    this.api = api;
  }

  listen(): void {
    answerCompactions(this);

    let lastReply: Message;
    this.api.on("turn_end", async (event: Boundary & { message: Message; toolResults: unknown[] }, ctx) => {
      lastReply = event.message;
      if (event.outcome !== "completed") return undefined;
      await sendUsage(this, ctx);
      return this.#offer(event, ctx, { tag: event.toolResults.length > 0 ? "paused" : "finished" });
    });
    // An error that gets this far is one that pi has neither retried nor compacted away.
    this.api.on("agent_before_settle", (event: Boundary, ctx) =>
      event.outcome === "error" ? this.#offer(event, ctx, refusal(lastReply)) : undefined,
    );
    // Sent any sooner, the command makes print mode exit with an error.
    this.api.on("agent_settled", () => {
      if (this.#commandAfterRun)
        this.api.sendUserMessage(this.#commandAfterRun, { expandPromptTemplates: true });
      this.#commandAfterRun = undefined;
    });
  }

  wall({ model }: Context, window: number): number | undefined {
    const { enabled = true, reserveTokens, modelOverrides } = this.api.getSettings().compaction ?? {};
    const reserve = modelOverrides?.[`${model?.provider}/${model?.id}`]?.reserveTokens ?? reserveTokens;
    return enabled ? window - (reserve ?? DEFAULT_RESERVE_TOKENS) : undefined;
  }

  /** pi starts no subagents of its own. */
  isSubagent(): boolean {
    return false;
  }

  async askModel(ctx: PiContext, { prompt, timeoutMs }: Question): Promise<string> {
    const live = applyOverlay(ctx.sessionManager, ctx.sessionManager.buildSessionProjection().messages);
    const messages = live
      .filter((message) => isConversation(message) && !message.excludeFromContext)
      .map((message) => (PROVIDER_ROLES.includes(message.role) ? message : userMessage(textOf(message))));
    const request = { systemPrompt: ctx.getSystemPrompt(), messages: [...messages, userMessage(prompt)] };
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(ctx.signal ? [ctx.signal] : [])]);
    const reply = await ctx.modelRegistry.complete(ctx.model, request, { signal });
    if (reply.errorMessage) throw new Error(reply.errorMessage);
    return textOf(reply);
  }

  interrupter(ctx: Context): (command: string) => void {
    return (command) => {
      this.#commandAfterRun = command;
      ctx.abort();
    };
  }

  async #offer(boundary: Boundary, ctx: Context, moment: Moment): Promise<Partial<Boundary>> {
    const result = { entries: [...boundary.entries], continue: boundary.continue };
    const replace = ({ brief, keepLast, carryOn }: Replacement): void => {
      const firstKeptEntryId = firstKept(ctx.sessionManager, keepLast) ?? null;
      result.entries.unshift({ type: "compaction", summary: brief, firstKeptEntryId });
      if (!carryOn || moment.tag === "paused") return;
      result.entries.push({ type: "custom_message", ...customMessage(carryOn) });
      result.continue = true;
    };
    await sendTurn(this, ctx, moment, { replace, mayLeave: true });
    return result;
  }
}

function userMessage(content: string): Message {
  return { role: "user", content, timestamp: Date.now() };
}
