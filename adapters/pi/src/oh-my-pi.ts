/** oh-my-pi 18.2.3: its registry of agents gives an extension the live session. */

import type { Question } from "../../driver/component.ts";
import type { Api, Context } from "./api.ts";
import { answerCompactions } from "./compaction.ts";
import { sendUsage } from "./events.ts";
import type { Fork } from "./fork.ts";
import { handOffBetweenRequests } from "./requests.ts";

interface CompactionSettings {
  enabled: boolean;
  thresholdTokens: number;
  thresholdPercent: number;
  reserveTokens?: number;
}

interface Session {
  sessionManager: Context["sessionManager"];
  abort(): Promise<void>;
  prompt(text: string): Promise<unknown>;
  runEphemeralTurn(request: { promptText: string; signal: AbortSignal }): Promise<{ replyText: string }>;
}

export interface OhMyPiApi extends Api {
  pi: {
    AgentRegistry: { global(): { list(): { kind: string; session: Session | null }[] } };
    settings: { getGroup(name: "compaction"): CompactionSettings };
  };
}

const DEFAULT_RESERVE_TOKENS = 16_384;
const LEAST_RESERVE_SHARE = 0.15;
/** The host gives up on a handler after 30 s, and the handoff must fit in that too. */
const LONGEST_NOTE_MS = 25_000;

export class OhMyPi implements Fork {
  readonly name = "oh-my-pi";
  readonly api: OhMyPiApi;

  constructor(api: OhMyPiApi) {
    this.api = api;
  }

  listen(): void {
    answerCompactions(this);
    handOffBetweenRequests(this, (ctx) => sendUsage(this, ctx));
  }

  wall(_: Context, window: number): number | undefined {
    const settings = this.api.pi.settings.getGroup("compaction");
    const { thresholdTokens, thresholdPercent, reserveTokens = DEFAULT_RESERVE_TOKENS } = settings;
    if (!settings.enabled) return undefined;
    if (thresholdTokens > 0) return Math.min(thresholdTokens, window);
    if (thresholdPercent > 0) return (window * thresholdPercent) / 100;
    return window - Math.max(window * LEAST_RESERVE_SHARE, reserveTokens);
  }

  isSubagent(ctx: Context): boolean {
    return !this.#mainSession(ctx);
  }

  async askModel(ctx: Context, { prompt, timeoutMs }: Question): Promise<string> {
    const signal = AbortSignal.timeout(Math.min(timeoutMs, LONGEST_NOTE_MS));
    const reply = await this.#mainSession(ctx)?.runEphemeralTurn({ promptText: prompt, signal });
    return reply?.replyText ?? "";
  }

  interrupter(ctx: Context): ((command: string) => void) | undefined {
    const session = this.#mainSession(ctx);
    // Print mode exits as soon as its run is stopped.
    if (!session || !ctx.hasUI) return undefined;
    return (command) => void session.abort().then(() => session.prompt(command));
  }

  #mainSession(ctx: Context): Session | undefined {
    const id = ctx.sessionManager.getSessionId();
    const agents = this.api.pi.AgentRegistry.global().list();
    const agent = agents.find(({ session }) => session?.sessionManager.getSessionId() === id);
    return (agent?.kind === "main" && agent.session) || undefined;
  }
}
