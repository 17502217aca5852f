/** What must be the same on every host. `host-test/cases/rules.yaml` states each rule. */

import { wording } from "./component.ts";

/** An image costs at most some 1,600 tokens, whatever the size of its file. */
export const IMAGE_BYTES = 6400;

/** The recall tool's arguments, as JSON Schema. */
export const RECALL_PROPERTIES = wording.recall_properties;

/** A provider's figures for one request. No token is in two of them. */
export interface Usage {
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  output?: number;
}

/** A reading's `counted`. The reply is part of the context from now on, so it counts. */
export function countTokens({ input, cacheRead, cacheWrite, output }: Usage): number | undefined {
  const request = (input ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0);
  return request > 0 ? request + (output ?? 0) : undefined;
}

export const STARTS_AT_HOME = /^~($|[/\\])/;

/** The store's folder, given `BATON_HOME`. No shell has expanded a `~` that comes from a settings file. */
export function storeFolder(chosen: string | undefined, home: string | undefined): string {
  const path = chosen || "~/.baton";
  if (!STARTS_AT_HOME.test(path)) return path;
  if (!home) throw new Error("no home folder is known: set BATON_HOME to a full path");
  return home + path.slice(1);
}
