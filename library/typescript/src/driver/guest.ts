/** One instance of the guest, and what its sessions share. */

import { attempt } from "./attempt.ts";
import { Claims } from "./claims.ts";
import type { Effect, Outcome } from "./component.ts";
import { Driver } from "./driver.ts";
import { perform } from "./effects.ts";
import type { Event } from "./event.ts";
import type { Host, Machine, Task } from "./host.ts";
import { Lane } from "./lane.ts";

/** Sees an effect before the host does, and may answer it. */
export type Intercept = (effect: Effect) => Promise<Outcome | undefined>;

/** An adapter makes one of these, and passes it to each `Session`. All but `preload` is for `Session` to call. */
export class Guest {
  readonly #driver = new Driver();
  readonly #lanes = new Map<string, Lane>();
  readonly #claims = new Claims();

  /** Starts on the instance while the host is busy with its own launch. The first task reports a failure. */
  preload(machine: Machine): void {
    void this.#driver.preload(machine);
  }

  /** It is dropped when idle, so use it before any `await`. */
  lane(session: string): Lane {
    const lane = this.#lanes.get(session) ?? new Lane(() => this.#lanes.delete(session));
    this.#lanes.set(session, lane);
    return lane;
  }

  isBusyWith(session: string): boolean {
    return this.#lanes.get(session)?.hasQueue ?? false;
  }

  /** Runs one task. `returned` resolves when it has ended or been released. Neither promise rejects. */
  start(event: Event, host: Host, intercept: Intercept): { returned: Promise<void>; ended: Promise<void> } {
    const [returned, ended] = [signal(), signal()];
    let [current, hasReplied] = [host, false];
    const task = {
      isReleased: false,
      ended: ended.promise,
      release() {
        task.isReleased = true;
        returned.resolve();
      },
      continueOn(next: Host) {
        current = next;
      },
    };
    const performOne = async (effect: Effect): Promise<Outcome> => {
      hasReplied ||= effect.tag === "reply";
      return (
        (await intercept(effect)) ??
        perform(effect, this.#claims.noting(event.val.stamp.session, current), task)
      );
    };
    const run = async (): Promise<void> => {
      if (await this.#driver.run(event, { load: () => host.machine.load(), perform: performOne })) return;
      // A guest that has stopped will hand off none of the sessions that it claimed.
      await this.#claims.dropAll();
      if (event.tag === "command" && !hasReplied) await this.#replyWithFailure(current, task);
    };
    void run().then(ended.resolve).then(returned.resolve);
    return { returned: returned.promise, ended: ended.promise };
  }

  /** Never rejects. */
  dropClaim(session: string): Promise<void> {
    return this.#claims.drop(session);
  }

  #replyWithFailure(host: Host, task: Task): Promise<unknown> {
    const answer = { text: this.#driver.lastFailure ?? "", failed: true };
    return attempt(host.machine, "reply", () => host.reply?.(answer, task));
  }
}

/** Node 20 has no `Promise.withResolvers`. */
function signal(): { promise: Promise<void>; resolve(): void } {
  let resolve = (): void => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
