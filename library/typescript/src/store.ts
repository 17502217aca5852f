/**
 * Where Baton keeps what must outlive a process: five calls, each of which rejects if it fails.
 *
 * Keys are paths of segments joined by `/`, and are checked before they get here.
 */
export interface Store {
  /** Where a coding agent's user is told that the store is. An application needs none. */
  readonly path?: string;
  /** The text's UTF-8. Undefined if the key is not there. */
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
