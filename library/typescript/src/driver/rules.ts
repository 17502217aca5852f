/** What must be the same on every host. `host-test/cases/rules.yaml` states each rule. */

import { wording } from "./component.ts";

/** An image costs at most some 1,600 tokens, whatever the size of its file. */
export const IMAGE_BYTES = 6400;

/** The recall tool's arguments, as JSON Schema. */
export const RECALL_PROPERTIES = {
  query: { type: "string", description: wording.recall_query },
  step: { type: "integer", description: wording.recall_step },
  turn: { type: "integer", description: wording.recall_turn },
  page: { type: "integer", description: wording.recall_page },
  since: { type: "string", description: wording.recall_since },
  until: { type: "string", description: wording.recall_until },
};

const POSITIVE = /^[1-9][0-9]*$/;

/**
 * The command for a call of the recall tool. A model may fill what it does not need with a 0, so a query comes first,
 * and a step or a page of 0 counts as none.
 */
export function recallLine(input: Readonly<Record<string, unknown>>): string {
  const { query, step, turn, page, since, until } = input;
  const [words, stepNumber, turnNumber] = [textOf(query), textOf(step).replace(/^#/, ""), textOf(turn)];
  const pageFlag = POSITIVE.test(textOf(page)) ? ` --page ${textOf(page)}` : "";
  if (!words && POSITIVE.test(stepNumber)) return `recall --step ${stepNumber}${pageFlag}`;
  if (!words && /^[0-9]+$/.test(turnNumber)) return `recall --turn ${turnNumber}${pageFlag}`;
  return `recall${timeFlag("since", textOf(since))}${timeFlag("until", textOf(until))} -- ${words}`;
}

/** The value is made one word, so that no part of it can pass for another flag. */
function timeFlag(name: string, time: string): string {
  return time && ` --${name} ${time.replace(/\p{White_Space}/gu, "_")}`;
}

function textOf(value: unknown): string {
  return typeof value === "string" || Number.isInteger(value) ? String(value).trim() : "";
}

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

/** The store's folder, given `BATON_HOME`. No shell has expanded a `~` that comes from a settings file. */
export function storeFolder(chosen: string | undefined, home: string | undefined): string {
  const path = chosen || "~/.baton";
  if (!/^~($|[/\\])/.test(path)) return path;
  if (!home) throw new Error("no home folder is known: set BATON_HOME to a full path");
  return home + path.slice(1);
}
