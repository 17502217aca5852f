/** What `npm run generate` makes of the component: its bindings, and the adapters' few strings. */

import strings from "../../../../guest/src/wording/adapters.json" with { type: "json" };
import { instantiate } from "../../../../target/bindings/baton.js";

export type * from "../../../../target/bindings/interfaces/baton-handoff-policy.js";

/** Not a re-export, so that the package's types name no JSON file. */
export const wording = strings;

export type Policy = ReturnType<typeof instantiate>["policy"];

/** Makes a new instance from `baton.core.wasm`, which each host compiles in its own way. */
export function instantiatePolicy(core: WebAssembly.Module): Policy {
  return instantiate(() => core, {}).policy;
}
