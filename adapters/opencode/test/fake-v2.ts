/** OpenCode 2's loop, sessions and plugin context, as far as the plugin can tell. */

import { EventEmitter, on } from "node:events";
import { setImmediate } from "node:timers/promises";
import type {
  Command,
  CompactionRequest,
  Context,
  HostEvent,
  Marks,
  Message,
  PromptRequest,
  SessionHooks,
  SessionInfo,
  ShellLaunch,
  Tool,
} from "../src/v2/api.ts";
import type { Showing } from "../src/v2/channel.ts";
import { textMessage } from "../src/v2/context.ts";
import type { History, Range, Row, StoredMessage } from "../src/v2/database.ts";
import { attach } from "../src/v2/server.ts";
import { Fake, LIMIT, MAX_STEPS, MODEL, type Reply, SUMMARY, tokensOf } from "./fake.ts";

const WALL = 170_000;

type Fields = Partial<StoredMessage> & { type: string; [field: string]: unknown };

interface Stored {
  info: SessionInfo;
  /** Each with the messages that a model is sent for it. */
  rows: (Row & { sent: Message[] })[];
  /** What waits for the end of a step. */
  inbox: (Fields & { text?: string })[];
  /** What the latest client has sent for the session's shell commands. */
  environment?: ShellLaunch["env"];
}

export class FakeV2 extends Fake {
  model = MODEL;
  /** The calls that the plugin makes fail while this is set. */
  isBroken = false;
  hasShellTool = true;
  canReachTerminals = true;
  /** Runs while a request is out. */
  duringRequest?: () => Promise<unknown>;
  readonly #sessions = new Map<string, Stored>();
  #hooks: { [Name in keyof SessionHooks]?: (input: SessionHooks[Name]) => Promise<void> } = {};
  #beforeShell?: (launch: ShellLaunch) => void;
  #showing?: (input: Showing) => Promise<unknown>;
  #tool?: Tool;
  #command?: Command;
  #events = new EventEmitter();
  #cleanup?: () => Promise<void>;
  #run?: Promise<void>;

  async start(): Promise<void> {
    await this.close();
    this.#events = new EventEmitter();
    for (const stored of this.#sessions.values()) stored.environment = undefined;
    const runtime = { history: this.#history(), revive: (json: Message) => json, isService: true };
    this.#cleanup = await attach(this.#context(), runtime);
  }

  async close(): Promise<void> {
    await this.#cleanup?.();
  }

  open(parentID?: string): void {
    this.session = `ses_${this.now()}`;
    const info = { id: this.session, parentID, location: { directory: this.project } };
    this.#sessions.set(this.session, { info, rows: [], inbox: [] });
  }

  fork(): void {
    const { rows } = this.#stored();
    this.open();
    this.#stored().rows = structuredClone(rows);
  }

  /** As each `opencode` command does when it opens a session. */
  sendEnvironment(environment: ShellLaunch["env"]): void {
    this.#stored().environment = { BATON_HOME: this.store, ...environment };
  }

  async showInATerminal(): Promise<void> {
    await this.#showing?.({ processId: process.pid, session: this.session });
  }

  async send(text: string): Promise<void> {
    await this.#prompt(this.session, text);
    await this.#run;
  }

  /** As the host's `/goal` does. */
  async startWithoutAPrompt(text: string): Promise<void> {
    this.#admit(this.session, { type: "synthetic", text });
    await this.#run;
  }

  async command(text: string): Promise<string> {
    const [wasRunning, invocation] = [this.#run, { sessionID: this.session, prompt: { text } }];
    const answer = await this.#command?.execute(invocation).catch((error: Error) => error.message);
    if (!wasRunning) await this.#run;
    return answer ?? "";
  }

  async recall(query: string): Promise<string> {
    return (await this.#tool?.execute({ query }, { sessionID: this.session }))?.content ?? "";
  }

  async compact(): Promise<void> {
    this.#admit(this.session, { type: "compaction" });
    await this.#run;
  }

  /** As the host does from some way before its trigger, if `background_compaction` is on. */
  async summariseInTheBackground(): Promise<void> {
    const request = this.#request(this.session);
    await this.#hooks.compaction?.(request).then(
      () => this.summaries.push(JSON.stringify(request.messages)),
      () => {},
    );
  }

  async undo(prompt: string): Promise<void> {
    const { info, rows } = this.#stored();
    info.revert = {
      messageID: rows.find(({ sent }) => sent[0]?.content[0]?.text === prompt)?.message.id ?? "",
    };
    await this.#emit("session.revert.staged", { sessionID: info.id });
  }

  #stored(id = this.session): Stored {
    const stored = this.#sessions.get(id);
    if (!stored) throw new Error(`no session ${id}`);
    return stored;
  }

  async #emit(type: HostEvent["type"], data: HostEvent["data"]): Promise<void> {
    this.#events.emit("event", { type, data });
    await setImmediate();
  }

  #add(id: string, fields: Fields, ...sent: Message[]): Stored["rows"][number] {
    const order = this.now();
    const message = { id: `msg_${order}`, time: { created: order, completed: order }, ...fields };
    const row = {
      order,
      message,
      sent: sent.map((each, at) => (at === 0 ? { ...each, id: message.id } : each)),
    };
    this.#stored(id).rows.push(row);
    return row;
  }

  async #prompt(sessionID: string, text: string): Promise<void> {
    const prompt: PromptRequest = { sessionID, prompt: { text } };
    await this.#hooks.prompt?.(prompt);
    this.#commitUndo(sessionID);
    this.#admit(sessionID, { type: "user", text, metadata: prompt.metadata ?? {} });
  }

  #commitUndo(id: string): void {
    const { info, rows } = this.#stored(id);
    if (info.revert) rows.length = rows.findIndex(({ message }) => message.id === info.revert?.messageID);
    info.revert = undefined;
  }

  #admit(sessionID: string, item: Stored["inbox"][number]): void {
    this.#stored(sessionID).inbox.push(item);
    this.#run ??= this.#execute(sessionID);
  }

  async #execute(sessionID: string): Promise<void> {
    await this.#emit("session.execution.started", { sessionID });
    const { refusal, isStopped } = await this.#loop(sessionID);
    const outcome = refusal ? "failed" : isStopped ? "interrupted" : "succeeded";
    this.#add(sessionID, { type: "idle", outcome });
    this.#run = undefined;
    const error = refusal ? { message: refusal } : undefined;
    await this.#emit(`session.execution.${outcome}`, { sessionID, error, reason: "user" });
  }

  /** Returns the last reply. */
  async #loop(sessionID: string): Promise<Reply> {
    const { inbox } = this.#stored(sessionID);
    let last: Reply | undefined;
    for (let step = 0; step < MAX_STEPS; step++) {
      const compaction = inbox.findIndex(({ type }) => type === "compaction");
      if (compaction >= 0) {
        inbox.splice(compaction, 1);
        await this.#compact(sessionID, "manual");
      } else if (inbox.length > 0 || last?.result) {
        for (const { text = "", ...item } of inbox.splice(0)) {
          this.#add(sessionID, { ...item, text }, { ...textMessage("user", text), metadata: item.metadata });
        }
        last = await this.#step(sessionID);
        if (last.refusal || last.isStopped) return last;
      } else {
        if (last) await this.#hooks["experimental.idle"]?.({ sessionID });
        if (inbox.length === 0) return last ?? {};
      }
    }
    throw new Error("the loop does not end");
  }

  async #step(sessionID: string): Promise<Reply> {
    const last = this.#stored(sessionID).rows.findLast(({ message }) => message.tokens ?? message.reason);
    if ((last?.message.tokens?.input ?? 0) >= WALL) await this.#compact(sessionID, "auto");
    const request = this.#request(sessionID);
    await this.#hooks.context?.(request);
    const reply = this.ask(request.messages.map(({ content }) => content));
    await this.duringRequest?.();
    if (reply.isTooLong) {
      await this.#compact(sessionID, "auto");
      return this.#step(sessionID);
    }
    if (!reply.refusal && !reply.isStopped) this.#addReply(sessionID, reply);
    return reply;
  }

  #addReply(sessionID: string, reply: Reply): void {
    const { say, result, reasoning } = reply;
    const [name, input] = ["shell", { command: "make" }];
    const state = { status: "completed", input, content: [{ type: "text", text: result }] };
    const content = [
      say ? { type: "text", text: say } : { type: "tool", id: `call_${this.now()}`, name, state },
    ];
    const thoughts = reasoning ? [{ type: "reasoning", text: "I muse.", providerMetadata: reasoning }] : [];
    const said = say ? { type: "text", text: say } : { type: "tool-call", name, input };
    const results: Message[] = [
      { role: "tool", content: [{ type: "tool-result", result: { type: "text", value: result } }] },
    ];
    this.#add(
      sessionID,
      {
        type: "assistant",
        model: this.model,
        content,
        tokens: tokensOf(reply),
        finish: say ? "stop" : "tool-calls",
      },
      { role: "assistant", content: [...thoughts, said] },
      ...(say ? [] : results),
    );
  }

  #request(sessionID: string): CompactionRequest {
    const { rows } = this.#stored(sessionID);
    const start = rows.findLastIndex(({ message }) => message.status === "completed");
    const messages = rows.slice(Math.max(start, 0)).flatMap(({ sent }) => sent);
    return structuredClone({ sessionID, model: this.model, messages });
  }

  async #compact(sessionID: string, reason: "auto" | "manual"): Promise<void> {
    this.#commitUndo(sessionID);
    const row = this.#add(sessionID, { type: "compaction", status: "running", reason });
    const request = this.#request(sessionID);
    await this.#hooks.compaction?.(request);
    if (!request.result) this.summaries.push(JSON.stringify(request.messages));
    const { summary = SUMMARY, metadata }: { summary?: string; metadata?: { baton: Marks } } =
      request.result ?? {};
    Object.assign(row.message, { status: "completed", summary, metadata });
    row.sent = [{ ...textMessage("user", `<summary>${summary}</summary>`), id: row.message.id, metadata }];
  }

  #history(): History {
    const within = (id: string, { from = 0, to = Infinity, type }: Range & { type?: string }) =>
      this.#stored(id).rows.filter(
        ({ order, message }) => order >= from && order < to && message.type === (type ?? message.type),
      );
    return {
      first: (id, range, count) => within(id, range).slice(0, count),
      last: (id, range, count) => within(id, range).toReversed().slice(0, count),
      orderOf: (id, wanted) => within(id, {}).find(({ message }) => message.id === wanted)?.order,
      close() {},
    };
  }

  #context(): Context {
    const call =
      <Input, Output>(answer: (input: Input) => Output) =>
      async (input: Input): Promise<Awaited<Output>> => {
        if (this.isBroken) throw new Error("the server is down");
        return structuredClone(await answer(input));
      };
    const events = on(this.#events, "event");
    const shell: Tool["execute"] = async ({ command }, { sessionID }) => {
      this.#beforeShell?.({
        command: String(command),
        env: this.#stored(sessionID).environment ?? process.env,
      });
      this.notices.push(`ran ${command}`);
      return { content: "" };
    };
    return {
      app: { version: "2.2.5", channel: "latest" },
      location: { directory: this.project },
      command: { transform: async (edit) => edit({ add: (command) => (this.#command = command) }) },
      event: {
        async *subscribe() {
          for await (const [event] of events) yield event;
        },
      },
      model: { list: async () => ({ data: [{ ...this.model, limit: LIMIT }] }) },
      rpc: {
        register: async (_, { showing }) => {
          this.#showing = showing as (input: Showing) => Promise<unknown>;
          const emit = async (name: string, data: unknown) => {
            if (!this.canReachTerminals) throw new Error("the channel is closed");
            if (name === "notice") this.notices.push((data as { text: string }).text);
          };
          return { events: { emit } };
        },
      },
      session: {
        hook: async (name, hook) => Object.assign(this.#hooks, { [name]: hook }),
        get: call(({ sessionID }) => this.#stored(sessionID).info),
        update: call(({ sessionID, metadata }) => Object.assign(this.#stored(sessionID).info, { metadata })),
        prompt: call(({ sessionID, text }) => this.#prompt(sessionID, text)),
        synthetic: call(({ sessionID, text }) => this.#admit(sessionID, { type: "synthetic", text })),
        compact: call(({ sessionID }) => this.#admit(sessionID, { type: "compaction" })),
        generate: () => Promise.reject(new Error("the fake has no such call")),
      },
      shell: { hook: async (_, hook) => (this.#beforeShell = hook) },
      tool: {
        transform: async (edit) => edit({ add: (tool) => (this.#tool = tool) }),
        list: async () => (this.hasShellTool ? [{ name: "shell", execute: shell }] : []),
      },
    };
  }
}
