/** The time that Claude Code gives a hook. It drops the answer of one that is late. */

/** A hook's `next`. Its clock stands still during calls to the host. */
export interface Hook {
  readonly budget: { ms: number; remainingMs: number };
}

const LIMIT_IS_NEAR = "the host's time limit for a hook is near";

/** Throws if a hook waits, and less than this share of its time is left. */
export function requireTime(hook: Hook | undefined, share: number, cause = LIMIT_IS_NEAR): void {
  if (hook && hook.budget.remainingMs < hook.budget.ms * share) throw new Error(cause);
}

/** As `requireTime`, for work that began at `began` and keeps a call to the host open, so that the hook's clock misses it. */
export function requireTimeSince(began: number, hook: Hook | undefined, share: number): void {
  if (hook && performance.now() - began > hook.budget.ms * (1 - share)) throw new Error(LIMIT_IS_NEAR);
}
