/** What `npm run generate` makes of the component: its bindings, and the adapters' few strings. */

import { instantiate } from "../../../../target/bindings/baton.js";

export { default as wording } from "../../../../guest/src/wording/adapters.json" with { type: "json" };
export type * from "../../../../target/bindings/interfaces/baton-handoff-policy.js";

export type Policy = ReturnType<typeof instantiate>["policy"];

/** Makes a new instance from `baton.core.wasm`, which each host compiles in its own way. */
export function instantiatePolicy(core: WebAssembly.Module): Policy {
  return instantiate(() => core, {}).policy;
}
