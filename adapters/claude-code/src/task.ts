/** One task of the guest, and the hook that waits for it. */

import type { EngineInterface } from "claude-code";
import type { Ability, Answer } from "../../driver/component.ts";
import type { Compaction } from "./compaction.ts";
import { live } from "./live.ts";

/** A hook's `next`. Its clock stands still during calls to the host. */
interface Metered {
  readonly budget: { ms: number; remainingMs: number };
}

export interface Task {
  readonly hook: Metered;
  /** What this hook allows, beyond what every hook does. */
  readonly abilities: readonly Ability[];
  readonly compaction?: Compaction;
  readonly turnsAtStart: number;
  readonly release: PromiseWithResolvers<void>;
  /** The hook has returned, so the fields below no longer reach the host. */
  isReleased: boolean;
  /** It records the session, and nobody waits for it. */
  isBackground?: boolean;
  storePath?: string;
  injected: string[];
  answer?: Answer;
}

export function newTask(hook: Metered, abilities: Ability[] = [], compaction?: Compaction): Task {
  return {
    hook,
    abilities,
    compaction,
    turnsAtStart: live.turnsStarted,
    release: Promise.withResolvers(),
    isReleased: false,
    injected: [],
  };
}

/** Throws unless this share of the hook's time is left. The host drops the answer of one that is late. */
export function requireTime({ hook, isReleased }: Task, share: number): void {
  if (isReleased || hook.budget.remainingMs >= hook.budget.ms * share) return;
  throw new Error("the host's time limit for a hook is near");
}

/**
 * Lets the hook return while its task goes on. Claude Code 2.1.358 refuses to run a command, take a
 * prompt or load a session from inside a hook that the session waits for.
 */
export async function leaveHook($: EngineInterface, task: Task): Promise<void> {
  task.isReleased = true;
  task.release.resolve();
  await new Promise<void>((resolve) => $.clock.after(0, resolve));
}
