/** A session's start, title, rewinds and end. */

import type { On } from "claude-code";
import { registerCommands } from "./commands.ts";
import { guest, recordingOf, sessionIn } from "./host.ts";
import { live } from "./live.ts";
import { show } from "./log.ts";
import { modMachine } from "./machine.ts";
import { copyTodos } from "./todos.ts";
import { restoreTrigger } from "./trigger.ts";
import { unseenFiles } from "./unseen.ts";

export function followSessions(on: On): void {
  on("session.start", async ($, e, next) => {
    live.inTerminal = e.isInteractive;
    guest.preload(modMachine($));
    await registerCommands($);
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    live.title = e.session_title;
    // At a launch, this comes some 30 ms before `session.start`.
    guest.preload(modMachine($));
    if (live.swappedSession) await copyTodos($, live.swappedSession).catch((error) => show($, String(error)));
    return next(e);
  });

  on("classic.UserPromptSubmit", (_, e, next) => {
    live.title = e.session_title;
    return next(e);
  });

  on("command.run", { command: "rename" }, (_, e, next) => {
    live.title = e.args.trim() || live.title;
    return next(e);
  });

  // A version that is too old refuses a mod that names `session.load`, and could then not be told so.
  on("session.*", { id: /./ }, async ($, e, next) => {
    if (next.event !== "session.load") return next(e);
    live.mayBeRewound = false;
    const loaded = await next(e);
    // Without rows this is a resume.
    live.mayBeRewound = "messages" in e && e.messages !== undefined;
    if (live.mayBeRewound) recordingOf($, await $.session.id()).recordSoon("waiting");
    return loaded;
  });

  on("session.end", async ($, e, next) => {
    live.hasFailed = false;
    if (!live.swappedSession) {
      unseenFiles.clear();
      await restoreTrigger($).catch((error) => show($, String(error)));
      if (live.turnsStarted > 0 || live.mayBeRewound) await sessionIn($, e.sessionId, next).ended();
    }
    live.mayHaveUnwrittenRows = false;
    live.mayBeRewound = false;
    return next(e);
  });
}
