import type { Files } from "../driver/files.ts";

/** What differs between runtimes. `imports` in package.json chooses one as `#platform`. */
export interface Platform {
  compileCore(): Promise<WebAssembly.Module>;
  /** Absent where there is no file system. */
  disk?: {
    files: Files;
    /** A `~` at the path's start is the home folder. */
    absolute(path: string): string;
  };
}
