/** Turns what happens in one session into the guest's events. */

import type { Answer, Moment, Pair, Reading, Replacement } from "../../../driver/component.ts";
import { type Event, stamp } from "../../../driver/event.ts";
import { countTokens } from "../../../driver/rules.ts";
import type { Draft, Info, Message, Part, Tokens } from "./api.ts";
import { addedText, partOf, promptIn } from "./backend.ts";
import type { Instance } from "./instance.ts";
import {
  compactionPart,
  createdAt,
  inOrderOfTime,
  isSummary,
  isUsers,
  latestCompaction,
} from "./messages.ts";
import {
  activeOverlay,
  contextStart,
  type Overlay,
  overlaid,
  remindersIn,
  withKeptMessages,
} from "./overlay.ts";
import { Rows } from "./rows.ts";
import { isHeadless, isInTerminal } from "./screen.ts";
import { type Routes, Task } from "./task.ts";
import { reaches } from "./trigger.ts";

/** The request, or the tool, goes first. */
const RECORD_DELAY_MS = 50;

/** A compaction of the host's, from its hook until the work goes on. */
interface Compaction {
  /** The host has yet to pass on what it wants summarised. */
  isPreparing: boolean;
  /** The id of the message that asked for it. That is in the next request, and not in what is summarised. */
  asker?: string;
  overlay?: Overlay;
  /** There if the guest answered it with a handoff. */
  replacement?: Replacement;
  /** What is still to be put in the place of the model's summary. */
  summary?: string;
}

export class Session {
  readonly #instance: Instance;
  readonly #id: string;
  readonly #rows: Rows;
  #queue: Promise<unknown> = Promise.resolve();
  #wall?: number;
  #compaction?: Compaction;
  #recordTimer?: ReturnType<typeof setTimeout>;
  /** The ids of the latest reply that the guest had a reading of, call on record, and reply that ended a run. */
  readonly #handled: { reading?: string; call?: string; ending?: string } = {};

  constructor(instance: Instance, id: string) {
    this.#instance = instance;
    this.#id = id;
    this.#rows = new Rows(instance.backend, id);
  }

  /** Runs `work` after all that was asked for before it, since the host does not wait for events. Never rejects. */
  inTurn(work: () => Promise<unknown>): Promise<unknown> {
    this.#queue = this.#queue.then(work).catch((error) => this.#instance.backend.log(error));
    return this.#queue;
  }

  async prompted(message: Info, parts: Part[]): Promise<void> {
    await this.#mark(
      { tag: "prompted" },
      { inject: (text) => void parts.push(partOf(message, addedText(text))) },
    );
    if (this.#isBusy()) return;
    // The host goes by its last reply's count, even if the context has been replaced since.
    const messages = await this.#lastTurn();
    const reply = lastReply(messages);
    await this.#limits();
    if (reply?.info.tokens && !isSummary(reply))
      this.#holdAt(reply.info.tokens, isReplacedSince(reply, messages));
  }

  /** Must not wait for anything: the host decides whether to compact as soon as it has told of a step's end. */
  partUpdated({ id, type, tokens, state }: Part): void {
    if (type === "step-finish" && tokens && !this.#compaction) this.#holdAt(tokens, false);
    if (state?.status === "running" && this.#handled.call !== id) {
      this.#handled.call = id;
      this.#recordSoon();
    }
  }

  /** Changes `request` in place, as the host requires. */
  async beforeRequest(request: Message[]): Promise<void> {
    const compaction = this.#compaction;
    if (compaction?.isPreparing && !request.some(({ info }) => info.id === compaction.asker)) {
      compaction.isPreparing = false;
      if (compaction.replacement) request.length = 0;
      else if (compaction.overlay) refill(request, overlaid(compaction.overlay, inOrderOfTime(request)));
      return;
    }
    this.#compaction = undefined;
    const reminders = remindersIn(request);
    let messages = inOrderOfTime(request);
    await this.inTurn(async () => {
      messages = await withKeptMessages(this.#instance.backend, messages);
      await this.#afterCompaction(compaction, messages, (text) => this.#addToPrompt(messages, text));
      await this.#measure(messages);
      // A new session could be given only the text of a prompt that waits.
      const mayOpen = isInTerminal && messages.at(-1)?.info.role === "assistant";
      await this.#mark({ tag: "paused" }, { messages, afterReplacing() {}, mayOpen });
      this.#recordSoon();
    });
    // An earlier handoff stands, whatever has just failed.
    const overlay = activeOverlay(messages);
    if (overlay) refill(request, overlaid(overlay, messages, reminders));
  }

  /** No hook can cancel a compaction. Returns whether the guest has answered it, so that no summary is needed. */
  async compacting(): Promise<boolean> {
    const compaction: Compaction = { isPreparing: true };
    this.#compaction = compaction;
    const messages = await this.#instance.backend.messages(
      this.#id,
      (all) => contextStart(all) !== undefined,
    );
    compaction.overlay = activeOverlay(messages);
    await this.#measure(messages);
    const part = messages.map(compactionPart).findLast(Boolean);
    compaction.asker = part?.messageID;
    const cause = part?.overflow ? "overflow" : part?.auto ? "threshold" : "requested";
    const afterReplacing = (replacement: Replacement) => {
      compaction.replacement = replacement;
      compaction.summary = replacement.brief;
    };
    await this.#mark({ tag: "compacting", val: { cause } }, { messages, afterReplacing, isCompacting: true });
    return compaction.replacement !== undefined;
  }

  /** The host stores the brief as its summary, so that the handoff outlives the plugin. */
  textCompleted(output: { text: string }): void {
    if (this.#compaction?.summary === undefined) return;
    output.text = this.#compaction.summary;
    this.#compaction.summary = "";
  }

  /** Whether a handoff has answered the compaction, and found that the agent waits for the user. */
  waitsAfterCompaction(): boolean {
    return this.#compaction?.replacement !== undefined && this.#compaction.replacement.carryOn === undefined;
  }

  async stopped(): Promise<void> {
    const compaction = this.#compaction;
    this.#compaction = undefined;
    const messages = await this.#lastTurn();
    const last = messages.findLast((message) => !isUsers(message))?.info;
    // After an error, the host says that it is idle both before and after it has stored the reply.
    if (!last?.time.completed || this.#handled.ending === last.id || this.#isBusy()) return;
    this.#handled.ending = last.id;
    await this.#afterCompaction(compaction, messages);
    await this.#measure(messages);
    const { error } = last;
    if (error && error.name !== "MessageAbortedError" && last.summary !== true) {
      const val = { status: error.data?.statusCode, message: error.data?.message ?? error.name };
      const verdict = { name: "is-overflow", value: String(error.name === "ContextOverflowError") };
      await this.#mark({ tag: "refused", val }, this.#idleRoutes(isInTerminal), [verdict]);
    } else if (!error && last.finish !== "tool-calls") {
      await this.#mark({ tag: "finished" }, this.#idleRoutes(isInTerminal));
    }
    await this.#record();
  }

  /** The user has undone messages, or brought them back. */
  async reverted(): Promise<void> {
    if (!this.#isBusy()) await this.#record();
  }

  async command(line: string): Promise<void> {
    await this.#measure(await this.#lastTurn());
    const routes = this.#isBusy() ? {} : this.#idleRoutes(!isHeadless);
    await this.#command(line, { ...routes, reply: (answer) => this.#show(answer) });
  }

  async recall(line: string): Promise<string> {
    const answers: Answer[] = [];
    await this.#command(line, { reply: (answer) => void answers.push(answer) });
    return answers[0]?.text ?? "";
  }

  async ended(): Promise<void> {
    clearTimeout(this.#recordTimer);
    this.#instance.claimed.delete(this.#id);
    await this.#mark({ tag: "ended" });
  }

  #isBusy(): boolean {
    return this.#instance.busy.has(this.#id);
  }

  /** The host's settings bind all its sessions, so its trigger is held only while no other one runs. */
  #holdAt(tokens: Tokens, isReplaced: boolean): void {
    const { busy, claimed, trigger } = this.#instance;
    const isAlone = [...busy].every((id) => id === this.#id);
    if (reaches(tokens, this.#wall) && isAlone && (isReplaced || claimed.has(this.#id))) trigger.hold();
  }

  /** The messages from the prompt of the last finished reply on. Any overlay since that reply is among them. */
  #lastTurn(): Promise<Message[]> {
    return this.#instance.backend.messages(this.#id, (all) =>
      all.some(({ info }) => info.id === lastReply(all)?.info.parentID),
    );
  }

  async #limits(): Promise<Reading> {
    const { backend, trigger } = this.#instance;
    const limits = trigger.limits(await backend.limit(await backend.session(this.#id)));
    this.#wall = limits.wall;
    return limits;
  }

  /** Sends a reading of the last reply, unless that was sent before or belongs to a context that is gone. */
  async #measure(messages: Message[]): Promise<void> {
    const [reply, limits] = [lastReply(messages), await this.#limits()];
    if (!reply?.info.tokens || isSummary(reply) || isReplacedSince(reply, messages)) return;
    const { input, output, reasoning, cache } = reply.info.tokens;
    const counted = countTokens({
      input,
      cacheRead: cache.read,
      cacheWrite: cache.write,
      output: output + reasoning,
    });
    // A command's subtask is stored as a reply that no model was asked for.
    const wasAsked = reply.parts.some(({ type }) => type === "step-finish");
    if (!wasAsked || this.#handled.reading === reply.info.id) return;
    this.#handled.reading = reply.info.id;
    await this.#run({
      tag: "usage",
      val: { stamp: stamp(this.#id), reading: { counted, ...limits }, extra: [] },
    });
  }

  async #afterCompaction(
    compaction: Compaction | undefined,
    messages: Message[],
    inject?: Routes["inject"],
  ): Promise<void> {
    const isSummarised = latestCompaction(messages) === messages.findLast(compactionPart);
    if (compaction && !compaction.replacement && isSummarised)
      await this.#mark({ tag: "compacted" }, { inject });
  }

  async #addToPrompt(messages: Message[], text: string): Promise<void> {
    const prompt = messages.findLast(isUsers);
    if (!prompt) throw new Error("the session has no prompt");
    const part = partOf(prompt.info, addedText(text));
    await this.#instance.backend.savePart(part);
    prompt.parts.push(part);
  }

  #idleRoutes(mayOpen: boolean): Routes {
    const { backend, busy } = this.#instance;
    const prompt = async (part: Draft) => promptIn(await backend.session(this.#id), part);
    return {
      inject: async (text) => backend.prompt(this.#id, { ...(await prompt(addedText(text))), noReply: true }),
      afterReplacing: async ({ carryOn }) => {
        // A headless run exits once it is idle.
        if (!carryOn || isHeadless) return;
        await backend.startTurn(
          this.#id,
          await prompt({ ...addedText(carryOn), metadata: { baton: { isWakeUp: true } } }),
        );
        busy.add(this.#id);
      },
      maySubmit: !isHeadless,
      mayOpen,
    };
  }

  /**
   * A message that the model is not sent stays on the screen. But it would cost a run one more request, make an
   * undo final, and, as a session's first, keep the host from giving it a title.
   */
  async #show({ text, failed }: Answer): Promise<void> {
    if (!text) return;
    if (isHeadless) return console.log(text);
    const { backend } = this.#instance;
    const info = await backend.session(this.#id);
    if (this.#isBusy() || info.revert || !lastReply(await this.#lastTurn())) {
      return backend.toast(text, failed ? "error" : "info");
    }
    await backend.prompt(this.#id, {
      ...promptIn(info, { type: "text", text, ignored: true }),
      noReply: true,
    });
  }

  #recordSoon(): void {
    clearTimeout(this.#recordTimer);
    this.#recordTimer = setTimeout(() => this.#record(), RECORD_DELAY_MS);
  }

  #record(): Promise<void> {
    clearTimeout(this.#recordTimer);
    const progress = { isWorking: this.#isBusy(), process: String(process.pid) };
    return this.#instance.guest.record(this.#id, progress, new Task(this.#instance, this.#id, this.#rows));
  }

  #mark(moment: Moment, routes?: Routes, extra: Pair[] = []): Promise<void> {
    return this.#run({ tag: "turn", val: { stamp: stamp(this.#id), moment, extra } }, routes);
  }

  #command(line: string, routes: Routes): Promise<void> {
    return this.#run(
      { tag: "command", val: { stamp: stamp(this.#id), line, style: "text", extra: [] } },
      routes,
    );
  }

  async #run(event: Event, routes?: Routes): Promise<void> {
    const { driver, guest, claimed } = this.#instance;
    if (await guest.run(event, new Task(this.#instance, this.#id, this.#rows, routes))) return;
    // A guest that has stopped will hand off none of the sessions that it claimed.
    claimed.clear();
    await routes?.reply?.({ text: driver.lastFailure ?? "", failed: true });
  }
}

function lastReply(messages: Message[]): Message | undefined {
  return messages.findLast(({ info }) => info.finish);
}

function isReplacedSince(reply: Message, messages: Message[]): boolean {
  return createdAt(reply) <= (activeOverlay(messages)?.lastSeen ?? 0);
}

function refill(request: Message[], messages: Message[]): void {
  request.splice(0, request.length, ...messages);
}
