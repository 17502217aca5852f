/**
 * Files that only an earlier context had seen. Claude Code refuses to overwrite them after its own
 * compaction, but not in a new session or after a plain replacement.
 */

import type { SessionMessage } from "claude-code";

const FILE_TOOLS = ["Read", "Edit", "Write"];

export const unseenFiles = new Set<string>();

export function leaveFilesBehind(conversation: readonly SessionMessage[]): void {
  for (const { tool, input } of conversation.flatMap((row) => row.toolUses)) {
    if (FILE_TOOLS.includes(tool)) unseenFiles.add(String(input.file_path));
  }
}
