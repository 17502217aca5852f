/** The end of the live context, which the transcript file may not hold yet. */

import type { Message } from "baton-context/driver";
import type { SessionMessage } from "claude-code";
import { live } from "./live.ts";

/** The rows that the guest is shown, and may keep. */
export function entriesOf(conversation: readonly SessionMessage[]): readonly SessionMessage[] {
  const endsInError = live.hasFailed && conversation.at(-1)?.role === "assistant";
  const rows = endsInError ? conversation.slice(0, -1) : conversation;
  return rows.filter((row) => !isThinking(row) && !isBatonCommand(row));
}

/** No other host keeps a command in the context. Its row holds what was typed, and any pin or brief that it brought. */
export function isBatonCommand({ role, text }: SessionMessage): boolean {
  return role === "user" && text.startsWith("<command-name>/baton<");
}

/** Anthropic binds signed thinking to all that came before it, and refuses it behind a brief. */
export function isThinking({ role, text, toolUses }: SessionMessage): boolean {
  return role === "assistant" && !text && toolUses.length === 0;
}

/** The rows from the agent's last reply on. */
export function tailOf(conversation: readonly SessionMessage[]): readonly SessionMessage[] {
  const rows = entriesOf(conversation);
  const last = rows.findLastIndex((row) => row.role === "assistant");
  // A reply has a row for each of its blocks.
  return rows.slice(rows.findLastIndex((row, index) => index < last && row.role !== "assistant") + 1);
}

export function briefRow(text: string): SessionMessage {
  return { role: "user", text, toolUses: [] };
}

export function toMessage({ role, text, toolUses, toolResults = [] }: SessionMessage): Message {
  const calls = toolUses.map(({ tool, input }) => `${tool} ${JSON.stringify(input)}`);
  const results = toolResults.map((result) => result.text);
  return {
    role: role === "assistant" ? "agent" : results.length > 0 ? "tool" : "user",
    text: [text, ...calls, ...results].filter(Boolean).join("\n"),
    calls: calls.length,
    results: results.length,
  };
}
