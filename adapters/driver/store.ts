/** The store effects, confined to one folder. */

import type { Effect, Outcome } from "./component.ts";
import { content, type Files, replaceFile, type Stat } from "./files.ts";
import { MAX_EFFECT_BYTES } from "./limits.ts";

const MAX_SEGMENTS = 8;
const SEGMENT = /^[a-z0-9_-][a-z0-9._-]{0,99}$/;

export type StoreEffect = Extract<
  Effect,
  { tag: "read-key" | "write-key" | "create-key" | "list-keys" | "remove-key" }
>;

export class Store {
  readonly #files: Files;
  readonly #root: string;

  constructor(files: Files, root: string) {
    this.#files = files;
    this.#root = root;
  }

  /** Throws if the key is refused or the disk fails. */
  async perform(effect: StoreEffect): Promise<Outcome> {
    const found = await this.#find(effect.val.key);
    const path = `${this.#root}/${effect.val.key}`;
    switch (effect.tag) {
      case "read-key":
        return found ? this.#read(path, found) : { tag: "missing" };
      case "write-key":
        await replaceFile(this.#files, path, effect.val.text);
        return { tag: "done" };
      case "create-key":
        return { tag: !found && (await this.#files.create(path, effect.val.text)) ? "done" : "exists" };
      case "list-keys":
        return found ? this.#list(path) : { tag: "missing" };
      case "remove-key":
        await this.#remove(path);
        return { tag: "done" };
    }
  }

  /** Says what stands at a key, having checked that the way to it stays in the store. */
  async #find(key: string): Promise<Stat | undefined> {
    const segments = key.split("/");
    if (segments.length > MAX_SEGMENTS || !segments.every((segment) => SEGMENT.test(segment))) {
      throw new Error("not a key of the store");
    }
    const paths = segments.map((_, last) => [this.#root, ...segments.slice(0, last + 1)].join("/"));
    // They are asked for together, since in Claude Code each is a round trip to another thread.
    const results = await Promise.allSettled(paths.map((path) => this.#files.stat(path)));
    let stat: Stat | undefined;
    for (const [index, result] of results.entries()) {
      if (result.status === "rejected") throw result.reason;
      stat = result.value;
      if (!stat) break;
      if (stat.kind === "link") throw new Error(`${paths[index]} is a link`);
    }
    return stat;
  }

  async #read(path: string, { kind, size }: Stat): Promise<Outcome> {
    if (kind !== "file") throw new Error(`${path} is not a regular file`);
    if (size > MAX_EFFECT_BYTES) throw new Error(`${path} holds more than ${MAX_EFFECT_BYTES} bytes`);
    // Not `size`: another process may have replaced the file since.
    return content(await this.#files.read(path, 0, MAX_EFFECT_BYTES));
  }

  async #list(path: string): Promise<Outcome> {
    const names = await this.#files.list(path);
    return { tag: "listed", val: { names: names.filter((name) => SEGMENT.test(name)) } };
  }

  async #remove(path: string): Promise<void> {
    const stat = await this.#files.stat(path);
    if (!stat) return;
    if (stat.kind === "folder") {
      for (const name of await this.#files.list(path)) await this.#remove(`${path}/${name}`);
    }
    await this.#files.remove(path, stat.kind);
  }
}
