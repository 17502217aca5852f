/** A session as pi and its forks hold it: a tree of entries, and the leaf that is live. */

import type { Entry, Message, SessionManager } from "../src/api.ts";

let clock = Date.parse("2026-03-09T09:00:00Z");

/** No two things happen in one millisecond. */
export const now = () => ++clock;

export class FakeSession implements SessionManager {
  readonly id = crypto.randomUUID();
  readonly entries: Entry[] = [];
  leaf: string | null = null;
  isSaved = true;
  name?: string;
  readonly cwd: string;
  readonly parentSession?: string;

  constructor(cwd: string, parentSession?: string) {
    this.cwd = cwd;
    this.parentSession = parentSession;
  }

  getSessionId = () => this.id;
  getSessionFile = () => (this.isSaved ? `/sessions/${this.id}.jsonl` : undefined);
  getHeader = () => ({ type: "session", version: 3, id: this.id, cwd: this.cwd });
  getEntries = () => this.entries;
  getEntry = (id: string | null) => this.entries.find((entry) => entry.id === id);
  getLeafEntry = () => this.getEntry(this.leaf);
  buildSessionProjection = () => ({ messages: this.messages() });

  append(fields: object): void {
    const id = crypto.randomUUID().slice(0, 8);
    const entry = { ...fields, id, parentId: this.leaf, timestamp: new Date(now()).toISOString() } as Entry;
    if (entry.type === "compaction") entry.firstKeptEntryId ??= id;
    this.entries.push(entry);
    this.leaf = id;
  }

  /** The last reply's count, and a guess for what has followed it. */
  estimate(): number {
    const messages = this.messages();
    const last = messages.findLastIndex(({ usage }) => usage);
    return (messages[last]?.usage?.input ?? 0) + JSON.stringify(messages.slice(last + 1)).length / 4;
  }

  /** The context, before any extension has seen it. */
  messages(): Message[] {
    const branch: Entry[] = [];
    for (let entry = this.getLeafEntry(); entry; entry = this.getEntry(entry.parentId)) branch.unshift(entry);
    const cut = branch.findLast((entry) => entry.type === "compaction");
    const kept = cut ? branch.slice(branch.findIndex(({ id }) => id === cut.firstKeptEntryId)) : branch;
    const asMessage = (entry: Entry, role: string) => ({
      ...entry,
      role,
      timestamp: Date.parse(entry.timestamp),
    });
    const messages = kept.flatMap((entry): Message[] => {
      if (entry.type === "custom_message") return [asMessage(entry, "custom")];
      return entry.type === "message" ? [entry.message] : [];
    });
    return cut ? [asMessage(cut, "compactionSummary"), ...messages] : messages;
  }
}
