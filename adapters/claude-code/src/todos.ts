/** Claude Code keeps a task list for each session id, and has no call that hands one on. */

import type { EngineInterface } from "claude-code";
import { transcriptPath } from "./transcript.ts";

/** `projects/PROJECT/SESSION.jsonl`, in the folder that also holds `tasks/SESSION/`. */
const TRANSCRIPT = /projects[\\/][^\\/]+[\\/][^\\/]+$/;

/** Gives the present session a copy of an earlier one's list. */
export async function copyTodos($: EngineInterface, from: string): Promise<void> {
  const lists = (await transcriptPath($)).replace(TRANSCRIPT, "tasks");
  if (!(await $.fs.exists(`${lists}/${from}`))) return;
  const to = await $.session.id();
  for (const { name } of await $.fs.list(`${lists}/${from}`)) {
    if (!name.startsWith(".lock")) await $.fs.copy(`${lists}/${from}/${name}`, `${lists}/${to}/${name}`);
  }
}
