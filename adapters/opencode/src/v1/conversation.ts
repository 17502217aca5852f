/** Turns what happens in one session into the guest's events. */

import type { Answer, Reading, Replacement } from "baton-context/driver";
import { type Handlers, Session } from "baton-context/driver";
import { answerToast } from "../display.ts";
import { counted, type Tokens } from "../usage.ts";
import type { Info, Message, Part, Status } from "./api.ts";
import { addedText, partOf, promptIn } from "./backend.ts";
import { atRest, replacing, withOpening } from "./handlers.ts";
import { hostOf } from "./host.ts";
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
  type Overlay,
  overlaid,
  remindersIn,
  storedContext,
  withKeptMessages,
} from "./overlay.ts";
import { isHeadless, isInTerminal } from "./screen.ts";
import { reaches } from "./trigger.ts";

/** The host waits as long as a provider tells it to, which at a usage limit is hours. A turn is over for so long. */
const LONG_WAIT_MS = 120_000;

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

export class Conversation {
  readonly #instance: Instance;
  readonly #id: string;
  readonly #session: Session;
  #wall?: number;
  #compaction?: Compaction;
  /** The ids of the latest reply that the guest had a reading of, call on record, and reply that ended a run. */
  readonly #handled: { reading?: string; call?: string; ending?: string } = {};

  constructor(instance: Instance, id: string) {
    this.#instance = instance;
    this.#id = id;
    this.#session = new Session(instance.guest, id, hostOf(instance, id));
  }

  /** Resolves once the events so far have been dealt with. The host does not wait for them itself. */
  settled(): Promise<void> {
    return this.#inOrder(async () => {});
  }

  prompted(message: Info, parts: Part[]): Promise<void> {
    return this.#inOrder(async (session) => {
      await session.prompted({ inject: (text) => parts.push(partOf(message, addedText(text))) });
      if (this.#isBusy()) return;
      // The host goes by its last reply's count, even if the context has been replaced since.
      const messages = await this.#lastTurn();
      const reply = lastReply(messages);
      await this.#limits();
      if (reply?.info.tokens && !isSummary(reply))
        this.#holdAt(reply.info.tokens, isReplacedSince(reply, messages));
    });
  }

  /** Must not wait for anything: the host decides whether to compact as soon as it has told of a step's end. */
  partUpdated({ id, type, tokens, state }: Part): void {
    if (type === "step-finish" && tokens && !this.#compaction) this.#holdAt(tokens, false);
    if (state?.status === "running" && this.#handled.call !== id) {
      this.#handled.call = id;
      this.#session.recordSoon("working");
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
    await this.#inOrder(async (session) => {
      messages = await withKeptMessages(this.#instance.backend, messages);
      if (isHostsSummary(compaction, messages))
        await session.compacted({ inject: (text) => this.#addToPrompt(messages, text) });
      await this.#measure(session, messages);
      const inPlace = replacing(this.#instance, this.#id, () => messages);
      // A new session could be given only the text of a prompt that waits.
      const mayOpen = isInTerminal && messages.at(-1)?.info.role === "assistant";
      await session.paused(mayOpen ? withOpening(this.#instance, this.#id, inPlace) : inPlace);
      session.recordSoon("working");
    });
    // An earlier handoff stands, whatever has just failed.
    const overlay = activeOverlay(messages);
    if (overlay) refill(request, overlaid(overlay, messages, reminders));
  }

  /** No hook can cancel a compaction. Returns whether the guest has answered it, so that no summary is needed. */
  async compacting(): Promise<boolean> {
    const compaction: Compaction = { isPreparing: true };
    await this.#inOrder(async (session) => {
      this.#compaction = compaction;
      const messages = await storedContext(this.#instance.backend, this.#id);
      compaction.overlay = activeOverlay(messages);
      await this.#measure(session, messages);
      const part = messages.map(compactionPart).findLast(Boolean);
      compaction.asker = part?.messageID;
      const cause = part?.overflow ? "overflow" : part?.auto ? "threshold" : "requested";
      const answer = (replacement: Replacement) => {
        compaction.replacement = replacement;
        compaction.summary = replacement.brief;
      };
      const handlers = replacing(this.#instance, this.#id, () => messages, answer);
      // The host's later requests will lack the prompts that hold the images.
      await session.compacting({ cause }, { ...handlers, carryImages: undefined });
    });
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

  stopped(): Promise<void> {
    return this.#inOrder(async (session) => {
      const compaction = this.#compaction;
      this.#compaction = undefined;
      const messages = await this.#lastTurn();
      const last = messages.findLast((message) => !isUsers(message))?.info;
      // After an error, the host says that it is idle both before and after it has stored the reply.
      if (!last?.time.completed || this.#handled.ending === last.id || this.#isBusy()) return;
      this.#handled.ending = last.id;
      if (isHostsSummary(compaction, messages)) await session.compacted();
      await this.#measure(session, messages);
      const [{ error }, handlers] = [last, this.#atRest({ mayOpen: isInTerminal })];
      if (error && error.name !== "MessageAbortedError" && last.summary !== true) {
        const { statusCode: status, message = error.name } = error.data ?? {};
        const isOverflow = error.name === "ContextOverflowError";
        // A toast would be gone by the time that the user is back.
        if (isInTerminal && !isOverflow) handlers.notify = ({ text }) => this.#show({ text, failed: false });
        await session.refused({ status, message, isOverflow }, handlers);
      } else if (!error && last.finish !== "tool-calls") {
        await session.finished(handlers);
      }
      await session.record(this.#isBusy() ? "working" : "waiting");
    });
  }

  async awaitsRetry({ message = "", next = 0 }: Status): Promise<void> {
    if (next - Date.now() < LONG_WAIT_MS) return;
    await this.#inOrder(async (session) => {
      await session.record("waiting");
      await session.refused({ message });
    });
  }

  /** The user has undone messages, or brought them back. */
  reverted(): Promise<void> {
    return this.#inOrder(async (session) => {
      if (!this.#isBusy()) await session.record("waiting");
    });
  }

  command(line: string): Promise<void> {
    return this.#inOrder(async (session) => {
      await this.#measure(session, await this.#lastTurn());
      const handlers = this.#isBusy() ? {} : this.#atRest({ mayOpen: !isHeadless });
      await session.command(line, { ...handlers, reply: (answer) => this.#show(answer) });
    });
  }

  recall(input: Record<string, unknown>): Promise<Answer> {
    return this.#session.recall(input);
  }

  ended(): Promise<void> {
    return this.#session.ended();
  }

  /** Never rejects. */
  #inOrder(work: (session: Session) => Promise<void>): Promise<void> {
    return this.#session.inOrder(work).catch((error) => this.#instance.backend.log(error));
  }

  #atRest({ mayOpen }: { mayOpen: boolean }): Handlers {
    const handlers = atRest(this.#instance, this.#id);
    return mayOpen ? withOpening(this.#instance, this.#id, handlers) : handlers;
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
  async #measure(session: Session, messages: Message[]): Promise<void> {
    const [reply, limits] = [lastReply(messages), await this.#limits()];
    if (!reply?.info.tokens || isSummary(reply) || isReplacedSince(reply, messages)) return;
    // A command's subtask is stored as a reply that no model was asked for.
    const wasAsked = reply.parts.some(({ type }) => type === "step-finish");
    if (!wasAsked || this.#handled.reading === reply.info.id) return;
    this.#handled.reading = reply.info.id;
    await session.usage({ counted: counted(reply.info.tokens), ...limits });
  }

  async #addToPrompt(messages: Message[], text: string): Promise<void> {
    const prompt = messages.findLast(isUsers);
    if (!prompt) throw new Error("the session has no prompt");
    const part = partOf(prompt.info, addedText(text));
    await this.#instance.backend.savePart(part);
    prompt.parts.push(part);
  }

  /**
   * A message that the model is not sent stays on the screen. But it would cost a run one more request, make an
   * undo final, and, as a session's first, keep the host from giving it a title.
   */
  async #show(answer: Answer): Promise<void> {
    const { text } = answer;
    if (!text) return;
    if (isHeadless) return console.log(text);
    const { backend } = this.#instance;
    const info = await backend.session(this.#id);
    if (this.#isBusy() || info.revert || !lastReply(await this.#lastTurn())) {
      return backend.toast(answerToast(answer));
    }
    await backend.prompt(this.#id, {
      ...promptIn(info, { type: "text", text, ignored: true }),
      noReply: true,
    });
  }
}

/** Whether a compaction has ended in a summary of the host's own. */
function isHostsSummary(compaction: Compaction | undefined, messages: Message[]): boolean {
  const isFinished = latestCompaction(messages) === messages.findLast(compactionPart);
  return compaction !== undefined && !compaction.replacement && isFinished;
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
