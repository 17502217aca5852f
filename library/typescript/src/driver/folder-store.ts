/** A store that is confined to one folder. */

import type { Store } from "../store.ts";
import { type Files, replaceFile, type Stat } from "./files.ts";
import { MAX_EFFECT_BYTES } from "./limits.ts";

export class FolderStore implements Store {
  readonly path: string;
  readonly #files: Files;

  constructor(files: Files, path: string) {
    this.#files = files;
    this.path = path;
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    const { path, found } = await this.#find(key);
    if (!found) return undefined;
    if (found.kind !== "file") throw new Error(`${path} is not a regular file`);
    if (found.size > MAX_EFFECT_BYTES) throw new Error(`${path} holds more than ${MAX_EFFECT_BYTES} bytes`);
    // Not `size`: another process may have replaced the file since.
    return this.#files.read(path, 0, MAX_EFFECT_BYTES);
  }

  async write(key: string, text: string): Promise<void> {
    await replaceFile(this.#files, (await this.#find(key)).path, text);
  }

  async create(key: string, text: string): Promise<boolean> {
    const { path, found } = await this.#find(key);
    return !found && this.#files.create(path, text);
  }

  async list(key: string): Promise<string[] | undefined> {
    const { path, found } = await this.#find(key);
    return found && this.#files.list(path);
  }

  async remove(key: string): Promise<void> {
    await this.#removeAll((await this.#find(key)).path);
  }

  /** Says what stands at a key, having checked that the way to it stays in the store. */
  async #find(key: string): Promise<{ path: string; found?: Stat }> {
    const segments = key.split("/");
    const paths = segments.map((_, last) => [this.path, ...segments.slice(0, last + 1)].join("/"));
    // They are asked for together, since in Claude Code each is a round trip to another thread.
    const results = await Promise.allSettled(paths.map((path) => this.#files.stat(path)));
    let found: Stat | undefined;
    for (const [index, result] of results.entries()) {
      if (result.status === "rejected") throw result.reason;
      found = result.value;
      if (!found) break;
      if (found.kind === "link") throw new Error(`${paths[index]} is a link`);
    }
    return { path: `${this.path}/${key}`, found };
  }

  async #removeAll(path: string): Promise<void> {
    const stat = await this.#files.stat(path);
    if (!stat) return;
    if (stat.kind === "folder") {
      for (const name of await this.#files.list(path)) await this.#removeAll(`${path}/${name}`);
    }
    await this.#files.remove(path, stat.kind);
  }
}
