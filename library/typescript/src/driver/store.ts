/** The store's five calls, and the effects that they serve. */

import type { Effect, Outcome } from "./component.ts";
import { content } from "./files.ts";

const MAX_SEGMENTS = 8;
const SEGMENT = /^[a-z0-9_-][a-z0-9._-]{0,99}$/;

/** Keys are paths of segments joined by `/`, and are checked before they get here. A call that fails rejects. */
export interface Store {
  /** Where the user is told that the store is. */
  readonly path: string;
  read(key: string): Promise<Uint8Array | undefined>;
  /** A reader sees all of the text or none. */
  write(key: string, text: string): Promise<void>;
  /** For one caller alone. False if the key was there already. */
  create(key: string, text: string): Promise<boolean>;
  /** The segments that directly follow this key, in any order. Undefined if it is not there. */
  list(key: string): Promise<string[] | undefined>;
  /** Removes the key and all below it, if there is any. */
  remove(key: string): Promise<void>;
}

export type StoreEffect = Extract<
  Effect,
  { tag: "read-key" | "write-key" | "create-key" | "list-keys" | "remove-key" }
>;

/** Throws if the key is refused or the store fails. */
export async function performOnStore(store: Store, effect: StoreEffect): Promise<Outcome> {
  const { key } = effect.val;
  const segments = key.split("/");
  if (segments.length > MAX_SEGMENTS || !segments.every((segment) => SEGMENT.test(segment))) {
    throw new Error("not a key of the store");
  }
  switch (effect.tag) {
    case "read-key": {
      const bytes = await store.read(key);
      return bytes ? content(bytes) : { tag: "missing" };
    }
    case "write-key":
      await store.write(key, effect.val.text);
      return { tag: "done" };
    case "create-key":
      return { tag: (await store.create(key, effect.val.text)) ? "done" : "exists" };
    case "list-keys": {
      const names = (await store.list(key))?.filter((name) => SEGMENT.test(name));
      return names ? { tag: "listed", val: { names } } : { tag: "missing" };
    }
    case "remove-key":
      await store.remove(key);
      return { tag: "done" };
  }
}
