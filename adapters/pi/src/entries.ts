/**
 * Reads a session from the host's memory. Its file may lag behind (Arcane), be rewritten in place
 * (oh-my-pi) or not exist (`--no-session`).
 */

import type { Rows, Span } from "baton-context/driver";
import { countTokens } from "baton-context/driver";
import { type Entry, NAME, type SessionManager } from "./api.ts";

/** Row 0 is the header. */
export function readRows(session: SessionManager, { position, maxBytes }: Span): Rows {
  const rows = [session.getHeader(), ...session.getEntries()];
  let next = Number(position);
  let text = "";
  while (next < rows.length && text.length < maxBytes) text += `${JSON.stringify(rows[next++])}\n`;
  // `/tree` moves the leaf, and writes no entry.
  const liveRow = session.getLeafEntry()?.id ?? "";
  return { bytes: Buffer.from(text), next, isLast: next >= rows.length, liveRow };
}

/** The live branch, or its part up to an entry. */
export function* newestFirst(session: SessionManager, last = session.getLeafEntry()): Generator<Entry> {
  let entry = last;
  while (entry) {
    yield entry;
    entry = entry.parentId === null ? undefined : session.getEntry(entry.parentId);
  }
}

export function replacesContext(entry: Entry): boolean {
  return entry.type === "compaction" || (entry.type === "custom" && entry.customType === NAME);
}

/** Where the context starts after an entry that replaces it. */
export function firstKeptBy(entry: Entry): string {
  if (entry.type === "compaction") return entry.firstKeptEntryId;
  return (entry.type === "custom" && (entry.data as { firstKeptId?: string }).firstKeptId) || entry.id;
}

/** The provider's count at its latest reply, unless the context has been replaced since. */
export function countedTokens(session: SessionManager): number | undefined {
  for (const entry of newestFirst(session)) {
    if (replacesContext(entry)) break;
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const { usage } = entry.message;
    const count = usage && countTokens(usage);
    if (count) return count;
  }
  return undefined;
}
