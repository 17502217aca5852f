/** The mod's entry point. Each module turns the hooks of one job into the session's events. */

import type { On } from "claude-code";
import { answerCommands } from "./commands.ts";
import { answerCompactions } from "./compaction.ts";
import { drawOnScreen } from "./display.ts";
import { followSessions } from "./sessions.ts";
import { answerSummaryRequests } from "./summary.ts";
import { followTurns } from "./turns.ts";
import { guardUnseenFiles } from "./unseen.ts";

export function register(on: On): void {
  followSessions(on);
  followTurns(on);
  answerCompactions(on);
  answerSummaryRequests(on);
  answerCommands(on);
  guardUnseenFiles(on);
  drawOnScreen(on);
}
