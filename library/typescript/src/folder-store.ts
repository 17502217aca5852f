import { platform } from "#platform";
import { checkText } from "./arguments.ts";
import { FolderStore as ConfinedStore } from "./driver/folder-store.ts";
import type { Store } from "./store.ts";

/** A store in a folder that only its owner can read, made at the first write. A leading `~` is the home folder. */
export class FolderStore implements Store {
  readonly #open: () => Store;

  constructor(path: string) {
    checkText("path", path);
    const { disk } = platform;
    if (!disk) throw new Error("this runtime has no file system: give Baton another store");
    // Not before the first call: finding the home folder can fail, and in Deno needs a permission.
    let store: Store | undefined;
    this.#open = () => (store ??= new ConfinedStore(disk.files, disk.absolute(path)));
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    return this.#open().read(key);
  }

  async write(key: string, text: string): Promise<void> {
    return this.#open().write(key, text);
  }

  async create(key: string, text: string): Promise<boolean> {
    return this.#open().create(key, text);
  }

  async list(key: string): Promise<string[] | undefined> {
    return this.#open().list(key);
  }

  async remove(key: string): Promise<void> {
    return this.#open().remove(key);
  }
}
