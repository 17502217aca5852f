/**
 * Reads a session from the host's memory. Its file may lag behind (Arcane), be rewritten in place
 * (oh-my-pi) or not exist (`--no-session`).
 */

import type { Outcome, Role, Span, Message as TailMessage } from "../../driver/component.ts";
import { type Block, type Entry, type Message, NAME, type SessionManager } from "./api.ts";

/** A message of the context, with the id of its entry. */
export interface Said {
  id: string;
  message: Omit<Message, "timestamp"> & { timestamp?: number };
}

const ROLES: Record<string, Role> = { user: "user", assistant: "agent", toolResult: "tool" };

/** Performs `read-transcript`. Row 0 is the header. */
export function readRows(session: SessionManager, { position, maxBytes }: Span): Outcome {
  const rows = [session.getHeader(), ...session.getEntries()];
  let next = Number(position);
  let text = "";
  while (next < rows.length && text.length < maxBytes) text += `${JSON.stringify(rows[next++])}\n`;
  const data = { tag: "bytes", val: { bytes: Buffer.from(text) } } as const;
  return { tag: "chunk", val: { data, next: BigInt(next), last: next >= rows.length, extra: [] } };
}

/** The live branch. */
export function* newestFirst(session: SessionManager): Generator<Entry> {
  let entry = session.getLeafEntry();
  while (entry) {
    yield entry;
    entry = entry.parentId === null ? undefined : session.getEntry(entry.parentId);
  }
}

export function replacesContext(entry: Entry): boolean {
  return entry.type === "compaction" || (entry.type === "custom" && entry.customType === NAME);
}

/** The provider's count at its latest reply, unless the context has been replaced since. */
export function countedTokens(session: SessionManager): number | undefined {
  for (const entry of newestFirst(session)) {
    if (replacesContext(entry)) break;
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const { usage } = entry.message;
    const count = usage && usage.input + usage.cacheRead + usage.cacheWrite + usage.output;
    if (count) return count;
  }
  return undefined;
}

/** The context from the agent's last message on, oldest first. */
export function tail(session: SessionManager): Said[] {
  const found: Said[] = [];
  for (const entry of newestFirst(session)) {
    const message = messageOf(entry);
    if (!message || !isConversation(message)) continue;
    found.unshift({ id: entry.id, message });
    if (message.role === "assistant") break;
  }
  return found;
}

/** The id of the first of the last `count` entries of the tail. */
export function firstKept(session: SessionManager, count: number): string | undefined {
  return count > 0 ? tail(session).slice(-count)[0]?.id : undefined;
}

/** False for pi's system prompt and for failed requests, which sessions hold as messages too. */
export function isConversation({ role, stopReason, content }: Said["message"]): boolean {
  return role !== "system" && stopReason !== "error" && !(stopReason === "aborted" && !content?.length);
}

export function toTailMessage({ message }: Said): TailMessage {
  return {
    role: ROLES[message.role] ?? "other",
    text: textOf(message),
    calls: blocksOf(message).filter((block) => block.type === "toolCall").length,
    results: message.role === "toolResult" ? 1 : 0,
  };
}

export function textOf(message: Said["message"]): string {
  const texts = blocksOf(message).map((block) => {
    if (block.type === "toolCall") return `${block.name} ${JSON.stringify(block.arguments)}`;
    return block.type === "text" ? block.text : "";
  });
  return [message.summary, message.command, message.output, ...texts].filter(Boolean).join("\n");
}

function blocksOf({ content = [] }: Said["message"]): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function messageOf(entry: Entry): Said["message"] | undefined {
  switch (entry.type) {
    case "message":
      return entry.message;
    case "custom_message":
      return { role: "custom", content: entry.content };
    case "branch_summary":
      return { role: "branchSummary", summary: entry.summary };
    default:
      return undefined;
  }
}
