/**
 * Files that only an earlier context had seen. Claude Code refuses to overwrite them after its own
 * compaction, but not in a new session or after a plain replacement.
 */

import { wording } from "baton-context/driver";
import type { On, SessionMessage } from "claude-code";

const FILE_TOOLS = ["Read", "Edit", "Write"];

export const unseenFiles = new Set<string>();

export function leaveFilesBehind(conversation: readonly SessionMessage[]): void {
  for (const { tool, input } of conversation.flatMap((row) => row.toolUses)) {
    if (FILE_TOOLS.includes(tool)) unseenFiles.add(String(input.file_path));
  }
}

export function guardUnseenFiles(on: On): void {
  on("tool.call", { tool: "Read" }, (_, e, next) => {
    if (!e.agentId) unseenFiles.delete(String(e.file_path));
    return next(e);
  });

  on("tool.call", { tool: "Write" }, async ($, e, next) => {
    const path = String(e.file_path);
    if (e.agentId || !unseenFiles.has(path)) return next(e);
    if (await $.fs.exists(path)) return { deny: wording.unseen_file };
    unseenFiles.delete(path);
    return next(e);
  });
}
