/** Sends `record` in the background, and never while another task of the session runs. */

import type { Effect, Outcome } from "./component.ts";
import type { Driver, Host } from "./driver.ts";
import { type Event, stamp } from "./event.ts";

export interface Progress {
  isWorking: boolean;
  /** The user has just stopped a turn. */
  isStopped?: boolean;
  /** The id of the host's process, where it is known. */
  process?: string;
}

interface Lane {
  otherTasks: number;
  /** Only the latest request matters, since each reads all that is new. */
  wanted?: { progress: Progress; host: Host };
  recording?: Promise<void>;
}

export class Recorder {
  readonly #driver: Driver;
  readonly #lanes = new Map<string, Lane>();

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** Resolves once what is new is on record, or a long transcript has made a start. Never rejects. */
  async record(session: string, progress: Progress, host: Host): Promise<void> {
    this.#lane(session).wanted = { progress, host };
    await this.finish(session);
  }

  /** Waits for the recording under way and for the one that was asked for, but not for all of a long transcript. */
  async finish(session: string): Promise<void> {
    const lane = this.#lane(session);
    await lane.recording;
    await this.#advance(session, lane);
  }

  /** Runs any other task, as `Driver.run` does. */
  async run(event: Event, host: Host): Promise<boolean> {
    const { session } = event.val.stamp;
    const lane = this.#lane(session);
    lane.otherTasks += 1;
    // Most readings and pauses touch no file, and those must not hold up the step.
    const perform = async (effect: Effect): Promise<Outcome> => {
      if (effect.tag !== "show-status") await lane.recording;
      return host.perform(effect);
    };
    const isOver = await this.#driver.run(event, { load: () => host.load(), perform });
    lane.otherTasks -= 1;
    void this.#advance(session, lane);
    return isOver;
  }

  #lane(session: string): Lane {
    const lane = this.#lanes.get(session) ?? { otherTasks: 0 };
    this.#lanes.set(session, lane);
    return lane;
  }

  #advance(session: string, lane: Lane): Promise<void> | undefined {
    const { wanted } = lane;
    if (lane.recording || lane.otherTasks > 0) return lane.recording;
    if (!wanted) {
      if (this.#lanes.get(session) === lane) this.#lanes.delete(session);
      return undefined;
    }
    lane.wanted = undefined;
    const perform = async (effect: Effect): Promise<Outcome> => {
      if (effect.tag !== "other" || effect.val.name !== "record-again") return wanted.host.perform(effect);
      lane.wanted ??= wanted;
      return { tag: "done" };
    };
    const fields = [
      { name: "is-working", value: String(wanted.progress.isWorking) },
      { name: "is-stopped", value: String(wanted.progress.isStopped ?? false) },
      { name: "process", value: wanted.progress.process ?? "" },
    ];
    const val = {
      stamp: stamp(session),
      moment: { tag: "other", val: { name: "record", fields } } as const,
      extra: [],
    };
    lane.recording = this.#driver
      .run({ tag: "turn", val }, { load: () => wanted.host.load(), perform })
      .then(() => {
        lane.recording = undefined;
        void this.#advance(session, lane);
      });
    return lane.recording;
  }
}
