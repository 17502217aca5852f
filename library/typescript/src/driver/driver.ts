/** The effect loop that `wit/baton.wit` describes. */

import type { Effect, Outcome, Policy } from "./component.ts";
import { wording } from "./component.ts";
import { type Event, start } from "./event.ts";
import { checkEffectSize, checkedOutcome, MAX_EFFECTS } from "./limits.ts";

/** What one task needs of its host. */
export interface Performer {
  /** Makes a new instance. Called for the first task, and for the first after a trap. */
  load(): Promise<Policy>;
  /** If this throws, the guest is told that the effect failed. */
  perform(effect: Effect): Promise<Outcome>;
}

export class Driver {
  readonly #notice: string;
  readonly #tellsEachTime: boolean;
  #instance: Promise<Policy> | undefined;
  #triggerIsMoved = false;
  /** The notice of the latest stop, with which a command that did not reach its end can be answered. */
  lastFailure: string | undefined;

  /** `notice` says that the guest has stopped, with its `{cause}`. A user is told once, and a log each time. */
  constructor({ notice = wording.stopped, tellsEachTime = false } = {}) {
    this.#notice = notice;
    this.#tellsEachTime = tellsEachTime;
  }

  /** Starts on the instance while the host is busy with its own launch. The first task reports a failure. */
  preload(performer: Pick<Performer, "load">): Promise<Policy> {
    this.#instance ??= (async () => performer.load())();
    this.#instance.catch(() => undefined);
    return this.#instance;
  }

  /**
   * Runs one task, and says whether it reached its end. Never rejects.
   *
   * Tasks may overlap: calls into the guest are synchronous, so two are never inside it at once.
   */
  async run(event: Event, performer: Performer): Promise<boolean> {
    const instance = this.preload(performer);
    try {
      const policy = await instance;
      let step = start(policy, event);
      for (let count = 1; step.effect; count++) {
        if (count >= MAX_EFFECTS) throw new Error(`a task asked for ${MAX_EFFECTS} effects`);
        checkEffectSize(step.effect);
        const outcome = await this.#perform(step.effect, performer);
        if (this.#instance !== instance) return false;
        step = policy.resume(step.task, outcome);
      }
      return true;
    } catch (error) {
      if (this.#instance === instance) await this.#stop(causeOf(error), performer);
      return false;
    }
  }

  async #perform(effect: Effect, performer: Performer): Promise<Outcome> {
    try {
      const outcome = checkedOutcome(await performer.perform(effect));
      if (effect.tag === "move-trigger" && outcome.tag === "moved") {
        this.#triggerIsMoved = effect.val.tokens !== undefined;
      }
      return outcome;
    } catch (error) {
      return { tag: "failed", val: { text: causeOf(error) } };
    }
  }

  async #stop(cause: string, performer: Performer): Promise<void> {
    this.#instance = undefined;
    if (this.#triggerIsMoved) await this.#perform({ tag: "move-trigger", val: {} }, performer);
    const mustTell = this.#tellsEachTime || this.lastFailure === undefined;
    const text = this.#notice.replace("{cause}", () => cause);
    this.lastFailure = text;
    if (mustTell) await this.#perform({ tag: "notify", val: { kind: "failed", text } }, performer);
  }
}

function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
