/** The effects that a store's five calls serve. */

import type { Store } from "../store.ts";
import type { Effect, Outcome } from "./component.ts";
import { content } from "./files.ts";

const MAX_SEGMENTS = 8;
const SEGMENT = /^[a-z0-9_-][a-z0-9._-]{0,99}$/;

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
