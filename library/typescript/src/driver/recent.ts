/** The end of a live context, as the guest reads it. */

import type { Message, Outcome } from "./component.ts";
import { IMAGE_BYTES } from "./rules.ts";

/** One of the host's messages, which is kept or dropped whole. */
export interface Step {
  entries: Message[];
  images: number;
  /** The size of whatever else the model gets with it, such as a document. */
  otherBytes?: number;
}

/** Answers `read-recent`, which never gives less than `read-tail`. With no bytes, it is `read-tail`. */
export function recentSteps(newestFirst: Iterable<Step>, maxBytes: number): Outcome {
  const messages: Message[] = [];
  let bytes = 0;
  let hasTail = false;
  for (const { entries, images, otherBytes = 0 } of newestFirst) {
    // Encoding is slow in Claude Code, and the tail is given whatever its size.
    if (maxBytes > 0) bytes += textBytes(entries) + images * IMAGE_BYTES + otherBytes;
    if (hasTail && (maxBytes === 0 || bytes > maxBytes)) break;
    messages.unshift(...entries);
    hasTail ||= entries.some(({ role }) => role === "agent");
  }
  return { tag: "tail", val: { messages } };
}

function textBytes(entries: Message[]): number {
  return new TextEncoder().encode(entries.map(({ text }) => text).join("")).length;
}
