/** A session's stored messages, less those that the user has undone. */

import type { Rows, Span } from "baton-context/driver";
import { counted } from "../usage.ts";
import type { SessionInfo } from "./api.ts";
import type { History, Row, StoredMessage } from "./database.ts";

const PAGE = 32;
/** A few requests in a row may have failed or been stopped, and so have no count. */
const REPLIES_SEARCHED = 4;

export class Transcript {
  readonly #history: History;
  readonly #session: SessionInfo;
  /** The order of the first message that is undone. */
  readonly #end?: number;

  constructor(history: History, session: SessionInfo) {
    this.#history = history;
    this.#session = session;
    this.#end = session.revert && history.orderOf(session.id, session.revert.messageID);
  }

  /** The latest message, or the latest of a type. */
  latest(type?: string): Row | undefined {
    return this.#history.last(this.#session.id, { to: this.#end, type }, 1)[0];
  }

  /** The latest reply that its provider counted, unless the context has been compacted since. */
  countedReply(): Row | undefined {
    const [session, to] = [this.#session.id, this.#end];
    const replies = this.#history.last(session, { to, type: "assistant" }, REPLIES_SEARCHED);
    const reply = replies.find(({ message }) => message.tokens && counted(message.tokens));
    if (!reply) return undefined;
    const compactions = this.#history.last(session, { from: reply.order, to, type: "compaction" }, PAGE);
    return compactions.some(({ message }) => message.status === "completed") ? undefined : reply;
  }

  /**
   * Performs `read-transcript`. The session's own row is at position 0, and each message at its order plus one.
   * Each row names the one before it, by which the guest notices messages that an undo has deleted.
   */
  read({ position, maxBytes }: Span): Rows {
    const { id, location } = this.#session;
    const from = Math.max(Number(position) - 1, 0);
    const to = Math.min(from, this.#end ?? from);
    let previous = this.#history.last(id, { to }, 1)[0]?.message.id ?? id;
    let text = position === 0n ? line({ info: { id, location }, messages: [], previous: null }) : "";
    let next = from + 1;
    let isLast = true;
    for (const row of this.#rowsFrom(from)) {
      if (next > from + 1 && text.length >= maxBytes) {
        isLast = false;
        break;
      }
      const isOpen = this.#isOpen(row);
      // The guest reads a reply again as it grows, but any other message only once.
      if (isOpen && row.message.type !== "assistant") break;
      text += line({ ...withoutKeptSteps(row.message), previous });
      previous = row.message.id;
      if (isOpen) break;
      next = row.order + 2;
    }
    return { bytes: Buffer.from(text), next, isLast, liveRow: previous };
  }

  *#rowsFrom(start: number): Generator<Row> {
    let from: number | undefined = start;
    while (from !== undefined) {
      const rows = this.#history.first(this.#session.id, { from, to: this.#end }, PAGE);
      yield* rows;
      const last: Row | undefined = rows[PAGE - 1];
      from = last && last.order + 1;
    }
  }

  /** Whether it is still being written. A host that was killed leaves such a message behind, and goes on after it. */
  #isOpen({ order, message }: Row): boolean {
    if (message.type !== "assistant") return message.status === "running" && order === this.latest()?.order;
    if (message.time.completed) return false;
    return ["user", "assistant", "idle"].every((type) => (this.latest(type)?.order ?? 0) <= order);
  }
}

/** Their own rows have been read already. */
function withoutKeptSteps(message: StoredMessage): StoredMessage {
  return message.type === "compaction" ? { ...message, metadata: undefined } : message;
}

function line(row: object): string {
  return `${JSON.stringify(row)}\n`;
}
