/** Node, Bun and Deno. */

import { homedir } from "node:os";
import { resolve } from "node:path";
import { nodeFiles } from "../driver/node-files.ts";
import { platform as embedded } from "./embedded.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  compileCore: embedded.compileCore,
  disk: { files: nodeFiles, absolute: (path) => resolve(path.replace(/^~(?=$|[/\\])/, () => homedir())) },
};
