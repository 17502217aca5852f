/** Opens a fresh session, by the route that this surface has. */

import type { Opening, Successor } from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import { hasDesktopSessions, openOnDesktop } from "./desktop.ts";
import { live } from "./live.ts";
import { show } from "./log.ts";
import { appendNote } from "./note.ts";
import { briefRow } from "./tail.ts";
import { leaveFilesBehind } from "./unseen.ts";

const IDLE_POLLS = 50;
const IDLE_POLL_MS = 10;

/** Fails if the count of turns has moved on from `turnsAtStart`, since the brief would lack the new one. */
export async function openSession(
  $: EngineInterface,
  successor: Successor,
  turnsAtStart: number,
  leaveHook: () => Promise<void>,
): Promise<Opening | "proposed"> {
  const { turn } = live;
  if (await hasDesktopSessions($)) {
    const opening = await openOnDesktop($, successor);
    // The old session stays open beside the new one, and only one of them should do the work.
    if (opening !== "proposed" && turn) await $.turn.abort({ turnId: turn.id });
    return opening;
  }

  if (turn) await $.turn.abort({ turnId: turn.id });
  await leaveHook();
  await turn?.over.promise;
  // Headless, the swap would queue behind a waiting prompt, and then wipe out that turn.
  const isFree = live.inTerminal || (await becomesIdle($));
  if (!isFree || live.turnsStarted !== turnsAtStart) throw new Error("the session is busy");

  const conversation = await $.session.messages();
  live.swappedSession = await $.session.id();
  await (live.inTerminal ? load($, successor.brief) : clear($, successor.brief)).finally(() => {
    live.swappedSession = undefined;
  });
  leaveFilesBehind(conversation);
  // The model and its effort belong to the process, so only the title needs setting.
  await rename($, successor.title);
  const profile = { model: await $.session.model(), extra: [] };
  return { session: await $.session.id(), profile, prompted: false, extra: [] };
}

async function becomesIdle($: EngineInterface): Promise<boolean> {
  for (let poll = 0; poll < IDLE_POLLS; poll++) {
    if ((await $.session.info()).state?.status === "idle") return true;
    await $.clock.sleep(IDLE_POLL_MS);
  }
  return false;
}

async function load($: EngineInterface, brief: string): Promise<void> {
  const { skip } = await $.session.load({ messages: [briefRow(brief)] });
  if (skip) throw new Error(skip);
}

async function clear($: EngineInterface, brief: string): Promise<void> {
  await $.command.run({ command: "clear" });
  await appendNote($, brief);
}

/** A `sessionTitle` from the SessionStart hook is ignored after a swap in 2.1.358. */
async function rename($: EngineInterface, title: string): Promise<void> {
  try {
    await $.command.run({ command: "rename", args: title });
    live.title = title;
  } catch (error) {
    // The session is open all the same, and must not be reported as failed.
    show($, String(error));
  }
}
