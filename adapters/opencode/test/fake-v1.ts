/** OpenCode 1's loop, sessions and client, as far as the plugin can tell. */

import type {
  Client,
  Config,
  Draft,
  Hooks,
  Info,
  Message,
  Part,
  Prompt,
  SessionInfo,
} from "../src/v1/api.ts";
import { server } from "../src/v1/server.ts";
import { Fake, LIMIT, MAX_STEPS, MODEL, type Reply, SUMMARY, tokensOf } from "./fake.ts";

const WALL = LIMIT.context - LIMIT.output;

interface Stored {
  info: SessionInfo;
  messages: Message[];
}

export class FakeV1 extends Fake {
  readonly config: Config = {};
  /** The calls that the plugin makes fail while this is set. */
  isBroken = false;
  readonly #sessions = new Map<string, Stored>();
  #hooks!: Hooks;
  #answer = "";
  #run?: Promise<void>;

  async start(): Promise<void> {
    await this.close();
    this.#hooks = await server({ client: this.#client() });
    await this.#hooks.config(this.config);
  }

  async close(): Promise<void> {
    await this.#hooks?.dispose();
  }

  open(parentID?: string): void {
    this.session = `ses_${this.now()}`;
    const info = { id: this.session, parentID, directory: this.project, title: "Work", model: MODEL };
    this.#sessions.set(this.session, { info, messages: [] });
  }

  fork(): void {
    const [original, { messages }] = [this.session, this.#stored()];
    this.open();
    this.#stored().messages = JSON.parse(JSON.stringify(messages).replaceAll(original, this.session));
  }

  send(text: string): Promise<void> {
    return this.#prompt(this.session, { parts: [{ type: "text", text }] });
  }

  async command(line: string): Promise<string> {
    const input = { command: "baton", sessionID: this.session, arguments: line };
    await this.#hooks["command.execute.before"](input, { parts: [] }).catch(() => {});
    await this.#run;
    return this.#answer;
  }

  async recall(query: string): Promise<string> {
    return (await this.#hooks.tool.baton_recall?.execute({ query }, { sessionID: this.session })) ?? "";
  }

  compact(): Promise<void> {
    return this.#whileBusy(this.session, () => this.#compact(this.session, { auto: false }));
  }

  async undo(prompt: string): Promise<void> {
    const { info, messages } = this.#stored();
    info.revert = { messageID: messages.find(({ parts }) => parts[0]?.text === prompt)?.info.id ?? "" };
    await this.#hooks.event({ event: { type: "session.updated", properties: { info } } });
  }

  #stored(id = this.session): Stored {
    const stored = this.#sessions.get(id);
    if (!stored) throw new Error(`no session ${id}`);
    return stored;
  }

  #message(sessionID: string, info: Partial<Info>, drafts: (Draft & Partial<Part>)[]): Message {
    const created = this.now();
    const time = { created, completed: info.role === "assistant" ? created : undefined };
    const messageID = `msg_${created}`;
    const parts = drafts.map((draft, at) => ({ ...draft, id: `prt_${created}${at}`, sessionID, messageID }));
    return { info: { id: messageID, sessionID, role: "user", time, ...info }, parts };
  }

  #add(id: string, info: Partial<Info>, drafts: (Draft & Partial<Part>)[]): Message {
    const { messages } = this.#stored(id);
    const parentID = info.role && messages.findLast((each) => each.info.role === "user")?.info.id;
    const message = this.#message(id, { parentID, ...info }, drafts);
    messages.push(message);
    return message;
  }

  async #prompt(id: string, { parts, noReply }: Prompt): Promise<void> {
    const stored = this.#stored(id);
    const undone = stored.messages.findIndex(({ info }) => info.id === stored.info.revert?.messageID);
    if (undone >= 0) stored.messages.length = undone;
    stored.info.revert = undefined;
    const message = this.#message(id, {}, parts);
    await this.#hooks["chat.message"]({ sessionID: id }, { message: message.info, parts: message.parts });
    stored.messages.push(message);
    if (parts[0]?.ignored) this.#answer = parts[0].text ?? "";
    if (!noReply) await this.#whileBusy(id, () => this.#loop(id));
  }

  async #whileBusy(sessionID: string, work: () => Promise<unknown>): Promise<void> {
    const tell = (type: string) =>
      this.#hooks.event({ event: { type: "session.status", properties: { sessionID, status: { type } } } });
    await tell("busy");
    await work();
    await tell("idle");
    // The plugin has no other way to say that it has dealt with its events.
    await this.#hooks.dispose();
  }

  async #loop(id: string): Promise<void> {
    for (let step = 0; step < MAX_STEPS; step++) {
      const last = this.#stored(id).messages.findLast(({ info }) => info.finish)?.info;
      const isFull = !last?.summary && (last?.tokens?.input ?? 0) >= WALL;
      if (isFull && this.config.compaction?.auto !== false && !(await this.#compact(id, { auto: true })))
        return;
      const messages = this.#context(id);
      await this.#hooks["experimental.chat.messages.transform"]({}, { messages });
      const reply = this.ask(messages.map(({ parts }) => parts.filter(({ ignored }) => !ignored)));
      if (reply.isTooLong) await this.#compact(id, { auto: true, overflow: true });
      else if (!(await this.#store(id, reply))) return;
    }
    throw new Error("the loop does not end");
  }

  /** Returns whether the turn goes on. */
  async #store(id: string, reply: Reply): Promise<boolean> {
    const { say, result, reasoning, refusal, isStopped } = reply;
    if (refusal || isStopped) {
      const error = { name: refusal ? "APIError" : "MessageAbortedError", data: { message: refusal } };
      this.#add(id, { role: "assistant", error }, []);
      return false;
    }
    const state = { status: "completed", input: { command: "make" }, output: result };
    const [tokens, metadata] = [tokensOf(reply), reasoning];
    const { parts } = this.#add(id, { role: "assistant", tokens, finish: say ? "stop" : "tool-calls" }, [
      ...(reasoning ? [{ type: "reasoning", text: "I muse.", metadata }] : []),
      say ? { type: "text", text: say } : { type: "tool", tool: "bash", state, metadata },
      { type: "step-finish", tokens },
    ]);
    for (const part of parts)
      await this.#hooks.event({ event: { type: "message.part.updated", properties: { part } } });
    return !say;
  }

  /** From the latest compaction on, with the tail that it keeps after its summary. */
  #context(id: string): Message[] {
    const messages = structuredClone(this.#stored(id).messages);
    const summary = messages.findLastIndex(({ info }) => info.summary);
    if (summary < 0) return messages;
    const tailStart = messages[summary - 1]?.parts[0]?.tail_start_id;
    const tail = tailStart
      ? messages.slice(
          messages.findIndex(({ info }) => info.id === tailStart),
          summary - 1,
        )
      : [];
    return [...messages.slice(summary - 1, summary + 1), ...tail, ...messages.slice(summary + 1)];
  }

  /** Returns whether the turn goes on. */
  async #compact(sessionID: string, cause: { auto: boolean; overflow?: boolean }): Promise<boolean> {
    const messages = this.#context(sessionID);
    const prompt = messages.findLast(({ info }) => info.role === "user");
    this.#add(sessionID, {}, [{ type: "compaction", ...cause }]);
    await this.#hooks["experimental.session.compacting"]({ sessionID }, {});
    await this.#hooks["experimental.chat.messages.transform"]({}, { messages });
    if (messages.length > 0) this.summaries.push(JSON.stringify(messages));
    const summary = { text: SUMMARY };
    await this.#hooks["experimental.text.complete"]({ sessionID }, summary);
    this.#add(sessionID, { role: "assistant", summary: true, finish: "stop" }, [
      { type: "text", ...summary },
    ]);
    const goingOn = { enabled: cause.auto };
    await this.#hooks["experimental.compaction.autocontinue"](
      { sessionID, overflow: !!cause.overflow },
      goingOn,
    );
    const nudge = {
      type: "text",
      text: "Continue.",
      synthetic: true,
      metadata: { compaction_continue: true },
    };
    if (goingOn.enabled)
      this.#add(sessionID, {}, cause.overflow ? (prompt?.parts.slice(0, 1) ?? []) : [nudge]);
    return goingOn.enabled;
  }

  #client(): Client {
    type Options = { path?: { id: string }; query?: object; body?: object };
    const call =
      <Data>(answer: (id: string, options: Options) => Data | Promise<Data>) =>
      async (options: Options) => {
        if (this.isBroken) throw new Error("the server is down");
        return { data: structuredClone(await answer(options.path?.id ?? "", options)) };
      };
    const unused = call((): never => {
      throw new Error("the fake has no such call");
    });
    return {
      _client: {
        get: call(() => ({ version: "1.19.5" })),
        patch: call((_, { body }) => this.#savePart(structuredClone(body as Part))),
      },
      app: { log: call(() => {}) },
      config: {
        providers: call(() => ({
          providers: [{ id: MODEL.providerID, models: { [MODEL.id]: { limit: LIMIT } } }],
        })),
      },
      session: {
        abort: unused,
        create: unused,
        delete: unused,
        get: call((id) => this.#stored(id).info),
        messages: call((id, { query }) =>
          this.#stored(id).messages.slice(-(query as { limit: number }).limit),
        ),
        prompt: call((id, { body }) => this.#prompt(id, body as Prompt)),
        promptAsync: call((id, { body }) => {
          this.#run = this.#prompt(id, body as Prompt);
        }),
      },
      tui: {
        publish: unused,
        showToast: call((_, { body }) => {
          this.#answer = (body as { message: string }).message;
          this.notices.push(this.#answer);
        }),
      },
    };
  }

  #savePart(part: Part): void {
    const message = this.#stored(part.sessionID).messages.find(({ info }) => info.id === part.messageID);
    if (!message) throw new Error("no such message");
    const at = message.parts.findIndex(({ id }) => id === part.id);
    message.parts[at < 0 ? message.parts.length : at] = part;
  }
}
