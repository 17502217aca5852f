/** The part of a session that its next request will hold. */

import type { Role, Step, Message as TailMessage } from "baton-context/driver";
import type { Block, Entry, Message, SessionManager } from "./api.ts";
import { firstKeptBy, newestFirst, replacesContext } from "./entries.ts";

/** A message of the context, with the id of its entry. */
export interface Said {
  id: string;
  message: Omit<Message, "timestamp"> & { timestamp?: number };
}

const ROLES: Record<string, Role> = { user: "user", assistant: "agent", toolResult: "tool" };

/** The messages that the latest cut kept or that followed it, newest first, without its summary. */
export function* liveMessages(session: SessionManager, isCut = replacesContext): Generator<Said> {
  const edits = new Map<string, Pick<Message, "content"> | null>();
  let firstKeptId: string | undefined;
  for (const entry of newestFirst(session)) {
    if (entry.type === "context_edit" && !edits.has(entry.targetId)) {
      edits.set(entry.targetId, entry.replacement);
    }
    if (isCut(entry)) firstKeptId ??= firstKeptBy(entry);
    const [message, edit] = [messageOf(entry), edits.get(entry.id)];
    if (message && isConversation(message) && edit !== null) {
      yield { id: entry.id, message: { ...message, ...edit } };
    }
    if (entry.id === firstKeptId) return;
  }
}

export function* liveSteps(session: SessionManager): Generator<Step> {
  for (const { message } of liveMessages(session)) {
    const images = blocksOf(message).filter((block) => block.type === "image").length;
    yield { entries: [toTailMessage(message)], images };
  }
}

/** The last `count` live messages, oldest first. */
export function lastMessages(session: SessionManager, count: number): Said[] {
  return [...liveMessages(session)].slice(0, count).reverse();
}

/** False for pi's system prompt and for failed requests, which sessions hold as messages too. */
export function isConversation({ role, stopReason, content }: Said["message"]): boolean {
  return role !== "system" && stopReason !== "error" && !(stopReason === "aborted" && !content?.length);
}

export function textOf(message: Said["message"]): string {
  const texts = blocksOf(message).map((block) => {
    if (block.type === "toolCall") return `${block.name} ${JSON.stringify(block.arguments)}`;
    return block.type === "text" ? block.text : "";
  });
  return [message.summary, message.command, message.output, ...texts].filter(Boolean).join("\n");
}

export function blocksOf({ content = [] }: Said["message"]): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function toTailMessage(message: Said["message"]): TailMessage {
  return {
    role: ROLES[message.role] ?? "other",
    text: textOf(message),
    calls: blocksOf(message).filter((block) => block.type === "toolCall").length,
    results: message.role === "toolResult" ? 1 : 0,
  };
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
