// Each line of input is a list of calls, such as ["own", "read", KEY], to run at once. The output has their results.

import { createInterface } from "node:readline";
import { PostgresStore } from "baton-context/postgres";
import pg from "pg";

const url = process.argv[2];
const pool = new pg.Pool({ connectionString: url });
const patient = { timeoutMs: 60_000 };
// The stores' clock moves only at the call ["clock", "advance", MILLISECONDS].
let now = 0;
performance.now = () => now;
const makers = {
  clock: () => ({ advance: (milliseconds) => (now += milliseconds) }),
  own: () => new PostgresStore(url, patient),
  pooled: () => new PostgresStore(pool, patient),
  named: () => new PostgresStore(url, { ...patient, table: "app.Memory" }),
  hasty: () => new PostgresStore(url, { timeoutMs: 200 }),
  "hasty-pooled": () => new PostgresStore(pool, { timeoutMs: 200 }),
  misnamed: () => new PostgresStore(url, { table: "a; b" }),
  unconnected: () => new PostgresStore(undefined),
};
const stores = {};

/** A number after the maker's name, as in `own2`, gives another store of that kind. */
async function perform([store, call, ...values]) {
  try {
    stores[store] ??= makers[store.replace(/\d+$/, "")]();
    const result = await stores[store][call](...values);
    return result instanceof Uint8Array ? new TextDecoder().decode(result) : (result ?? null);
  } catch (error) {
    return { error: error.message };
  }
}

for await (const line of createInterface(process.stdin)) {
  console.log(JSON.stringify(await Promise.all(JSON.parse(line).map(perform))));
}
