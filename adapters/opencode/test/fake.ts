/** What the fakes of both versions share: a scripted model, and the things that a user does. */

import { scratch, storedText } from "../../../library/typescript/test/scratch.ts";
import type { Tokens } from "../src/usage.ts";

export const LIMIT = { context: 200_000, output: 16_000 };
export const MODEL = { providerID: "loopback", id: "scripted" };
export const SUMMARY = "The host's own summary.";
export const MAX_STEPS = 50;

/** What comes of one request. */
export interface Reply {
  /** The agent's last words. */
  say?: string;
  /** The agent makes a call, and this is its result. */
  result?: string;
  /** The request's count. */
  tokens?: number;
  /** The provider's notes on the reply's reasoning. */
  reasoning?: Record<string, unknown>;
  /** The provider's error. */
  refusal?: string;
  isTooLong?: true;
  /** The user stops the turn during the call. */
  isStopped?: true;
}

export abstract class Fake {
  readonly project = scratch().project;
  /** As JSON, the messages of each request of the agent's. */
  readonly requests: string[] = [];
  /** The same for each request that has the model summarise a conversation. */
  readonly summaries: string[] = [];
  readonly notices: string[] = [];
  /** The session that the user is in. */
  session = "";
  protected readonly store = scratch().store;
  #replies: Reply[] = [];
  #time = Date.now();

  constructor() {
    process.env.BATON_HOME = this.store;
  }

  /** Loads the plugin, in the place of one that was loaded before. */
  abstract start(): Promise<void>;
  /** Resolves once the plugin has done all that it had to. */
  abstract close(): Promise<void>;
  /** Moves to a new session, which is a subagent's if it has a parent. */
  abstract open(parent?: string): void;
  abstract fork(): void;
  /** Resolves when the host is idle again. */
  abstract send(prompt: string): Promise<void>;
  /** Gives the answer to `/baton LINE`. */
  abstract command(line: string): Promise<string>;
  abstract recall(query: string): Promise<string>;
  abstract compact(): Promise<void>;
  /** Takes back a prompt, and all that followed it. */
  abstract undo(prompt: string): Promise<void>;

  get lastRequest(): string {
    return this.requests.at(-1) ?? "";
  }

  get recorded(): string {
    return storedText(this.store);
  }

  /** After these, the agent says "Done.". */
  script(...replies: Reply[]): void {
    this.#replies = replies;
  }

  /** The brief that another session would get if it took over this one. */
  async briefForATaker(): Promise<string> {
    const taken = this.session;
    this.open();
    const answer = this.command(`take --peek --from ${taken}`);
    this.session = taken;
    return answer;
  }

  protected ask(messages: unknown): Reply {
    this.requests.push(JSON.stringify(messages));
    return this.#replies.shift() ?? { say: "Done." };
  }

  /** No two are the same. */
  protected now(): number {
    this.#time += 1;
    return this.#time;
  }
}

export function tokensOf({ tokens = 5_000 }: Reply): Tokens {
  return { input: tokens, output: 10, reasoning: 0, cache: { read: 0, write: 0 } };
}
