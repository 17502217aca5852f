/** `baton-context/driver`: what the adapter of a host stands on. It needs nothing of Node. */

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
export { type Files, readFileRows } from "./files.ts";
export { FolderStore } from "./folder-store.ts";
export { countTokens, RECALL_PROPERTIES, storeFolder } from "./rules.ts";
export * from "./session.ts";
