/**
 * Gives a session's messages to the guest as rows. A revert deletes messages, so counting them would not do:
 * a row's position comes from its creation time, and each row names the one before it.
 */

import type { Rows, Span } from "baton-context/driver";
import type { Message } from "./api.ts";
import type { Backend } from "./backend.ts";
import { createdAt, isUsers } from "./messages.ts";

/** Positions for the messages of one millisecond. */
const PER_MILLISECOND = 100;

interface Row {
  position: number;
  message: Message & { previous: string };
  /** It is still being written, so it is given again until it is whole. */
  isOpen: boolean;
}

export class TranscriptReader {
  readonly #backend: Backend;
  readonly #session: string;
  /** What the last chunk had no room for, so that a long session is fetched once. */
  #backlog?: { position: number; rows: Row[] };

  constructor(backend: Backend, session: string) {
    this.#backend = backend;
    this.#session = session;
  }

  /** Performs `read-transcript`. */
  async read(span: Span): Promise<Rows> {
    let next = Number(span.position);
    const saved = this.#backlog?.position === next ? this.#backlog.rows : undefined;
    const { rows, lastId } = saved ? { rows: saved } : await this.#fetch(next);
    let text = next === 0 ? await this.#header() : "";
    let count = 0;
    for (const { position, message, isOpen } of rows) {
      if (count > 0 && text.length >= span.maxBytes) break;
      text += `${JSON.stringify(message)}\n`;
      next = isOpen ? position : position + 1;
      count += 1;
    }
    const left = rows.slice(count).filter(({ isOpen }) => !isOpen);
    this.#backlog = left.length > 0 ? { position: next, rows: left } : undefined;
    return { bytes: Buffer.from(text), next, isLast: !saved && count === rows.length, liveRow: lastId };
  }

  async #header(): Promise<string> {
    const { id, directory } = await this.#backend.session(this.#session);
    return `${JSON.stringify({ info: { id, directory }, messages: [], previous: null })}\n`;
  }

  /** The rows from a position on, as far as the first that is open, and the id of the last that has not been undone. */
  async #fetch(start: number): Promise<{ rows: Row[]; lastId: string }> {
    const isEarlier = (message: Message) => (createdAt(message) + 1) * PER_MILLISECOND <= start;
    const messages = await this.#backend.messages(this.#session, (all) => all.some(isEarlier));
    const lastReply = messages.findLast((message) => !isUsers(message));
    const rows: Row[] = [];
    for (const message of messages) {
      const previous = rows.at(-1);
      const position = Math.max(createdAt(message) * PER_MILLISECOND, (previous?.position ?? 0) + 1);
      // The host stores a prompt before its parts.
      const isOpen = isUsers(message)
        ? message === messages.at(-1) && message.parts.length === 0
        : message === lastReply && !message.info.time.completed;
      rows.push({
        position,
        message: { ...message, previous: previous?.message.info.id ?? this.#session },
        isOpen,
      });
      if (isOpen && position >= start) break;
    }
    const isDue = ({ position, message, isOpen }: Row) =>
      position >= start && !(isOpen && message.parts.length === 0);
    return { rows: rows.filter(isDue), lastId: messages.at(-1)?.info.id ?? this.#session };
  }
}
