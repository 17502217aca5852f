/** Checks that the host has the calls that Baton needs. The guest tells the user what follows if not. */

import type { Lacks } from "baton-context/driver";
import type { Context } from "./api.ts";
import type { Variant } from "./variant.ts";

const API_CALLS = ["appendEntry", "sendMessage", "getThinkingLevel"];
const CONTEXT_CALLS = ["isIdle", "hasPendingMessages"];
const SESSION_CALLS = ["getHeader", "getEntries", "getEntry", "getLeafEntry"];

export function missing(owner: object | undefined, calls: string[]): string[] {
  return calls.filter((call) => typeof (owner as Record<string, unknown> | undefined)?.[call] !== "function");
}

export function lacks(variant: Variant, ctx: Context): Lacks & Record<"handoff" | "note", string[]> {
  const { handoff = [], note = [], wall } = variant.lacks(ctx);
  const shared = [
    ...missing(variant.api, API_CALLS),
    ...missing(ctx, CONTEXT_CALLS),
    ...missing(ctx.sessionManager, SESSION_CALLS),
  ];
  return { handoff: [...shared, ...handoff], note, wall };
}

/** If not, nothing but `describe` may touch the host. */
export function isFit(variant: Variant, ctx: Context): boolean {
  return lacks(variant, ctx).handoff.length === 0;
}

/** As `api.on`, for a handler that reads the session. The host would show its error at every request. */
export function whenFit<Event>(
  variant: Variant,
  name: string,
  handler: (event: Event, ctx: Context) => unknown,
): void {
  variant.api.on(name, (event: Event, ctx) => (isFit(variant, ctx) ? handler(event, ctx) : undefined));
}
