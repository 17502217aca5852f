/** Puts a question to the process's one instance of the component, and performs its effects. */

import { platform } from "#platform";
import { type Answer, type Effect, instantiatePolicy, type Outcome, wording } from "./driver/component.ts";
import { Driver } from "./driver/driver.ts";
import { stamp } from "./driver/event.ts";
import { pairs } from "./driver/extensions.ts";
import { performOnStore } from "./driver/store.ts";
import { readLines } from "./history.ts";
import type { Store } from "./store.ts";

/** Who asks: what goes with each question, whichever it is. */
export interface Caller {
  store?: Store;
  retain?: number | "forever";
  idle?: string;
  log(warning: string): void;
  sessionId?: string;
  scope?: string;
}

export type Fields = Record<string, string | number | boolean | undefined>;

const driver = new Driver({ notice: wording.library_stopped, tellsEachTime: true });
let core: WebAssembly.Module | undefined;

/** Never rejects. If the guest stops twice, the answer has `failed` and gives the cause. */
export async function ask(
  caller: Caller,
  name: string,
  fields: Fields,
  lines: string[] = [],
): Promise<Answer & { hasStopped?: true }> {
  const allFields = pairs({ ...fields, scope: caller.scope, retain: caller.retain, idle: caller.idle });
  const moment = { tag: "other" as const, val: { name, fields: allFields } };

  const run = async (): Promise<Answer | undefined> => {
    let answer: Answer | undefined;
    const val = { stamp: stamp(caller.sessionId ?? ""), moment, extra: [] };
    const perform = async (effect: Effect): Promise<Outcome> => {
      if (effect.tag !== "reply") return performFor(caller, lines, effect);
      answer = effect.val;
      return { tag: "done" };
    };
    await driver.run({ tag: "turn", val }, { load, perform });
    return answer;
  };
  // The driver drops an instance that has stopped, so the second run is on a new one.
  return (await run()) ?? (await run()) ?? { text: driver.lastFailure ?? "", failed: true, hasStopped: true };
}

export function warn(caller: Caller, warning: string): void {
  try {
    caller.log(warning);
  } catch {
    // A broken log must not fail the request, and there is nowhere else to report it.
  }
}

async function load() {
  core ??= await platform.compileCore();
  return instantiatePolicy(core);
}

async function performFor(caller: Caller, lines: string[], effect: Effect): Promise<Outcome> {
  switch (effect.tag) {
    case "read-transcript":
      return readLines(lines, effect.val);
    case "notify":
      warn(caller, effect.val.text);
      return { tag: "done" };
    case "read-key":
    case "write-key":
    case "create-key":
    case "list-keys":
    case "remove-key":
      return caller.store ? performOnStore(caller.store, effect) : { tag: "unsupported" };
    default:
      return { tag: "unsupported" };
  }
}
