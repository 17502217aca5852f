/** The ways to a handoff that are open while no request and no tool is running. */

import { type Host, Session, type Task, Unsupported } from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import type { Hook } from "./budget.ts";
import { hasDesktopSessions } from "./desktop.ts";
import { guest, hostOf } from "./host.ts";
import { live } from "./live.ts";
import { submitPrompt } from "./prompt.ts";
import { openSession } from "./successor.ts";

/** For an event that may hand off: a pause between steps, the end of a turn, or a command. */
export function sessionAtRest($: EngineInterface, id: string, hook: Hook): Session {
  const turnsAtStart = live.turnsStarted;

  /** Claude Code 2.1.358 refuses to run a command, take a prompt or load a session inside a hook that it waits for. */
  const leaveHook = async (task: Task): Promise<void> => {
    task.continueOn(withRoutes(hostOf($, id)));
    task.release();
    await new Promise<void>((resolve) => $.clock.after(0, resolve));
  };

  const withRoutes = (host: Host): Host => ({
    ...host,
    async describe(task) {
      const description = await host.describe(task);
      const closed = {
        draft: !live.inTerminal,
        requestCompaction: !!live.turn,
        openSession: !(await canOpen($)),
      };
      return { ...description, unavailable: { ...description.unavailable, ...closed } };
    },
    async submit(text, task) {
      await leaveHook(task);
      await submitPrompt($, text);
    },
    async draft(text) {
      if ((await $.prompt.read()).text) return;
      if (!(await $.prompt.fill({ text })).isFilled) throw new Unsupported();
    },
    async requestCompaction(task) {
      await leaveHook(task);
      // From a timer, `$.session.compact` would skip this mod's own hook.
      await $.command.run({ command: "compact" });
    },
    openSession: (successor, task) => openSession($, successor, turnsAtStart, () => leaveHook(task)),
  });

  return new Session(guest, id, withRoutes(hostOf($, id, hook)));
}

async function canOpen($: EngineInterface): Promise<boolean> {
  if (!live.turn) return true;
  // A headless client takes an aborted turn for the end of its run.
  return !live.hasUnseenPrompt && (live.inTerminal || (await hasDesktopSessions($)));
}
