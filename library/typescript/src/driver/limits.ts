/** What may cross between host and guest. */

import type { Effect, Moment, Outcome, Profile, Reading } from "./component.ts";

export const MAX_EFFECTS = 100_000;
export const MAX_EFFECT_BYTES = 4 * 1024 * 1024;

const MAX_U16 = 0xffff;
const MAX_U32 = 0xffff_ffff;
const MAX_UTF8_BYTES_PER_UNIT = 3;

export function checkEffectSize(effect: Effect): void {
  const texts = "val" in effect ? textsIn(effect.val) : [];
  const units = texts.reduce((sum, text) => sum + text.length, 0);
  // Encoding is slow in Claude Code, and few effects are long enough to need it.
  if (units * MAX_UTF8_BYTES_PER_UNIT <= MAX_EFFECT_BYTES) return;
  if (units > MAX_EFFECT_BYTES || new TextEncoder().encode(texts.join("")).length > MAX_EFFECT_BYTES) {
    throw new Error(`${effect.tag} asked for more than ${MAX_EFFECT_BYTES} bytes`);
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A figure from the host, or nothing if it does not fit. The bindings would wrap a -1 in silence. */
function figure(value: number | undefined, max = MAX_U32): number | undefined {
  return typeof value === "number" && value >= 0 && value <= max ? Math.floor(value) : undefined;
}

export function checkedReading({ counted, estimated, window, wall }: Reading): Reading {
  return {
    counted: figure(counted),
    estimated: figure(estimated),
    window: figure(window),
    wall: figure(wall),
  };
}

export function checkedMoment(moment: Moment): Moment {
  if (moment.tag !== "refused") return moment;
  return { tag: "refused", val: { ...moment.val, status: figure(moment.val.status, MAX_U16) } };
}

function checkedProfile(profile: Profile): Profile {
  return { ...profile, iterationBudget: figure(profile.iterationBudget) };
}

export function checkedOutcome(outcome: Outcome): Outcome {
  switch (outcome.tag) {
    case "described": {
      const { host, profile, reading } = outcome.val;
      const val = {
        ...outcome.val,
        host: { ...host, injectLimit: figure(host.injectLimit) },
        profile: checkedProfile(profile),
        reading: checkedReading(reading),
      };
      return { tag: "described", val };
    }
    case "opened":
      return { tag: "opened", val: { ...outcome.val, profile: checkedProfile(outcome.val.profile) } };
    case "chunk":
      if (outcome.val.next < 0n) throw new RangeError("the transcript's position is negative");
      return outcome;
    case "tail": {
      const counts = outcome.val.messages.flatMap(({ calls, results }) => [calls, results]);
      if (counts.some((count) => figure(count) !== count)) throw new RangeError("a message has a bad count");
      return outcome;
    }
    case "moved":
      return { tag: "moved", val: { tokens: figure(outcome.val.tokens) } };
    default:
      return outcome;
  }
}
