/** A mod has no `process`, so only Linux, with its `/proc`, can tell it of processes. */

import type { EngineInterface } from "claude-code";
import type { Outcome } from "../../driver/component.ts";

let ownId: Promise<string | undefined> | undefined;

export function processId($: EngineInterface): Promise<string | undefined> {
  ownId ??= $.fs.stat("/proc/self", { resolve: true }).then(
    ({ realPath }) => /^\/proc\/(\d+)$/.exec(realPath ?? "")?.[1],
    () => undefined,
  );
  return ownId;
}

/** Performs `find-process`. */
export async function findProcess($: EngineInterface, id: string): Promise<Outcome> {
  if (!/^\d+$/.test(id) || !(await processId($))) return { tag: "unsupported" };
  return { tag: (await $.fs.exists(`/proc/${id}`)) ? "done" : "missing" };
}
