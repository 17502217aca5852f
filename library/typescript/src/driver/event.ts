/** The three ways to start a task. */

import type { CommandEvent, Policy, Stamp, Step, TurnEvent, UsageEvent } from "./component.ts";
import { checkedMoment, checkedReading } from "./limits.ts";

export type Event =
  { tag: "usage"; val: UsageEvent } | { tag: "turn"; val: TurnEvent } | { tag: "command"; val: CommandEvent };

export function start(policy: Policy, event: Event): Step {
  switch (event.tag) {
    case "usage":
      return policy.onUsage({ ...event.val, reading: checkedReading(event.val.reading) });
    case "turn":
      return policy.onTurn({ ...event.val, moment: checkedMoment(event.val.moment) });
    case "command":
      return policy.onCommand(event.val);
  }
}

/** Stamps an event of this session with the time and fresh randomness. */
export function stamp(session: string): Stamp {
  return { session, nowMs: BigInt(Date.now()), nonce: crypto.randomUUID() };
}
