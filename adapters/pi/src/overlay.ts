/**
 * Replaces the context where the host has no way to. An entry in the session records the brief and
 * the cut, and every request from then on is filtered by it, also after a resume.
 */

import type { Replacement } from "../../driver/component.ts";
import { type Api, type Message, NAME, type SessionManager } from "./api.ts";
import { firstKept, isConversation, newestFirst, replacesContext, tail } from "./entries.ts";

interface Overlay {
  brief: string;
  /** The timestamp of the agent's last message. A request's messages have no ids. */
  anchor: number | undefined;
  /** How many messages are hidden from the anchor on, besides all before it. */
  hidden: number;
  firstKeptId: string | undefined;
}

export function addOverlay(api: Api, session: SessionManager, { brief, keepLast }: Replacement): void {
  const messages = tail(session).map(({ message }) => message);
  api.appendEntry(NAME, {
    brief,
    anchor: messages.find(({ role }) => role === "assistant")?.timestamp,
    hidden: Math.max(0, messages.length - keepLast),
    firstKeptId: firstKept(session, keepLast),
  } satisfies Overlay);
}

/** The latest overlay, unless a compaction has followed it. */
export function activeOverlay(session: SessionManager): (Overlay & { id: string }) | undefined {
  for (const entry of newestFirst(session)) {
    if (!replacesContext(entry)) continue;
    return entry.type === "custom" ? { ...(entry.data as Overlay), id: entry.id } : undefined;
  }
  return undefined;
}

export function applyOverlay(session: SessionManager, messages: Message[]): Message[] {
  const overlay = activeOverlay(session);
  if (!overlay) return messages;
  const { brief, anchor, hidden } = overlay;
  const conversation = messages.filter(isConversation);
  const start = conversation.findLastIndex(
    ({ role, timestamp }) => role === "assistant" && timestamp === anchor,
  );
  const kept = conversation.slice(Math.max(0, start) + hidden);
  return [{ role: "user", content: [{ type: "text", text: brief }], timestamp: anchor ?? 0 }, ...kept];
}
