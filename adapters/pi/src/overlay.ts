/**
 * Replaces the context where the host has no way to. An entry in the session records the brief and
 * the cut, and every request from then on is filtered by it, also after a resume.
 */

import type { Replacement } from "baton-context/driver";
import { type Api, type Entry, type Message, NAME, type SessionManager, userMessage } from "./api.ts";
import { newestFirst, replacesContext } from "./entries.ts";
import { isConversation, lastMessages, liveMessages } from "./live.ts";

interface Overlay {
  brief: string;
  /** The timestamp of the agent's last message at or before the cut. A request's messages have no ids. */
  anchor: number | undefined;
  /** How many messages are hidden from the anchor on, besides all before it. */
  hidden: number;
  firstKeptId: string | undefined;
}

export function addOverlay(api: Api, session: SessionManager, { brief, keepLast }: Replacement): void {
  const kept = lastMessages(session, keepLast);
  // The host knows of no overlay, so its requests reach back to its own last compaction.
  const sent = [...liveMessages(session, isCompaction)].map(({ message }) => message);
  const anchor = sent.findIndex(({ role }, age) => role === "assistant" && age >= kept.length - 1);
  const summaries = Number([...newestFirst(session)].some(isCompaction));
  api.appendEntry(NAME, {
    brief,
    anchor: sent[anchor]?.timestamp,
    hidden: (anchor < 0 ? summaries + sent.length : anchor + 1) - kept.length,
    firstKeptId: kept[0]?.id,
  } satisfies Overlay);
}

function isCompaction({ type }: Entry): boolean {
  return type === "compaction";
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
  return [{ ...userMessage(brief), timestamp: anchor ?? 0 }, ...kept];
}
