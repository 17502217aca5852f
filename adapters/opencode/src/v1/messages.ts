/** What a stored message is, going by its structure. */

import type { Message, Part } from "./api.ts";

export function createdAt({ info }: Message): number {
  return info.time.created;
}

/** After a compaction, the host puts the summary before the older messages that it kept. */
export function inOrderOfTime(messages: Message[]): Message[] {
  return messages.toSorted((a, b) => createdAt(a) - createdAt(b) || (a.info.id < b.info.id ? -1 : 1));
}

export function isUsers({ info }: Message): boolean {
  return info.role === "user";
}

export function isSummary({ info }: Message): boolean {
  return info.summary === true;
}

/** A compaction is a user's message with this part, and a summary that answers it. */
export function compactionPart({ parts }: Message): Part | undefined {
  return parts.find(({ type }) => type === "compaction");
}

/** The message that asked for the latest summary that was finished. */
export function latestCompaction(messages: Message[]): Message | undefined {
  const summary = messages.findLast((each) => isSummary(each) && each.info.finish && !each.info.error);
  return messages.find(({ info }) => info.id === summary?.info.parentID);
}

export function isTyped({ type, synthetic, ignored }: Part): boolean {
  return (type === "text" && !synthetic && !ignored) || type === "file" || type === "subtask";
}

export function toolParts({ parts }: Message): Part[] {
  return parts.filter(({ type }) => type === "tool");
}

/** The messages that a model is sent, less the host's compactions and the prompts with which it resumed. */
export function conversation(messages: Message[]): Message[] {
  const resumptions = new Set(messages.filter(isSummary).map((summary) => resumption(summary, messages)));
  return messages.filter((message) => isSent(message) && !isSummary(message) && !resumptions.has(message));
}

function isSent({ info, parts }: Message): boolean {
  if (info.error && info.error.name !== "MessageAbortedError") return false;
  return parts.some(({ type, ignored }) => ["text", "file", "tool", "subtask"].includes(type) && !ignored);
}

/** After an overflow, the host's prompt is a copy of the user's last, with no mark on it. */
function resumption({ info }: Message, messages: Message[]): Message | undefined {
  const ended = info.time.completed ?? Number.POSITIVE_INFINITY;
  const next = messages.find((message) => isUsers(message) && createdAt(message) >= ended);
  const request = messages.find((message) => message.info.id === info.parentID);
  const isCopy = request && compactionPart(request)?.overflow && !info.error;
  return isCopy || next?.parts.some(({ metadata }) => metadata?.compaction_continue) ? next : undefined;
}
