/** A fake Claude Code, in a terminal, whose model follows a script. */

import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { EngineInterface, SessionCompactResult, SessionMessage } from "claude-code";
import { scratch, storedText } from "../../../library/typescript/test/scratch.ts";
import { Conversation, type Row, rowOf, textBlock } from "./conversation.ts";
import { files } from "./files.ts";
import { core, Mod } from "./mod.ts";

export const WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
export const IMAGE = { type: "image", source: { type: "base64", data: "PIXELS" } };
const WINDOW = 200_000;
const RESERVE_TOKENS = 33_000;
const MAX_STEPS = 50;

/** What the model does with one request. With no `output`, `error` or `isStopped`, it ends the turn. */
export interface Reply {
  /** The size of the context. */
  tokens?: number;
  /** How many times the provider read the context for this reply. */
  passes?: number;
  /** What the reply's tool call prints. */
  output?: string;
  hasImage?: boolean;
  /** The provider refuses the request. The host compacts and tries again if this says "too large". */
  error?: string;
  isStopped?: boolean;
}

interface CommandResult {
  text?: string;
  context?: string[];
  exitCode?: number;
}

const nothing = async () => ({});

export class FakeHost {
  readonly folders = scratch();
  readonly variables: Record<string, string | undefined>;
  readonly mod: Mod;
  /** The context of each request for a turn. */
  readonly requests: Row[][] = [];
  readonly log: string[] = [];
  /** How many times the mod had the host size up its context. */
  breakdowns = 0;
  /** What the host refuses to do. */
  readonly refuses = new Set<"breakdown" | "compaction" | "tool" | "variable">();
  /** How many summaries the model was asked for. */
  summaries = 0;
  /** How many turns have ended, also those that the mod started. */
  turnsEnded = 0;
  conversation = new Conversation(dirname(this.folders.project));
  #script: Reply[] = [];
  #tokens: number | undefined;
  #isAborted = false;

  constructor(variables: Record<string, string> = {}) {
    this.variables = { HOME: dirname(this.folders.project), BATON_HOME: this.folders.store, ...variables };
    this.mod = new Mod(this.#engine());
  }

  get lastRequest(): string {
    return JSON.stringify(this.requests.at(-1)?.map(({ content }) => content));
  }

  get recorded(): string {
    return storedText(this.folders.store);
  }

  async start(): Promise<this> {
    await this.mod.raise("session.start", { isInteractive: true }, nothing);
    return this;
  }

  async quit(): Promise<void> {
    await this.mod.raise("session.end", { sessionId: this.conversation.id }, nothing);
  }

  /** Resolves when the turn has ended. Replies that are left go to any turn that the mod starts. */
  async prompt(text: string, ...replies: Reply[]): Promise<void> {
    this.#script = replies;
    const e = { origin: { kind: "composer" }, context: [] as string[] };
    const { context } = await this.mod.raise("prompt.submit", e, async (passed) => passed);
    await this.#turn(rowOf("user", text, context.map(textBlock)), { promptSource: "typed" });
  }

  /** In a terminal, what a command gives the model is hidden behind the last row. */
  async command(args: string): Promise<CommandResult> {
    const result = await this.mod.raise<object & { command: string; args: string }, Promise<CommandResult>>(
      "command.run",
      { command: "baton", args },
      nothing,
    );
    const hidden = (result.context ?? []).map(textBlock);
    this.conversation.rows.at(-1)?.content.push(...hidden.map((block) => ({ ...block, role: "user" })));
    return result;
  }

  callTool(tool: string, input: object): Promise<{ result?: string; deny?: string }> {
    return this.mod.raise("tool.call", { tool, ...input }, nothing);
  }

  async statusLine(): Promise<string | null> {
    const e = { component: "StatusLine", props: { text: null as string | null } };
    return (await this.mod.raise("ui.render", e, async (passed) => passed)).props.text;
  }

  async rewindTo(prompt: string): Promise<void> {
    const e = { id: this.conversation.id, messages: [] };
    await this.mod.raise("session.load", e, async () => this.conversation.rewindTo(prompt));
  }

  async compact(trigger: string, fields: { agentId?: string } = {}): Promise<SessionCompactResult> {
    const e = { trigger, messages: this.conversation.rows as readonly SessionMessage[], ...fields };
    const result = await this.mod.raise("session.compact", e, (passed) => this.#summarise(passed));
    if (result.messages && trigger !== "precompute" && !fields.agentId) {
      this.conversation.replace(result.messages);
      this.#tokens = undefined;
    }
    return result;
  }

  /** The host keeps the agent's last reply, and all that follows it. */
  async #summarise(e: {
    messages: readonly SessionMessage[];
    instructions?: string;
  }): Promise<SessionCompactResult> {
    if (this.refuses.delete("compaction")) throw new Error("the compaction failed");
    const request = { url: "/v1/messages", init: { body: JSON.stringify({ system: e.instructions }) } };
    const { value } = await this.mod.raise("http.fetch", request, async () => {
      this.summaries += 1;
      return { value: { text: JSON.stringify({ content: [textBlock("The host's summary.")] }) } };
    });
    const summary = JSON.parse(value.text).content[0].text;
    const kept = e.messages.slice(e.messages.findLastIndex(({ role }) => role === "assistant"));
    return { messages: [rowOf("user", summary), ...kept] };
  }

  get #trigger(): number {
    return Number(this.variables[WINDOW_VARIABLE] ?? WINDOW) - RESERVE_TOKENS;
  }

  async #turn(prompt: Row, fields: object): Promise<void> {
    this.#isAborted = false;
    this.conversation.add(prompt, fields);
    await this.mod.raise("turn.start", { turnId: `turn-${this.turnsEnded}` }, nothing);
    let reason: string | undefined;
    for (let index = 0; !reason && index < MAX_STEPS; index++) {
      if ((this.#tokens ?? 0) >= this.#trigger) await this.compact("auto");
      reason = await this.#step(index);
    }
    await this.mod.raise("turn.complete", { reason }, nothing);
    this.turnsEnded += 1;
  }

  /** Returns why the turn ends, if it does. */
  async #step(index: number): Promise<string | undefined> {
    let reply: Reply = {};
    const ask = async () => {
      reply = this.#isAborted ? { isStopped: true } : await this.#request();
      const { tokens = 0, passes = 1 } = reply;
      const unused = { cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };
      return { usage: reply.error || reply.isStopped ? null : { input_tokens: tokens * passes, ...unused } };
    };
    const chunks = this.mod.raise("turn.step", { index, model: "scripted" }, async function* () {
      yield "chunk";
      return await ask();
    });
    for await (const _ of chunks);
    if (reply.isStopped) return "aborted";
    if (reply.error?.includes("too large")) await this.compact("auto");
    else if (reply.error) this.conversation.add(rowOf("assistant", reply.error), { isApiErrorMessage: true });
    if (reply.error) return reply.error.includes("too large") ? undefined : "error";
    return reply.output ? undefined : "answer";
  }

  async #request(): Promise<Reply> {
    const reply = { tokens: 10_000, ...this.#script.shift() };
    this.requests.push(structuredClone(this.conversation.rows));
    await this.mod.raise("http.fetch", { url: "/v1/messages", init: { body: "{}" } }, nothing);
    if (reply.error || reply.isStopped) return reply;
    this.#tokens = reply.tokens;
    if (reply.output) this.conversation.addStep("cat log", reply.output, reply.hasImage ? [IMAGE] : []);
    else this.conversation.add(rowOf("assistant", "It is done."));
    return reply;
  }

  async #load(messages: SessionMessage[]): Promise<object> {
    await this.quit();
    this.conversation = new Conversation(dirname(this.folders.project));
    this.#tokens = undefined;
    await this.mod.raise("classic.SessionStart", {}, nothing);
    for (const { text } of messages) this.conversation.add(rowOf("user", text), { isMeta: true });
    return {};
  }

  #messages(args: { as?: "api"; last?: number } = {}): object[] {
    const { rows } = this.conversation;
    if (!args.as) return rows.slice(-(args.last ?? rows.length));
    return rows.flatMap(({ role, content }) =>
      content.map((block) => ({ role: block.role ?? role, content: [block] })),
    );
  }

  #engine(): EngineInterface {
    const breakdown = () => ({
      autocompactSource: "env",
      autoCompactThreshold: this.#trigger,
      isAutoCompactEnabled: true,
    });
    return {
      clock: {
        after(delayMs, callback) {
          const timer = setTimeout(callback, delayMs);
          return { cancel: () => clearTimeout(timer) };
        },
        sleep,
      },
      command: {
        register: nothing,
        run: async ({ command }) => command === "compact" && this.compact("manual"),
      },
      env: {
        get: async (name) => this.variables[name],
        set: async (name, value) => {
          if (this.refuses.has("variable")) return { deny: "a rule forbids it" };
          this.variables[name] = value;
          return {};
        },
      },
      fs: files,
      mcp: { call: () => Promise.reject(new Error("not connected")) },
      model: { fork: async () => ({ isAnswered: true, text: "The linker was the slowest step." }) },
      prompt: {
        fill: async () => ({ isFilled: true }),
        read: async () => ({ text: "" }),
        submit: async ({ text }) => {
          void this.#turn(rowOf("user", text), { origin: { kind: "plugin" } });
          return {};
        },
      },
      session: {
        append: async ({ message }) => {
          this.conversation.add({ ...rowOf("user", ""), content: message.content }, { isMeta: true });
          return {};
        },
        id: async () => this.conversation.id,
        info: async () => ({ transcriptPath: this.conversation.path }),
        load: ({ messages }) => this.#load(messages),
        messages: (async (args?: object) => this.#messages(args)) as EngineInterface["session"]["messages"],
        model: async () => "scripted",
        root: async () => this.folders.project,
        surfaces: async () => ["terminal"],
        usage: async (args) => {
          if (args) this.breakdowns += 1;
          if (args && this.refuses.delete("breakdown")) throw new Error("the host is busy");
          return { context: { tokens: this.#tokens, window: WINDOW, breakdown: breakdown() } };
        },
        version: async () => ({ version: "2.1.358" }),
      },
      tool: {
        list: async () => [],
        register: () => (this.refuses.has("tool") ? Promise.reject(new Error("no tools")) : nothing()),
      },
      turn: {
        abort: async () => {
          this.#isAborted = true;
        },
      },
      ui: { invalidate() {}, log: (text, options) => options || this.log.push(text), status() {} },
      wasm: { compile: async () => core },
    };
  }
}

export function readsLog(number: number, tokens?: number): Reply {
  return { output: `log ${number} is clean`, ...(tokens && { tokens }) };
}
