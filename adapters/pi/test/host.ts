/** pi, oh-my-pi or Arcane, as far as an extension sees it, with a scripted model. */

import { setImmediate } from "node:timers/promises";
import { scratch } from "../../../library/typescript/test/scratch.ts";
import type { Api, Block, CommandContext, CustomMessage, Message, Tool } from "../src/api.ts";
import { FakeSession, now } from "./sessions.ts";

export const { store } = scratch();
process.env.BATON_HOME = store;
const { default: baton } = await import("../src/index.ts");

export type VariantName = "pi" | "oh-my-pi" | "arcane";
export const VARIANTS: VariantName[] = ["pi", "oh-my-pi", "arcane"];

/** Past Baton's threshold on each variant, and below each variant's own. */
export const FULL = 182_000;
export const NOTE = "The linker is the next suspect.";
const MODEL = { id: "claude-test", provider: "fake", baseUrl: "", contextWindow: 200_000 };
const MAX_REQUESTS = 50;

export interface Reply {
  text?: string;
  /** A tool's call, and what the tool then gives. */
  call?: { name: string; arguments: object; output: string };
  tokens?: number;
  error?: string;
  /** The user stops the run while the tool works. */
  isStopped?: boolean;
}

type Handler = (event: object, ctx: object) => Promise<Record<string, unknown> | undefined>;

/** A step that reads a log of some 20 KB. */
export function readsLog(number: number, tokens?: number): Reply {
  const lines = Array.from({ length: 400 }, (_, line) => `log ${number} line ${line}: ${(line * 7919) ** 3}`);
  const output = lines.map((line) => line.padEnd(50)).join("\n");
  return { call: { name: "bash", arguments: { command: `cat ${number}.log` }, output }, tokens };
}

export function textOf(messages: Message[] | undefined): string {
  return JSON.stringify(messages?.map(({ summary, content }) => summary ?? content));
}

export class FakeHost {
  readonly variant: VariantName;
  session = new FakeSession(scratch().project);
  /** What the model was sent, in turns and in side requests. */
  readonly requests: Message[][] = [];
  readonly sideRequests: Message[][] = [];
  /** What the user was shown. */
  readonly shown: string[] = [];
  status?: string;
  hasUI = true;
  hasQueuedPrompt = false;
  refusesNewSession = false;
  agentKind = "main";
  isOwnHandoffOn = true;
  /** The calls of the API that this version does not have. */
  lacking: string[] = [];
  #replies: Reply[] = [];
  #handlers = new Map<string, Handler[]>();
  #command?: (line: string, ctx: CommandContext) => Promise<void>;
  #tool?: Tool<object>;
  #run?: Promise<void>;
  #isAborted = false;
  readonly #background: Promise<unknown>[] = [];

  constructor(variant: VariantName) {
    this.variant = variant;
  }

  /** Loads the extension, with these settings and no others. */
  async start(settings: Record<string, string> = {}): Promise<this> {
    for (const name of Object.keys(process.env)) if (name.startsWith("BATON_")) delete process.env[name];
    Object.assign(process.env, { BATON_HOME: store, ...settings });
    await this.#load();
    return this;
  }

  get lastRequest(): string {
    return textOf(this.requests.at(-1));
  }

  /** Returns when the run, and all that it set off, is over. Once the replies are used up, the model says "Done." */
  async prompt(content: string | Block[], ...replies: Reply[]): Promise<void> {
    this.#replies = replies;
    const added = await this.emit("before_agent_start", {
      prompt: typeof content === "string" ? content : "",
    });
    const blocks = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
    await this.#say({ role: "user", content: blocks, timestamp: now() });
    if (added.message) this.session.append({ type: "custom_message", ...added.message });
    this.#startRun();
    await this.#settle();
  }

  /** Runs `/baton`, and returns what it showed. */
  async command(line: string, ...replies: Reply[]): Promise<string> {
    const before = this.shown.length;
    this.#replies = replies;
    await this.#dispatch(`/baton ${line}`);
    await this.#settle();
    return this.shown.slice(before).join("\n");
  }

  async recall(input: object): Promise<string> {
    return JSON.stringify(await this.#tool?.execute("call", input, undefined, undefined, this.#context()));
  }

  /** Says who wrote the summary. */
  async compact(reason: string, customInstructions?: string): Promise<"baton" | "host"> {
    const isPi = this.variant === "pi";
    if (!isPi && reason !== "manual") await this.emit("auto_compaction_start", { reason, action: "handoff" });
    const event = { preparation: { tokensBefore: 1 }, customInstructions, reason: isPi ? reason : undefined };
    const { compaction } = await this.emit("session_before_compact", event);
    const own = { summary: "The host's own summary.", firstKeptEntryId: this.session.leaf };
    this.session.append({ type: "compaction", ...(compaction ?? own) });
    await this.emit("session_compact", {});
    if (!isPi) await this.emit("auto_compaction_end", {});
    return compaction ? "baton" : "host";
  }

  /** `/tree` moves the leaf, and writes no entry. */
  async rewindTo(leaf: string | null): Promise<void> {
    this.session.leaf = leaf;
    await this.emit("session_tree", {});
  }

  /** Goes on in a new session, which starts with a copy of this one's entries. */
  async forkSession(): Promise<void> {
    const { entries, leaf } = this.session;
    await this.#switchTo(new FakeSession(this.session.cwd, this.session.getSessionFile()));
    Object.assign(this.session, { entries: structuredClone(entries), leaf });
  }

  async quit(): Promise<void> {
    await this.emit("session_shutdown", {});
  }

  /** Each handler sees the changes of those before it. */
  async emit(name: string, event: object): Promise<Record<string, unknown>> {
    const result = {};
    for (const handler of this.#handlers.get(name) ?? []) {
      Object.assign(result, await handler({ ...event, ...result }, this.#context()));
    }
    return result;
  }

  async #settle(): Promise<void> {
    while (this.#background.length > 0) await this.#background.shift();
    // Whatever the user does next comes in a later tick.
    await setImmediate();
  }

  #startRun(): void {
    this.#isAborted = false;
    this.#run = setImmediate().then(() => this.#loop());
    this.#background.push(this.#run);
  }

  async #loop(): Promise<void> {
    const messages: Message[] = [];
    while (!this.#isAborted && (await this.#turn(messages))) {}
    const aborted = this.#isAborted;
    if (this.variant === "pi") await this.emit("agent_end", { messages });
    this.#run = undefined;
    // The forks do not wait for the end of a run.
    if (this.variant === "pi") await this.emit("agent_settled", { aborted });
    else this.#background.push(this.emit("agent_end", { messages }));
  }

  /** One request with its tool. Returns whether the run goes on. */
  async #turn(said: Message[]): Promise<boolean> {
    await this.emit("turn_start", {});
    const request = await this.#throughExtensions(this.session.messages());
    const {
      text = "Done.",
      call,
      tokens = 10_000,
      error,
      isStopped,
    } = (!this.#isAborted && this.#replies.shift()) || {};
    if (this.#isAborted) {
      said.push(await this.#say({ role: "assistant", content: [], stopReason: "aborted", timestamp: now() }));
      return false;
    }
    if (this.requests.push(request) > MAX_REQUESTS) throw new Error("the run does not end");
    const id = `call-${now()}`;
    const block = call
      ? { type: "toolCall", id, name: call.name, arguments: call.arguments }
      : { type: "text", text };
    const message = await this.#say({
      role: "assistant",
      model: MODEL.id,
      content: (error ? [] : [{ type: "thinking", thinking: "Signed thought." }, block]) as Block[],
      usage: { input: error ? 0 : tokens, output: 0, cacheRead: 0, cacheWrite: 0 },
      stopReason: error ? "error" : call ? "toolUse" : "stop",
      errorMessage: error,
      timestamp: now(),
    });
    said.push(message);
    const toolResults: Message[] = [];
    if (call) {
      const result = {
        role: "toolResult",
        toolCallId: id,
        toolName: call.name,
      };
      toolResults.push(
        await this.#say({ ...result, content: [{ type: "text", text: call.output }], timestamp: now() }),
      );
    }
    this.#isAborted ||= isStopped === true;
    if (this.variant !== "pi") return call !== undefined;
    const outcome = error ? "error" : isStopped ? "aborted" : "completed";
    const goesOn = await this.#boundary("turn_end", { outcome, message, toolResults });
    return error ? this.#boundary("agent_before_settle", { outcome }) : goesOn || call !== undefined;
  }

  async #boundary(name: string, event: object): Promise<boolean> {
    const result = await this.emit(name, { ...event, entries: [], continue: false });
    for (const entry of (result.entries ?? []) as object[]) this.session.append(entry);
    return result.continue === true;
  }

  async #throughExtensions(context: Message[]): Promise<Message[]> {
    let messages = context;
    for (const name of this.variant === "pi" ? ["context", "context_with_system"] : ["context"]) {
      messages = ((await this.emit(name, { messages })).messages as Message[]) ?? messages;
    }
    return messages.filter(({ stopReason }) => stopReason !== "error");
  }

  async #say(message: Message): Promise<Message> {
    await this.emit("message_end", { message });
    this.session.append({ type: "message", message });
    return message;
  }

  async #dispatch(text: string): Promise<void> {
    await this.#command?.(text.replace("/baton ", ""), this.#commandContext());
  }

  /** pi loads its extensions anew. */
  async #switchTo(session: FakeSession): Promise<void> {
    if (this.variant === "pi") await this.quit();
    this.session = session;
    if (this.variant === "pi") await this.#load();
  }

  async #load(): Promise<void> {
    this.#handlers = new Map();
    const shared = {
      on: (name: string, handler: Handler) =>
        this.#handlers.set(name, [...(this.#handlers.get(name) ?? []), handler]),
      registerCommand: (_: string, { handler }: { handler(): Promise<void> }) => (this.#command = handler),
      registerTool: (tool: Tool<object>) => (this.#tool = tool),
      appendEntry: (customType: string, data: unknown) =>
        this.session.append({ type: "custom", customType, data }),
      sendMessage: (message: CustomMessage, options?: { triggerTurn: boolean }) => {
        this.session.append({ type: "custom_message", ...message });
        if (options?.triggerTurn) this.#startRun();
      },
      getThinkingLevel: () => "low",
    };
    const calls = Object.entries({ ...shared, ...this.#ownCalls() });
    const api = Object.fromEntries(calls.filter(([name]) => !this.lacking.includes(name)));
    await baton(this.#untilSwitch(api) as unknown as Api);
  }

  #ownCalls(): object {
    const names = {
      getSessionName: () => this.session.name,
      setSessionName: (name: string) => (this.session.name = name),
    };
    if (this.variant === "pi") {
      const sendUserMessage = (text: string) => this.#background.push(this.#dispatch(text));
      return { ...names, getSettings: () => ({}), sendUserMessage };
    }
    if (this.variant === "oh-my-pi") {
      const registry = { list: () => [{ kind: this.agentKind, session: this.#liveSession() }] };
      const settings = { getGroup: () => ({ enabled: true, thresholdTokens: 190_000 }) };
      return { ...names, pi: { VERSION: "18.2.3", AgentRegistry: { global: () => registry }, settings } };
    }
    const settings = {
      getGroup: () => ({ enabled: this.isOwnHandoffOn, handoffThreshold: 95 }),
      override: (_: string, isOn: boolean) => (this.isOwnHandoffOn = isOn),
      clearOverride: () => (this.isOwnHandoffOn = true),
    };
    return { pi: { VERSION: "0.1.30", settings } };
  }

  /** What oh-my-pi's registry gives. */
  #liveSession(): object {
    return {
      sessionManager: this.session,
      abort: async () => {
        this.#isAborted = true;
        // The command that follows counts as part of the run.
        this.#background.push(Promise.resolve(this.#run).then(() => setImmediate()));
        await this.#run;
      },
      prompt: (text: string) => this.#background[this.#background.push(this.#dispatch(text)) - 1],
      runEphemeralTurn: async ({ promptText }: { promptText: string }) => {
        const asked = ["A reminder.", promptText].map((content) => ({
          role: "user",
          content,
          timestamp: now(),
        }));
        this.sideRequests.push(await this.#throughExtensions([...this.session.messages(), ...asked]));
        return { replyText: NOTE };
      },
    };
  }

  #context(extra: object = {}): CommandContext {
    const streamSimple = (_: object, { messages }: { messages: Message[] }) => {
      this.sideRequests.push(messages);
      return { result: async () => ({ role: "assistant", content: NOTE }) };
    };
    const host = this;
    const context = {
      cwd: this.session.cwd,
      hasUI: this.hasUI,
      model: MODEL,
      modelRegistry: { find: () => MODEL, streamSimple },
      get sessionManager() {
        return host.session;
      },
      ui: {
        notify: (text: string) => this.shown.push(text),
        setStatus: (_: string, text?: string) => (this.status = text),
      },
      abort: () => (this.#isAborted = true),
      isIdle: () => this.#run === undefined,
      hasPendingMessages: () => this.hasQueuedPrompt,
      getContextUsage: () => ({ tokens: this.session.estimate() }),
    };
    return this.#untilSwitch(Object.assign(context, extra)) as unknown as CommandContext;
  }

  #commandContext(): CommandContext {
    const newSession: CommandContext["newSession"] = async ({ parentSession, withSession }) => {
      if (this.refusesNewSession) return { cancelled: true };
      await this.#switchTo(new FakeSession(this.session.cwd, parentSession));
      if (this.variant === "pi") await withSession(this.#commandContext());
      return { cancelled: false };
    };
    return this.#context({ newSession, waitForIdle: async () => this.#run });
  }

  /** pi's handles throw once their session has been left. */
  #untilSwitch<T extends object>(handle: T): T {
    const { session } = this;
    return new Proxy(handle, {
      get: (target, name) => {
        if (this.variant === "pi" && this.session !== session && name !== "then")
          throw new Error("a stale handle");
        return Reflect.get(target, name);
      },
    });
  }
}
