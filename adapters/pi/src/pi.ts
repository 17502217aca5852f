/** pi 1.10.0: the run waits at the end of each turn, and takes a compaction there. */

import type { Handlers, Lacks, Question } from "baton-context/driver";
import { type Api, type Context, customMessage, type Message, WAKE_UP } from "./api.ts";
import { answerCompactions } from "./compaction.ts";
import { lastMessages } from "./live.ts";
import { missing } from "./needs.ts";
import { piVersion } from "./pi-version.ts";
import { sessionOf } from "./session.ts";
import { askModel, type Conversion, type RequestContext } from "./side-request.ts";
import { measure } from "./situation.ts";
import { leavingRun } from "./successor.ts";
import type { Interrupt, Variant } from "./variant.ts";

interface Reserve {
  reserveTokens?: number;
}

export interface PiApi extends Api {
  getSettings(): { compaction?: Reserve & { enabled?: boolean; modelOverrides?: Record<string, Reserve> } };
  sendUserMessage(text: string, options: { expandPromptTemplates: boolean }): void;
}

/** A point at which an extension may add entries, and have the run go on. */
interface Boundary {
  outcome: "completed" | "aborted" | "error";
  entries: object[];
  continue: boolean;
  toolResults?: unknown[];
}

interface TurnEnd extends Boundary {
  message: Message;
  toolResults: unknown[];
  context: Conversion;
}

const DEFAULT_RESERVE_TOKENS = 16_384;

export class Pi implements Variant {
  readonly name = "pi";
  /** A change in `context` would fold pi's system messages into one, and so spoil the prompt cache. */
  readonly lastContextEvent = "context_with_system";
  readonly api: PiApi;
  version: string | undefined;
  #conversion: Conversion | undefined;
  #commandAfterRun: string | undefined;

  constructor(api: PiApi) {
    this.api = api;
  }

  async prepare(): Promise<void> {
    this.version = await piVersion();
  }

  listen(): void {
    answerCompactions(this);

    let lastReply: Message;
    let isOverflow = false;
    this.api.on("turn_end", async (event: TurnEnd, ctx) => {
      lastReply = event.message;
      isOverflow = false;
      this.#conversion = event.context;
      if (event.outcome !== "completed") return undefined;
      const session = sessionOf(this, ctx);
      await measure(session, this, ctx);
      const { answer, handlers } = this.#atBoundary(event, ctx);
      await (event.toolResults.length > 0 ? session.paused(handlers) : session.finished(handlers));
      return answer;
    });
    this.api.on("session_compact_failed", ({ reason, aborted }: { reason: string; aborted: boolean }) => {
      isOverflow = reason === "overflow" && !aborted;
    });
    // An error that gets this far is one that pi has neither retried nor compacted away.
    this.api.on("agent_before_settle", async (event: Boundary, ctx) => {
      if (event.outcome !== "error") return undefined;
      const { answer, handlers } = this.#atBoundary(event, ctx);
      await sessionOf(this, ctx).refused({ message: lastReply.errorMessage ?? "", isOverflow }, handlers);
      return answer;
    });
    // Sent any sooner, the command makes print mode exit with an error.
    this.api.on("agent_settled", async ({ aborted }: { aborted?: boolean }, ctx) => {
      const command = this.#commandAfterRun;
      this.#commandAfterRun = undefined;
      // pi hides a failed reply before it tries again. If the user stops it meanwhile, that is the only trace.
      const hasLeftRetry = !isOverflow && ctx.sessionManager.getLeafEntry()?.type === "context_edit";
      if (command) this.api.sendUserMessage(command, { expandPromptTemplates: true });
      else if (aborted || hasLeftRetry) await sessionOf(this, ctx).record("stopped");
    });
  }

  wall({ model }: Context, window: number): number | undefined {
    const { enabled = true, reserveTokens, modelOverrides } = this.api.getSettings().compaction ?? {};
    const reserve = modelOverrides?.[`${model?.provider}/${model?.id}`]?.reserveTokens ?? reserveTokens;
    return enabled ? window - (reserve ?? DEFAULT_RESERVE_TOKENS) : undefined;
  }

  /** pi's version may be unknown, so this asks for `getSettings`: the newest of the calls and events that Baton uses. */
  lacks({ modelRegistry, sessionManager }: Context): Lacks {
    return {
      handoff: missing(this.api, ["getSettings"]),
      note: [
        ...missing(modelRegistry, ["streamSimple"]),
        ...missing(sessionManager, ["buildSessionProjection"]),
      ],
    };
  }

  /** pi starts no subagents of its own. */
  isSubagent(): boolean {
    return false;
  }

  askModel(ctx: RequestContext, question: Question): Promise<string> {
    return askModel(this.api, ctx, question, this.#conversion);
  }

  interrupter(ctx: Context): Interrupt {
    return async (command) => {
      this.#commandAfterRun = command;
      ctx.abort();
    };
  }

  /** The handlers that work at a boundary, and the answer for pi that they fill in. */
  #atBoundary(boundary: Boundary, ctx: Context): { answer: Partial<Boundary>; handlers: Handlers } {
    const answer = { entries: [...boundary.entries], continue: boundary.continue };
    const goesOnByItself = Boolean(boundary.toolResults?.length);
    const handlers: Handlers = {
      replaceContext({ brief, keepLast, carryOn }) {
        const firstKeptEntryId = lastMessages(ctx.sessionManager, keepLast)[0]?.id ?? null;
        answer.entries.unshift({ type: "compaction", summary: brief, firstKeptEntryId });
        if (!carryOn || goesOnByItself) return;
        answer.entries.push({ type: "custom_message", ...customMessage(carryOn, WAKE_UP) });
        answer.continue = true;
      },
      ...leavingRun(this, ctx),
    };
    return { answer, handlers };
  }
}
