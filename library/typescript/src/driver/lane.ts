/** Keeps one session's events in order, and its recordings apart from its other tasks. */

import type { Activity } from "./extensions.ts";

/** Runs one `record` task, which may ask to be run again. Never rejects. */
export type Recording = (activity: Activity, again: () => void) => Promise<unknown>;

export class Lane {
  /** What the latest request for a recording said of the agent. */
  activity: Activity = "waiting";
  /** A recording that was put off for a moment. */
  delayed?: { timer: { cancel(): void }; record(): void };
  readonly #onIdle: () => void;
  #users = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #queued = 0;
  #otherTasks = 0;
  /** Only the latest request matters, since each reads all that is new. */
  #wanted?: Recording;
  #underWay?: Promise<void>;

  /** `onIdle` is called once the lane holds nothing that a new one would lack. */
  constructor(onIdle: () => void) {
    this.#onIdle = onIdle;
  }

  get hasQueue(): boolean {
    return this.#queued > 0;
  }

  /** Keeps the lane from going idle during `work`. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    this.#users += 1;
    try {
      return await work();
    } finally {
      this.#users -= 1;
      if (this.#users === 0 && !this.delayed) this.#onIdle();
    }
  }

  /** Runs `work` after all that was queued before it. */
  enqueue<T>(work: () => Promise<T>): Promise<T> {
    this.#queued += 1;
    const result = this.use(() => this.#queue.then(work)).finally(() => {
      this.#queued -= 1;
    });
    // The caller gets the failure, and later work must not.
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Runs a task beside which no recording starts. The task must wait for `recordingUnderWay` itself. */
  withoutRecording<T>(task: () => Promise<T>): Promise<T> {
    return this.use(async () => {
      this.#otherTasks += 1;
      try {
        return await task();
      } finally {
        this.#otherTasks -= 1;
        void this.#advance();
      }
    });
  }

  get recordingUnderWay(): Promise<void> | undefined {
    return this.#underWay;
  }

  record(recording: Recording): Promise<void> {
    this.#wanted = recording;
    return this.finishRecording();
  }

  /** Waits for the recording under way and for the one that was asked for, but not for all of a long transcript. */
  async finishRecording(): Promise<void> {
    await this.#underWay;
    await this.#advance();
  }

  #advance(): Promise<void> | undefined {
    const recording = this.#wanted;
    if (!recording || this.#underWay || this.#otherTasks > 0) return this.#underWay;
    this.#wanted = undefined;
    this.#underWay = this.use(async () => {
      await recording(this.activity, () => {
        this.#wanted ??= recording;
      });
      this.#underWay = undefined;
      void this.#advance();
    });
    return this.#underWay;
  }
}
