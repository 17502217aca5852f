/** oh-my-pi 18.2 and 18.3. What a context does not offer, its registry of agents gives from the live session. */

import type { Lacks, Question } from "baton-context/driver";
import type { Api, Context, Message } from "./api.ts";
import { answerCompactions } from "./compaction.ts";
import { textOf } from "./live.ts";
import { missing } from "./needs.ts";
import { handOffBetweenRequests } from "./requests.ts";
import { pause } from "./side-request.ts";
import { measure } from "./situation.ts";
import type { Interrupt, Variant } from "./variant.ts";

interface CompactionSettings {
  enabled: boolean;
  thresholdTokens: number;
  thresholdPercent: number;
  reserveTokens?: number;
}

interface SideTurns {
  runEphemeralTurn?(request: { promptText: string; signal: AbortSignal }): Promise<{ replyText: string }>;
}

interface LiveSession extends SideTurns {
  sessionManager: Context["sessionManager"];
  abort(): Promise<void>;
  prompt(text: string): Promise<unknown>;
}

/** 18.3 has added both. */
type OhMyPiContext = Context & SideTurns & { agent?: { kind: string } };

export interface OhMyPiApi extends Api {
  pi: {
    VERSION?: string;
    AgentRegistry?: { global(): { list(): { kind: string; session: LiveSession | null }[] } };
    settings: { getGroup?(name: "compaction"): CompactionSettings };
  };
}

/** From 18.3.1, each setting is read through a handle. */
interface ContextSettings {
  cfgCompaction?: { get(settings: object): CompactionSettings };
}

const DEFAULT_RESERVE_TOKENS = 16_384;
const LEAST_RESERVE_SHARE = 0.15;
/** The host gives up on a handler after 30 s, and the handoff must fit in that too. */
const LONGEST_NOTE_MS = 25_000;

export class OhMyPi implements Variant {
  readonly name = "oh-my-pi";
  readonly lastContextEvent = "context";
  readonly version: string | undefined;
  readonly api: OhMyPiApi;
  #handles: ContextSettings = {};
  #latestQuestion: string | undefined;

  constructor(api: OhMyPiApi) {
    this.version = api.pi.VERSION;
    this.api = api;
  }

  async prepare(): Promise<void> {
    if (this.api.pi.settings?.getGroup) return;
    // If it fails, `lacks` names the settings that are missing.
    // @ts-expect-error The host serves its own modules to an extension, and Baton does not depend on its package.
    this.#handles = await import("@oh-my-pi/pi-coding-agent/session/context-settings").catch(() => ({}));
  }

  lacks(ctx: OhMyPiContext): Lacks {
    return {
      handoff: ctx.agent || this.api.pi.AgentRegistry ? [] : ["ctx.agent"],
      note: missing(this.#sideTurns(ctx), ["runEphemeralTurn"]),
      wall: this.#compactionSettings() ? [] : ["cfgCompaction"],
    };
  }

  listen(): void {
    answerCompactions(this);
    handOffBetweenRequests(this, measure);
    // A side request ends in a reminder of the host's and the question, even after a tool result.
    this.api.on("context", ({ messages }: { messages: Message[] }, { model }) => {
      const [before, , last] = messages.slice(-3);
      const needsPause = before?.role === "toolResult" && last && textOf(last) === this.#latestQuestion;
      return needsPause && model ? { messages: messages.toSpliced(-2, 0, pause(model)) } : undefined;
    });
  }

  wall(_: Context, window: number): number | undefined {
    const settings = this.#compactionSettings();
    if (!settings?.enabled) return undefined;
    const { thresholdTokens, thresholdPercent, reserveTokens = DEFAULT_RESERVE_TOKENS } = settings;
    if (thresholdTokens > 0) return Math.min(thresholdTokens, window);
    if (thresholdPercent > 0) return (window * thresholdPercent) / 100;
    return window - Math.max(window * LEAST_RESERVE_SHARE, reserveTokens);
  }

  isSubagent(ctx: OhMyPiContext): boolean {
    return ctx.agent ? ctx.agent.kind !== "main" : !this.#mainSession(ctx);
  }

  async askModel(ctx: Context, { prompt, timeoutMs }: Question): Promise<string> {
    this.#latestQuestion = prompt;
    const signal = AbortSignal.timeout(Math.min(timeoutMs, LONGEST_NOTE_MS));
    const reply = await this.#sideTurns(ctx)?.runEphemeralTurn?.({ promptText: prompt, signal });
    return reply?.replyText ?? "";
  }

  interrupter(ctx: Context): Interrupt | undefined {
    const session = this.#mainSession(ctx);
    // Print mode exits as soon as its run is stopped.
    if (!session || !ctx.hasUI) return undefined;
    return (command) => session.abort().then(() => session.prompt(command));
  }

  #compactionSettings(): CompactionSettings | undefined {
    const { settings } = this.api.pi;
    return settings?.getGroup?.("compaction") ?? this.#handles.cfgCompaction?.get(settings);
  }

  #sideTurns(ctx: OhMyPiContext): SideTurns | undefined {
    return ctx.runEphemeralTurn ? ctx : this.#mainSession(ctx);
  }

  #mainSession(ctx: Context): LiveSession | undefined {
    const id = ctx.sessionManager.getSessionId();
    const agents = this.api.pi.AgentRegistry?.global().list() ?? [];
    const agent = agents.find(({ session }) => session?.sessionManager.getSessionId() === id);
    return (agent?.kind === "main" && agent.session) || undefined;
  }
}
