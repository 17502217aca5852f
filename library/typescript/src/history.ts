/** An application's history as the guest reads it: one line of JSON for each message. */

import { mistake } from "./arguments.ts";
import type { Outcome, Span } from "./driver/component.ts";

export function toLines(messages: readonly unknown[]): string[] {
  if (!Array.isArray(messages)) throw mistake("history", "an array of messages", messages);
  return Array.from(messages, (message, index) => {
    let line: string | undefined;
    try {
      line = toJson(message);
    } catch (cause) {
      throw new TypeError(`history[${index}] cannot be written as JSON`, { cause });
    }
    if (!line?.startsWith("{")) throw mistake(`history[${index}]`, "a message", message);
    return line;
  });
}

/** Performs `read-transcript`. */
export function readLines(lines: readonly string[], { position, maxBytes }: Span): Outcome {
  let [text, next] = ["", Number(position)];
  while (next < lines.length && (!text || text.length < maxBytes)) text += `${lines[next++]}\n`;
  const data = { tag: "bytes" as const, val: { bytes: new TextEncoder().encode(text) } };
  return { tag: "chunk", val: { data, next: BigInt(next), last: next >= lines.length, extra: [] } };
}

export function toJson(value: unknown): string | undefined {
  // A replacer is slow, and few messages need one.
  return JSON.stringify(value, needsReplacer(value) ? replacer : undefined);
}

function needsReplacer(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "bigint";
  return ArrayBuffer.isView(value) || Object.values(value).some(needsReplacer);
}

/** The guest needs no bytes. They are looked up in `this`, since a Buffer's `value` has been through `toJSON`. */
function replacer(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (ArrayBuffer.isView(this[key])) return null;
  return typeof value === "bigint" ? String(value) : value;
}
