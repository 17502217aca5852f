/** A runtime with no files, such as a browser. */

// The build writes the bytes into the script, since an application's bundler would leave a file behind.
import core from "../../../../target/bindings/baton.core.wasm";
import type { Platform } from "./platform.ts";

export const platform: Platform = { compileCore: () => WebAssembly.compile(core) };
