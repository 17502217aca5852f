/** Every name that extends a type of `wit/baton.wit`, with its fields. No other module spells one. */

import type { Extension, Moment, Pair, Span } from "./component.ts";

// `effect.other`

export interface ImageRequest {
  /** How many of the last images that the user attached. */
  count: number;
  /** The text that goes before them. */
  label: string;
  /** They follow the brief of a new session, and not of a replacement. */
  opensSession: boolean;
}

export type OtherEffect =
  | { tag: "readRecent"; maxBytes: number }
  | { tag: "carryImages"; request: ImageRequest }
  | { tag: "claimCompaction"; isClaimed: boolean }
  | { tag: "recordAgain" }
  | { tag: "findProcess"; id: number }
  | { tag: "readRepositoryId"; folder: string }
  | { tag: "writeRepositoryId"; id: string }
  | { tag: "readFile"; path: string; span: Span }
  | { tag: "writeFile"; path: string; text: string; hasMore: boolean }
  | { tag: "unknown" };

export function otherEffect({ name, fields }: Extension): OtherEffect {
  const field = (wanted: string) => fields.find((pair) => pair.name === wanted)?.value ?? "";
  switch (name) {
    case "read-recent":
      return { tag: "readRecent", maxBytes: Number(field("max-bytes")) };
    case "carry-images": {
      const opensSession = field("opens-session") === "true";
      return {
        tag: "carryImages",
        request: { count: Number(field("count")), label: field("label"), opensSession },
      };
    }
    case "claim-compaction":
      return { tag: "claimCompaction", isClaimed: field("is-claimed") === "true" };
    case "record-again":
      return { tag: "recordAgain" };
    case "find-process":
      return { tag: "findProcess", id: Number(field("id")) };
    case "read-repository-id":
      return { tag: "readRepositoryId", folder: field("folder") };
    case "write-repository-id":
      return { tag: "writeRepositoryId", id: field("id") };
    case "read-file": {
      const span = { position: BigInt(field("position")), maxBytes: Number(field("max-bytes")) };
      return { tag: "readFile", path: field("path"), span };
    }
    case "write-file":
      return {
        tag: "writeFile",
        path: field("path"),
        text: field("text"),
        hasMore: field("has-more") === "true",
      };
    default:
      return { tag: "unknown" };
  }
}

// `moment.other`

/** The agent is in a turn, waits for the user, or has just been stopped by the user. */
export type Activity = "working" | "waiting" | "stopped";

export function recordMoment(activity: Activity, processId: number | undefined): Moment {
  const fields = pairs({
    "is-working": activity === "working",
    "is-stopped": activity === "stopped",
    process: processId,
  });
  return { tag: "other", val: { name: "record", fields } };
}

// `turn-event.extra`

export interface RefusalFacts {
  /** Whether the request was too long, if the host knows. */
  isOverflow?: boolean;
}

export function refusalExtra({ isOverflow }: RefusalFacts): Pair[] {
  return pairs({ "is-overflow": isOverflow });
}

export function recallExtra(toolArguments: Readonly<Record<string, unknown>>): Pair[] {
  return pairs({ "tool-arguments": JSON.stringify(toolArguments) });
}

export interface CompactionFacts {
  /** No turn is running or about to start. */
  isIdle?: boolean;
}

export function compactionExtra({ isIdle }: CompactionFacts): Pair[] {
  return pairs({ "is-idle": isIdle || undefined });
}

// `chunk.extra`

export function chunkExtra(liveRow: string | undefined): Pair[] {
  return pairs({ "live-row": liveRow });
}

// `host.extra`

/** For each feature, the calls that the adapter has found missing in its host. */
export type Lacks = Partial<Record<"handoff" | "replacement" | "new-session" | "note" | "wall", string[]>>;

export interface HostFacts {
  name: string;
  version?: string;
  lacks?: Lacks;
  /** The host puts back its skills, plan and rules files after this task's replacement. */
  restoresInstructions?: boolean;
}

export function hostExtra(facts: HostFacts & { holdsCompaction: boolean }): Pair[] {
  const { name, version, lacks = {}, restoresInstructions, holdsCompaction } = facts;
  const lacking = Object.entries(lacks)
    .filter(([, calls = []]) => calls.length > 0)
    .map(([feature, calls]) => [`lacks-${feature}:${name}`, calls.join(", ")]);
  return pairs({
    [`version:${name}`]: version || undefined,
    ...Object.fromEntries(lacking),
    "restores-instructions": restoresInstructions || undefined,
    "holds-compaction": holdsCompaction || undefined,
  });
}

// `situation.extra`

export interface RepositoryFacts {
  mainFolder?: string;
  /** Empty if no branch is checked out, or if `HEAD` does not tell which. */
  branch?: string;
  gitFolder?: string;
  id?: string;
  /** The text of each `.baton.json` above the working folder, or in or above the main folder. */
  enclosingSettings: string[];
}

export function situationExtra(facts: RepositoryFacts): Pair[] {
  const { mainFolder, branch, gitFolder, id, enclosingSettings } = facts;
  return [
    ...pairs({ repository: mainFolder, branch, "git-folder": gitFolder, "repository-id": id }),
    ...enclosingSettings.map((value) => ({ name: "enclosing-settings", value })),
  ];
}

/** Leaves out what is undefined. */
export function pairs(values: Readonly<Record<string, string | number | boolean | undefined>>): Pair[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [{ name, value: String(value) }],
  );
}
