/** Claude Code's own compaction trigger: where it stands, and moving it. */

import type { EngineInterface } from "claude-code";
import { logForDebugging } from "./log.ts";

/** The host compacts this far below its compaction window. */
const RESERVE_TOKENS = 33_000;

export interface Limits {
  window: number;
  wall?: number;
}

/** Set while the trigger is moved, with the user's own value of the variable. */
let moved: { own: string | undefined } | undefined;

let limits: Promise<Limits> | undefined;
let isAutomatic = false;

/** Whether the host compacts by itself, as of the last reading of its limits. */
export function hasTrigger(): boolean {
  return isAutomatic;
}

/** A reading takes the host some 20 ms, since it sizes up the whole context. So one stands until `forgetLimits`. */
export function readLimits($: EngineInterface): Promise<Limits> {
  limits ??= askForLimits($).catch((error) => {
    forgetLimits();
    throw error;
  });
  return limits;
}

/** Starts a reading beside other work. If it fails, whoever needs it asks again. */
export function readLimitsAhead($: EngineInterface): void {
  readLimits($).catch((error) => logForDebugging($, `could not read the context's limits: ${error}`));
}

/** For each moment at which the user, the host or Baton may have changed them. */
export function forgetLimits(): void {
  limits = undefined;
}

async function askForLimits($: EngineInterface): Promise<Limits> {
  const { window, breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
  // With this source, 2.1.358 reports a threshold but waits until the provider refuses.
  const wall = breakdown?.autocompactSource === "auto" ? undefined : breakdown?.autoCompactThreshold;
  isAutomatic = breakdown?.isAutoCompactEnabled === true;
  return { window, wall };
}

/** Returns where the trigger now stands. Undefined puts back the user's own. */
export async function moveTrigger(
  $: EngineInterface,
  tokens: number | undefined,
): Promise<number | undefined> {
  if (tokens === undefined) {
    await restoreTrigger($);
    return undefined;
  }
  moved ??= { own: await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW") };
  await setCompactionWindow($, String(tokens + RESERVE_TOKENS));
  return (await readLimits($)).wall;
}

export async function restoreTrigger($: EngineInterface): Promise<void> {
  if (!moved) return;
  await setCompactionWindow($, moved.own);
  moved = undefined;
}

async function setCompactionWindow($: EngineInterface, value: string | undefined): Promise<void> {
  const { deny } = await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", value);
  forgetLimits();
  if (deny) throw new Error(deny);
}
