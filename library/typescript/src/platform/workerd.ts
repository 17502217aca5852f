/** Cloudflare Workers, which compile WebAssembly only as an imported module. */

import core from "./baton.core.wasm";
import type { Platform } from "./platform.ts";

export const platform: Platform = { compileCore: async () => core };
