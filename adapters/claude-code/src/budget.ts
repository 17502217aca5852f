/** The time that Claude Code gives a hook. It drops the answer of one that is late. */

/** A hook's `next`. Its clock stands still during calls to the host. */
export interface Hook {
  readonly budget: { ms: number; remainingMs: number };
}

/** Throws if a hook waits, and less than this share of its time is left. */
export function requireTime(
  hook: Hook | undefined,
  share: number,
  cause = "the host's time limit for a hook is near",
): void {
  if (hook && hook.budget.remainingMs < hook.budget.ms * share) throw new Error(cause);
}
