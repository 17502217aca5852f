/** The host's stored messages. A plugin is offered only those since the last compaction, so Baton reads the database. */

import type { Database } from "bun:sqlite";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ModelRef } from "../profile.ts";
import type { Tokens } from "../usage.ts";

/** A message as `opencode session export` gives it, as far as the adapter looks into it. */
export interface StoredMessage {
  id: string;
  type: string;
  time: { created: number; completed?: number };
  status?: string;
  /** Of a compaction. An overflow is `auto` too. */
  reason?: "auto" | "manual";
  model?: ModelRef;
  tokens?: Tokens;
  metadata?: object;
  content?: unknown[];
}

export interface Row {
  /** Grows with each message of a session, also after an undo, and has gaps. */
  order: number;
  message: StoredMessage;
}

/** Each call gives rows whose order is at least `from` and less than `to`. */
export interface History {
  /** The first ones, oldest first. */
  first(session: string, range: Range, count: number): Row[];
  /** The last ones, newest first. */
  last(session: string, range: Range & { type?: string }, count: number): Row[];
  orderOf(session: string, message: string): number | undefined;
  close(): void;
}

export interface Range {
  from?: number;
  to?: number;
}

const RELEASE_CHANNELS = ["latest", "dev", "beta", "next", "prod"];
const ROWS = "SELECT seq, id, type, data FROM session_message WHERE session_id = ? AND seq >= ? AND seq < ?";

/** Throws if the database is not there, or lacks a table. */
export async function openHistory(channel: string): Promise<History> {
  const { Database } = await import("bun:sqlite");
  const history = new SqliteHistory(new Database(databasePath(channel), { readonly: true }));
  history.last("", {}, 1);
  return history;
}

function databasePath(channel: string): string {
  const { XDG_DATA_HOME, OPENCODE_DB, OPENCODE_DISABLE_CHANNEL_DB = "" } = process.env;
  const isShared = RELEASE_CHANNELS.includes(channel) || ["1", "true"].includes(OPENCODE_DISABLE_CHANNEL_DB);
  const name = isShared ? "opencode.db" : `opencode-${channel.replace(/[^\w.-]/g, "-")}.db`;
  return resolve(XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", OPENCODE_DB ?? name);
}

class SqliteHistory implements History {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  first(session: string, range: Range, count: number): Row[] {
    return this.#rows(`${ROWS} ORDER BY seq LIMIT ?`, session, ...bounds(range), count);
  }

  last(session: string, range: Range & { type?: string }, count: number): Row[] {
    const [filter, types] = range.type ? ["AND type = ?", [range.type]] : ["", []];
    return this.#rows(
      `${ROWS} ${filter} ORDER BY seq DESC LIMIT ?`,
      session,
      ...bounds(range),
      ...types,
      count,
    );
  }

  orderOf(session: string, message: string): number | undefined {
    const sql = "SELECT seq FROM session_message WHERE session_id = ? AND id = ?";
    return (this.#database.query(sql).all(session, message) as { seq: number }[])[0]?.seq;
  }

  close(): void {
    this.#database.close();
  }

  #rows(sql: string, ...parameters: (string | number)[]): Row[] {
    const rows = this.#database.query(sql).all(...parameters) as Record<
      "seq" | "id" | "type" | "data",
      string
    >[];
    return rows.map(({ seq, id, type, data }) => {
      const message: StoredMessage = { id, type, ...JSON.parse(data) };
      // While a reply is being written, its content lies in a table of its own.
      if (message.content?.length === 0) message.content = this.#parts(id);
      return { order: Number(seq), message };
    });
  }

  #parts(message: string): unknown[] {
    const sql = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal";
    return (this.#database.query(sql).all(message) as { data: string }[]).map(({ data }) => JSON.parse(data));
  }
}

function bounds({ from = 0, to = Number.MAX_SAFE_INTEGER }: Range): [number, number] {
  return [from, to];
}
