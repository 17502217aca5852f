/** `baton-context/driver`: what the adapter of a host stands on. It needs nothing of Node. */

export type { Store } from "../store.ts";
export type {
  Answer,
  Audience,
  Compaction,
  CompactionCause,
  Message,
  Notice,
  NoticeKind,
  Opening,
  Policy,
  Profile,
  ProviderError,
  Question,
  Reading,
  Replacement,
  Role,
  Span,
  Successor,
  Transcript,
} from "./component.ts";
export { instantiatePolicy, wording } from "./component.ts";
export type { Activity, ImageRequest, Lacks } from "./extensions.ts";
export { type Files, type Rows, readFileRows } from "./files.ts";
export { FolderStore } from "./folder-store.ts";
export { Guest } from "./guest.ts";
export * from "./host.ts";
export type { Step } from "./recent.ts";
export { countTokens, RECALL_PROPERTIES, storeFolder } from "./rules.ts";
export { Session } from "./session.ts";
