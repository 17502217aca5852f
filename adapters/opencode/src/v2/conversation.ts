/** Turns what happens in one session into the guest's events. */

import {
  type Activity,
  type Answer,
  type CompactionCause,
  type Handlers,
  Session,
  wording,
} from "baton-context/driver";
import { counted } from "../usage.ts";
import type { CompactionRequest, Handoff, HostError, PromptRequest, Request } from "./api.ts";
import type { Variables } from "./callers.ts";
import { textMessage } from "./context.ts";
import type { Row } from "./database.ts";
import { answer, Overlay, replacing } from "./handoff.ts";
import { SessionHost } from "./host.ts";
import type { Instance } from "./instance.ts";

const FIRST_INPUT_OF_TAKE = /^\/baton take --from ([\w.:/-]+)$/;

/** The guest has asked for the next compaction. That may start a turn, unless the run was cut off meanwhile. */
interface Asked {
  mayStartTurn: boolean;
}

export class Conversation {
  readonly #instance: Instance;
  readonly #id: string;
  readonly #host: SessionHost;
  #opened?: Promise<{ session: Session; variables: Variables }>;
  #isRunning = false;
  /** From a run's first request on: the counted reply that came before its latest request. */
  #request?: { after: string | undefined };
  #asked?: Asked;
  #overlay?: Overlay;
  /** The id of a compaction that the guest has left to the host, until the guest is told of its end. */
  #leftToHost?: string;
  /** The ids of the latest reply that the guest had a reading of, and of the latest that ended a turn. */
  readonly #handled: { reading?: string; ending?: string } = {};

  constructor(instance: Instance, id: string) {
    this.#instance = instance;
    this.#id = id;
    this.#host = new SessionHost(instance, id);
  }

  /** Baton's texts go in the prompt's metadata. In the host's inbox, an undo would delete them. */
  async prompted(prompt: PromptRequest): Promise<void> {
    await this.#takeIfAsked(prompt);
    const session = await this.#reopen();
    await this.#catchUp(session);
    const { waiting = [] } = await this.#host.marks();
    const added = [...waiting];
    await session.prompted({ inject: (text) => added.push(text) });
    if (added.length > 0) prompt.metadata = { ...prompt.metadata, baton: { added } };
    if (waiting.length > 0) await this.#host.setMarks({ waiting: [] });
  }

  started(): void {
    this.#isRunning = true;
  }

  async beforeRequest(request: Request): Promise<void> {
    this.#isRunning = true;
    this.#host.model = request.model;
    this.#applyOverlay(request);
    // A command of the host's can start a run with no prompt.
    const session = await (this.#request ? this.#session() : this.#reopen());
    this.#request = { after: (await this.#catchUp(session))?.message.id };
    await session.paused(
      replacing(request, async (handoff) => {
        await this.#instance.context.session.compact({ sessionID: this.#id });
        this.#overlay = new Overlay(handoff, request.messages);
        this.#applyOverlay(request);
      }),
    );
    session.recordSoon("working");
    await this.#addWaitingTexts(request);
  }

  async calledTool(): Promise<void> {
    (await this.#session()).recordSoon(this.#activity());
  }

  /** Mistral wants the agent to speak between a tool result and the user. */
  beforeSideRequest({ messages }: Request): void {
    const [before, last] = messages.slice(-2);
    if (before?.role !== "tool" || last?.content[0]?.text !== this.#host.question) return;
    const reply = textMessage("assistant", wording.reply_before_side_request);
    messages.splice(-1, 0, this.#instance.revive(reply, before));
  }

  /** Returns false for a summary that the host prepares in the background, and that a handoff will make needless. */
  async compacting(request: CompactionRequest): Promise<boolean> {
    const row = (await this.#host.transcript())?.latest("compaction");
    if (row?.message.status !== "running") return !this.#host.isClaimed;
    if (!this.#request) await this.#reopen();
    this.#host.model = request.model;
    const overlaid = this.#applyOverlay(request);
    this.#overlay = undefined;
    if (row.message.reason === "manual") await this.#compactingOnRequest(request, overlaid);
    else await this.#offer(request, await this.#automaticCause());
    this.#leftToHost = request.result ? undefined : row.message.id;
    return true;
  }

  /** The run waits for this, and a headless one may exit as soon as it has ended. */
  async finished(): Promise<void> {
    const session = await this.#session();
    await this.#catchUp(session);
    const reply = (await this.#host.transcript())?.latest("assistant");
    // The host calls again after a compaction at the end of a turn.
    if (reply && reply.message.id !== this.#handled.ending) {
      this.#handled.ending = reply.message.id;
      await session.finished(this.#asking());
    }
    await session.record("waiting");
  }

  async runEnded(outcome: { error?: HostError; isStopped?: boolean; isCutOff?: boolean }): Promise<void> {
    this.#isRunning = false;
    this.#request = undefined;
    if (outcome.isCutOff && this.#asked) this.#asked.mayStartTurn = false;
    const session = await this.#session();
    await this.#catchUp(session);
    const { error } = outcome;
    if (error) await session.refused({ status: error.status, message: error.message }, this.#asking());
    await session.record(outcome.isStopped ? "stopped" : this.#activity());
  }

  /** The user has undone messages, brought them back, or run a shell command. */
  async changedByUser(): Promise<void> {
    await (await this.#reopen()).record(this.#activity());
  }

  async command(line: string, handlers: Handlers = {}): Promise<Answer | undefined> {
    const session = await this.#reopen();
    await this.#catchUp(session);
    const answers: Answer[] = [];
    const atRest: Handlers = {
      // In the host's inbox, the text would start a turn at the next compaction or redo.
      inject: async (text) => {
        const { waiting = [] } = await this.#host.marks();
        await this.#host.setMarks({ waiting: [...waiting, text] });
      },
      submit: (text) => this.#instance.context.session.prompt({ sessionID: this.#id, text }),
    };
    const reply = (given: Answer) => answers.push(given);
    await session.command(line, {
      ...this.#asking(),
      ...(this.#isRunning ? {} : atRest),
      ...handlers,
      reply,
    });
    return answers[0];
  }

  async recall(input: Record<string, unknown>): Promise<Answer> {
    return (await this.#session()).recall(input);
  }

  async ended(): Promise<void> {
    await (await this.#opened)?.session.ended();
  }

  /**
   * The terminal submits its first input once it has a model, and as a prompt if it has not yet heard of the command.
   * A hook cannot hold a prompt back, so this one starts the turn that the work may call for.
   */
  async #takeIfAsked({ prompt }: PromptRequest): Promise<void> {
    const [, id] = FIRST_INPUT_OF_TAKE.exec(prompt.text.trim()) ?? [];
    if (!id) return;
    prompt.text = wording.take_prompt.replace("{id}", id);
    const answer = await this.command(`take --from ${id}`, { submit: () => {} });
    if (answer?.text)
      await this.#host.notify({ kind: answer.failed ? "warning" : "info", text: answer.text });
  }

  #activity(): Activity {
    return this.#isRunning ? "working" : "waiting";
  }

  async #session(): Promise<Session> {
    return this.#opened ? (await this.#opened).session : this.#reopen();
  }

  /** For an act of the user's, who may have come back with other variables. */
  async #reopen(): Promise<Session> {
    // Whoever began the earlier opening hears of its failure.
    const earlier = this.#opened?.catch(() => undefined);
    const open = async () => {
      const [before, variables] = [await earlier, await this.#host.callersVariables()];
      // What the guest holds of the session belongs to one store.
      if (before && before.variables.BATON_HOME !== variables.BATON_HOME) await before.session.ended();
      return { session: new Session(this.#instance.guest, this.#id, this.#host.with(variables)), variables };
    };
    const opening = open();
    this.#opened = opening;
    try {
      return (await opening).session;
    } catch (error) {
      // The next event tries again.
      if (this.#opened === opening) this.#opened = undefined;
      throw error;
    }
  }

  /** Returns the handoff that the request now holds, if there is an overlay. */
  #applyOverlay(request: Request): Handoff | undefined {
    const [handoff, [sample]] = [this.#overlay?.upToDate(request), request.messages];
    if (handoff && sample)
      request.messages = handoff.messages.map((json) => this.#instance.revive(json, sample));
    return handoff;
  }

  /** In a run that no prompt has started, they go before the text that did. */
  async #addWaitingTexts({ messages }: Request): Promise<void> {
    const { waiting = [] } = await this.#host.marks();
    const at = messages.findLastIndex(({ role }) => role === "user");
    const start = messages[at];
    if (!start) return;
    messages.splice(at, 0, ...waiting.map((text) => this.#instance.revive(textMessage("user", text), start)));
  }

  /** Outside the hooks that are given the context, it can be replaced only by way of a compaction. */
  #asking(): Handlers {
    return {
      requestCompaction: async () => {
        // An idle host starts on it before the call returns.
        this.#asked = { mayStartTurn: true };
        await this.#instance.context.session.compact({ sessionID: this.#id }).catch((error) => {
          this.#asked = undefined;
          throw error;
        });
      },
    };
  }

  /** The guest, an overlay or the user has asked for it. The host makes one compaction of several that wait. */
  async #compactingOnRequest(request: CompactionRequest, overlaid: Handoff | undefined): Promise<void> {
    const asked = this.#asked;
    this.#asked = undefined;
    // After a reading, the guest would think that the compaction it asked for is not coming.
    if (asked) return this.#offer(request, "requested", asked);
    await this.#catchUp(await this.#session());
    if (overlaid) answer(request, overlaid);
    else await this.#offer(request, "requested");
  }

  /** The host does not say that a request was too long. It compacts with no reply to the latest one. */
  async #automaticCause(): Promise<CompactionCause> {
    const reply = await this.#catchUp(await this.#session());
    return this.#request && this.#request.after === reply?.message.id ? "overflow" : "threshold";
  }

  /** Lets the guest answer a compaction. Only one that Baton `asked` for may start a turn. */
  async #offer(request: CompactionRequest, cause: CompactionCause, asked?: Asked): Promise<void> {
    const hostGoesOn = this.#request !== undefined && request.messages.at(-1)?.role !== "assistant";
    const replace = async (handoff: Handoff, carryOn: string | undefined) => {
      const wakeUp = asked?.mayStartTurn && !hostGoesOn ? carryOn : undefined;
      // The brief tells all that these would have told.
      if ((await this.#host.marks()).waiting?.length) await this.#host.setMarks({ waiting: [] });
      if (wakeUp) await this.#instance.context.session.synthetic({ sessionID: this.#id, text: wakeUp });
      answer(request, wakeUp ? { ...handoff, wakeUp } : handoff);
    };
    await (await this.#session()).compacting({ cause }, replacing(request, replace));
  }

  /**
   * Tells the guest of the host's own compaction and of the latest reply, which it returns. The host's events say
   * the same, but may come after the hook that needs them.
   */
  #catchUp(session: Session): Promise<Row | undefined> {
    return session.inOrder(async (inOrder) => {
      const transcript = await this.#host.transcript();
      const compaction = this.#leftToHost ? transcript?.latest("compaction")?.message : undefined;
      if (compaction?.id === this.#leftToHost && compaction?.status === "completed") {
        this.#leftToHost = undefined;
        await inOrder.compacted();
      }
      const reply = transcript?.countedReply();
      if (reply?.message.tokens && reply.message.id !== this.#handled.reading) {
        this.#handled.reading = reply.message.id;
        const limits = await this.#instance.limits.of(this.#host.model ?? reply.message.model);
        await inOrder.usage({ counted: counted(reply.message.tokens), ...limits });
      }
      return reply;
    });
  }
}
