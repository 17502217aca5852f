/** A host's session, as Baton follows it. Neither this module nor any that it imports needs Node. */

import { attempt } from "./attempt.ts";
import type { Answer, Compaction, Moment, Pair, ProviderError, Reading } from "./component.ts";
import { type Event, stamp } from "./event.ts";
import {
  type Activity,
  type CompactionFacts,
  compactionExtra,
  otherEffect,
  type RefusalFacts,
  recallExtra,
  recordMoment,
  refusalExtra,
} from "./extensions.ts";
import type { Guest } from "./guest.ts";
import type { Handlers, Host } from "./host.ts";
import type { Lane } from "./lane.ts";

/** The request, or the tool, goes first. */
const RECORD_DELAY_MS = 50;

/**
 * Sends one session's events to the guest, and performs the effects that follow. An adapter keeps to this order:
 *
 * 1. `prompted`, when the user submits a prompt that the model has not seen.
 * 2. `usage`, after each request to the model, and `recordSoon("working")` whenever the transcript grows.
 * 3. `paused`, when every tool call has its result and the next request has not been sent. Then on from 2.
 * 4. `finished` when the agent waits for the user, or `refused` if the provider ended the turn. Neither is sent for
 *    a turn that the user stopped. Then `record`, however the turn ended, and also after a rewind. Then on from 1.
 * 5. `ended`, when the session closes.
 *
 * At any point, `compacting` comes before a compaction of the host's. Unless that called `replaceContext`, the host
 * compacts in its own way, and `compacted` follows. `command` and `recall` may also come at any point.
 *
 * Events run one at a time, in the order of the calls, whether or not the host waits for them. Only `command` and
 * `recall` start at once. A recording never runs beside another task. No event rejects: after a fault the user is
 * told once, and the host compacts as usual.
 *
 * An event takes the handlers that work only during that event, on top of the host's. The order is kept in the
 * `Guest`, by the session's id, so a host that gives each hook a context of its own makes a `Session` in each hook.
 */
export class Session {
  readonly id: string;
  readonly #guest: Guest;
  readonly #host: Host;
  /** This object was given to the work of `inOrder`, which is at the head of the queue. */
  #isAtHeadOfQueue = false;

  constructor(guest: Guest, id: string, host: Host) {
    this.id = id;
    this.#guest = guest;
    this.#host = host;
  }

  /** Whether an event is running or waiting, other than a command or one that has been released. */
  get isBusy(): boolean {
    return this.#guest.isBusyWith(this.id);
  }

  /**
   * Runs `work` after the session's earlier events and before its later ones, and rejects if `work` does. It must
   * send its own events through the session that it is given, since any other would wait for `work` to end.
   */
  inOrder<T>(work: (session: Session) => Promise<T>): Promise<T> {
    if (this.#isAtHeadOfQueue) return work(this);
    const session = new Session(this.#guest, this.id, this.#host);
    session.#isAtHeadOfQueue = true;
    return this.#lane.enqueue(async () => {
      try {
        return await work(session);
      } finally {
        session.#isAtHeadOfQueue = false;
      }
    });
  }

  prompted(handlers?: Handlers): Promise<void> {
    return this.#mark({ tag: "prompted" }, handlers);
  }

  usage(reading: Reading, handlers?: Handlers): Promise<void> {
    return this.inOrder(() =>
      this.#run({ tag: "usage", val: { stamp: stamp(this.id), reading, extra: [] } }, handlers),
    );
  }

  paused(handlers?: Handlers): Promise<void> {
    return this.#mark({ tag: "paused" }, handlers);
  }

  finished(handlers?: Handlers): Promise<void> {
    return this.#mark({ tag: "finished" }, handlers);
  }

  refused(error: ProviderError & RefusalFacts, handlers?: Handlers): Promise<void> {
    return this.#mark({ tag: "refused", val: error }, handlers, refusalExtra(error));
  }

  compacting(compaction: Compaction & CompactionFacts, handlers?: Handlers): Promise<void> {
    return this.#mark({ tag: "compacting", val: compaction }, handlers, compactionExtra(compaction));
  }

  compacted(handlers?: Handlers, facts: CompactionFacts = {}): Promise<void> {
    return this.#mark({ tag: "compacted" }, handlers, compactionExtra(facts));
  }

  /** First finishes the recordings that were asked for, since the process may exit as soon as this returns. */
  ended(handlers?: Handlers): Promise<void> {
    return this.inOrder(async (session) => {
      await (this.#lane.delayed ? this.record("waiting") : this.#lane.finishRecording());
      await session.#mark({ tag: "ended" }, handlers);
      await this.#guest.dropClaim(this.id);
    });
  }

  /** Runs what the user typed after `/baton`. `reply` gets the answer, or else why the guest stopped. */
  command(line: string, handlers?: Handlers): Promise<void> {
    const val = { stamp: stamp(this.id), line, style: "text" as const, extra: [] };
    return this.#run({ tag: "command", val }, handlers);
  }

  /** Answers a call of the recall tool, whose arguments are `RECALL_PROPERTIES`. */
  async recall(input: Readonly<Record<string, unknown>>): Promise<Answer> {
    const answers: Answer[] = [];
    const val = { stamp: stamp(this.id), line: "recall", style: "text" as const, extra: recallExtra(input) };
    await this.#run({ tag: "command", val }, { reply: (answer) => answers.push(answer) });
    return answers[0] ?? { text: "", failed: true };
  }

  /**
   * Has the guest record what is new. Resolves once that is stored, a long transcript has made a start, or another
   * task has put it off. Only a process that is about to exit need wait.
   */
  record(activity: Activity): Promise<void> {
    const lane = this.#lane;
    lane.delayed?.timer.cancel();
    lane.delayed = undefined;
    lane.activity = activity;
    return lane.use(async () => {
      const { isSaved = () => true, machine } = this.#host;
      if (!(await attempt(machine, "wait for the transcript", isSaved))) return;
      const processId = await attempt(machine, "learn the process id", () => machine.processId?.());
      await lane.record((latest, again) => this.#runRecording(recordMoment(latest, processId), again));
    });
  }

  /**
   * As `record`, after a moment. A later call of either takes its place, but does not put it off: quick steps would
   * then leave all their recording to the handoff.
   */
  recordSoon(activity: Activity): void {
    const lane = this.#lane;
    const timer =
      lane.delayed?.timer ?? this.#host.machine.after(RECORD_DELAY_MS, () => lane.delayed?.record());
    lane.delayed = { timer, record: () => void this.record(activity) };
    lane.activity = activity;
  }

  get #lane(): Lane {
    return this.#guest.lane(this.id);
  }

  #mark(moment: Moment, handlers: Handlers | undefined, extra: Pair[] = []): Promise<void> {
    return this.inOrder(() =>
      this.#run({ tag: "turn", val: { stamp: stamp(this.id), moment, extra } }, handlers),
    );
  }

  #run(event: Event, handlers: Handlers | undefined): Promise<void> {
    const lane = this.#lane;
    const { returned, ended } = this.#guest.start(event, { ...this.#host, ...handlers }, async (effect) => {
      // Most readings and pauses touch no file, and a recording must not hold those up.
      if (effect.tag !== "show-status") await lane.recordingUnderWay;
      return undefined;
    });
    void lane.withoutRecording(() => ended);
    return returned;
  }

  #runRecording(moment: Moment, again: () => void): Promise<void> {
    const event: Event = { tag: "turn", val: { stamp: stamp(this.id), moment, extra: [] } };
    return this.#guest.start(event, this.#host, async (effect) => {
      if (effect.tag !== "other" || otherEffect(effect.val).tag !== "recordAgain") return undefined;
      again();
      return { tag: "done" };
    }).ended;
  }
}
