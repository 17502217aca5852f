/** `baton-context/postgres`: a store that replicas can share. It needs the package `pg`. */

import pg from "pg";
import { checkNumber, checkOptions, mistake } from "./arguments.ts";
import type { Store } from "./store.ts";

const TABLE_NAME = /^([A-Za-z_]\w{0,62}\.)?[A-Za-z_]\w{0,62}$/;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** One request makes several calls. After one has timed out, the rest fail at once for this long. */
const REST_MS = 5_000;
/** The Python package uses the same table. */
const COLUMNS = '(key text COLLATE "C" PRIMARY KEY, value bytea NOT NULL)';
/** "0" follows "/", so this range is all that is below the key. Unlike LIKE, it always has the index. */
const IS_BELOW = "key > $1::text || '/' AND key < $1::text || '0'";
const NEXT_SEGMENT = "split_part(substr(key, length($1::text) + 2), '/', 1)";
const UNDEFINED_TABLE = "42P01";
/** Replicas that make the table at the same moment all pass IF NOT EXISTS, and all but one then fail so. */
const MADE_BY_ANOTHER = ["23505", "42P07", "42710"];

/** What the store uses of a `pg.Pool`. It is spelt out so that an application needs no `@types/pg`. */
interface Pool {
  query(query: { text: string; values: unknown[] }): Promise<{ rows: { value: unknown }[] }>;
  on(event: "error", listener: () => void): unknown;
  listenerCount(event: "error"): number;
}

export interface PostgresOptions {
  /** By default `baton_store`. It may have a schema before it. */
  table?: string | undefined;
  /**
   * How long a call waits for a connection and an answer. By default 2,000. After a timeout, calls fail at once for
   * five seconds.
   */
  timeoutMs?: number | undefined;
}

/** Connects at its first use, and makes its table if that is missing. */
export class PostgresStore implements Store {
  readonly #pool: Pool;
  readonly #ownPool: pg.Pool | undefined;
  readonly #table: string;
  readonly #timeoutMs: number;
  #restsUntil = Number.NEGATIVE_INFINITY;

  /** Takes a connection string, or the application's own `pg.Pool`. */
  constructor(connection: string | Pool, options: PostgresOptions = {}) {
    checkOptions(options, ["table", "timeoutMs"]);
    const { table = "baton_store", timeoutMs = 2_000 } = options;
    if (typeof table !== "string" || !TABLE_NAME.test(table)) {
      throw mistake("table", "a name such as app.baton_store", table);
    }
    checkNumber("timeoutMs", timeoutMs, 1, MAX_TIMER_MS);
    this.#table = table.replace(/\w+/g, '"$&"');
    this.#timeoutMs = timeoutMs;

    if (typeof connection === "string" && connection) {
      const limits = { connectionTimeoutMillis: timeoutMs, allowExitOnIdle: true };
      this.#ownPool = new pg.Pool({ connectionString: connection, ...limits });
      this.#pool = this.#ownPool;
    } else if (typeof connection === "object" && typeof connection?.query === "function") {
      this.#pool = connection;
    } else {
      throw mistake("the connection", "a connection string or a pg.Pool", connection);
    }
    // The pool drops an idle connection that breaks, and then ends the process unless someone listens.
    if (this.#pool.listenerCount("error") === 0) this.#pool.on("error", () => {});
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    const [value] = await this.#values<Uint8Array>(`SELECT value FROM ${this.#table} WHERE key = $1`, key);
    return value;
  }

  async write(key: string, text: string): Promise<void> {
    await this.#insert(key, text, "UPDATE SET value = excluded.value");
  }

  async create(key: string, text: string): Promise<boolean> {
    return (await this.#insert(key, text, "NOTHING RETURNING true AS value")).length > 0;
  }

  async list(key: string): Promise<string[] | undefined> {
    const query = `SELECT DISTINCT ${NEXT_SEGMENT} AS value FROM ${this.#table} WHERE ${IS_BELOW}`;
    const names = await this.#values<string>(query, key);
    return names.length > 0 ? names : undefined;
  }

  async remove(key: string): Promise<void> {
    await this.#values(`DELETE FROM ${this.#table} WHERE key = $1 OR ${IS_BELOW}`, key);
  }

  /** Closes the store's connections. An application's pool stays open. */
  async close(): Promise<void> {
    if (this.#ownPool && !this.#ownPool.ending) await this.#ownPool.end();
  }

  #insert(key: string, text: string, onConflict: string): Promise<unknown[]> {
    const statement = `INSERT INTO ${this.#table} (key, value) VALUES ($1, $2) ON CONFLICT (key) DO ${onConflict}`;
    return this.#values(statement, key, new TextEncoder().encode(text));
  }

  /** The column `value` of the statement's rows. */
  async #values<Value>(statement: string, ...parameters: unknown[]): Promise<Value[]> {
    try {
      const rows = await this.#run(statement, parameters).catch(async (error) => {
        if (error.code !== UNDEFINED_TABLE) throw error;
        // Only now, so that a role which may not make tables can use one that is there.
        await this.#makeTable();
        return this.#run(statement, parameters);
      });
      return rows.map((row) => row.value as Value);
    } catch (cause) {
      // When each of a host's addresses refuses, Node's error has a code and no message.
      const { message, code } = cause as { message: string; code?: string };
      throw new Error(`PostgreSQL: ${message || code}`, { cause });
    }
  }

  async #makeTable(): Promise<void> {
    await this.#run(`CREATE TABLE IF NOT EXISTS ${this.#table} ${COLUMNS}`, []).catch((error) => {
      if (!MADE_BY_ANOTHER.includes(error.code)) throw error;
    });
  }

  async #run(text: string, values: unknown[]): Promise<{ value: unknown }[]> {
    if (performance.now() < this.#restsUntil)
      throw new Error("the server did not answer in time a moment ago");
    // `query_timeout` makes the pool drop a connection that hangs. The timer also covers the wait for one.
    const query = { text, values, query_timeout: this.#timeoutMs };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      // It is set before the pool's timers, so it fires first.
      timer = setTimeout(() => {
        this.#restsUntil = performance.now() + REST_MS;
        reject(new Error(`no answer in ${this.#timeoutMs} ms`));
      }, this.#timeoutMs);
    });
    try {
      return (await Promise.race([this.#pool.query(query), late])).rows;
    } finally {
      clearTimeout(timer);
    }
  }
}
