/** The end of a live context, as the guest reads it. */

import type { Message, Outcome } from "./component.ts";
import { IMAGE_BYTES } from "./rules.ts";

/** One of the host's messages, which is kept or dropped whole. */
export interface Step {
  entries: Message[];
  images: number;
}

/** Answers `read-recent`, which never gives less than `read-tail`. With no bytes, it is `read-tail`. */
export function recentSteps(newestFirst: Iterable<Step>, maxBytes: number): Outcome {
  const messages: Message[] = [];
  let bytes = 0;
  let hasTail = false;
  for (const { entries, images } of newestFirst) {
    bytes += entries.reduce((sum, { text }) => sum + Buffer.byteLength(text), images * IMAGE_BYTES);
    if (hasTail && bytes >= maxBytes) break;
    messages.unshift(...entries);
    hasTail ||= entries.some(({ role }) => role === "agent");
  }
  return { tag: "tail", val: { messages } };
}
