/**
 * Keeps an agent's requests inside the model's window, with no model call. Start at `Baton`.
 *
 * `baton-context/ai` adds it to the AI SDK in one line, `baton-context/postgres` is a store for replicas, and
 * `baton-context/driver` runs the component for a coding agent.
 */

export { Baton, type BatonOptions } from "./baton.ts";
export { BatonError } from "./error.ts";
export { FolderStore } from "./folder-store.ts";
export { RECALL_TOOL } from "./recall-tool.ts";
export type { PreparedRequest } from "./request.ts";
export type { Session } from "./session.ts";
export type { Store } from "./store.ts";
