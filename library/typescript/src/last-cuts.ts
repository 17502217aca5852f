/** Each session's last cut, for when the guest cannot answer. */

import type { Caller } from "./caller.ts";

const MAX_SESSIONS = 256;
const OPENING_CHARACTERS = 500;

export interface Cut {
  brief: string;
  /** The indices of the messages that go before the brief. */
  lead: number[];
  keepFrom: number;
}

/** The least recently used is first. */
const lastCuts = new Map<string, { cut: Cut; digest: string }>();

export async function rememberCut(caller: Caller, lines: string[], cut: Cut | undefined): Promise<void> {
  const key = keyOf(caller, lines);
  let last = lastCuts.get(key);
  // Between handoffs, this test spares each request a pass over the whole history.
  if (cut && (last?.cut.brief !== cut.brief || last.cut.keepFrom !== cut.keepFrom)) {
    last = { cut, digest: await digestOf(caller, lines, cut) };
  }
  lastCuts.delete(key);
  if (cut && last) lastCuts.set(key, last);
  const [oldest] = lastCuts.keys();
  if (oldest !== undefined && lastCuts.size > MAX_SESSIONS) lastCuts.delete(oldest);
}

/** The last cut, if the messages that it covers are unchanged. */
export async function findCut(caller: Caller, lines: string[]): Promise<Cut | undefined> {
  const last = lastCuts.get(keyOf(caller, lines));
  return last && last.digest === (await digestOf(caller, lines, last.cut)) ? last.cut : undefined;
}

export function forgetCut(sessionId: string): void {
  lastCuts.delete(sessionId);
}

/** A session with no id is known by its opening: a system prompt, perhaps, and the task. */
function keyOf({ sessionId }: Caller, lines: string[]): string {
  return sessionId ?? JSON.stringify(lines.slice(0, 2).map((line) => line.slice(0, OPENING_CHARACTERS)));
}

async function digestOf({ scope }: Caller, lines: string[], { keepFrom }: Cut): Promise<string> {
  const covered = [JSON.stringify(scope), ...lines.slice(0, keepFrom)].join("\n");
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(covered))).join();
}
