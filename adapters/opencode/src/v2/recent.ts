/** The live context, as the guest reads it. */

import type { Message as Entry, Step } from "baton-context/driver";
import type { Message, Part } from "./api.ts";

/** One entry for each message, newest first. */
export function* steps(live: Message[]): Generator<Step> {
  for (const message of live.toReversed()) {
    const files = message.content.flatMap(resultItems).filter(({ mime }) => mime?.startsWith("image/"));
    yield { entries: [entryOf(message)], images: files.length + message.content.filter(isImage).length };
  }
}

export function isPrompt({ role, metadata }: Message): boolean {
  return role === "user" && metadata !== undefined;
}

export function isImage({ media }: Part): boolean {
  return media?.mediaType?.startsWith("image/") ?? false;
}

function entryOf(message: Message): Entry {
  const { role, content } = message;
  const text = content.map(textOf).filter(Boolean).join("\n");
  const count = (wanted: string) => content.filter(({ type }) => type === wanted).length;
  if (role === "tool") return { role, text, calls: 0, results: count("tool-result") };
  if (role !== "assistant") return { role: isPrompt(message) ? "user" : "other", text, calls: 0, results: 0 };
  // A call that the provider ran itself has its result in the same message.
  return { role: "agent", text, calls: Math.max(count("tool-call") - count("tool-result"), 0), results: 0 };
}

function textOf(part: Part): string | undefined {
  const { type, text, name, input, result } = part;
  if (type === "tool-call") return `${name} ${JSON.stringify(input)}`;
  if (!result) return type === "text" ? text : undefined;
  if (result.type === "content")
    return resultItems(part)
      .flatMap((item) => item.text ?? [])
      .join("\n");
  return typeof result.value === "string" ? result.value : JSON.stringify(result.value);
}

function resultItems({ result }: Part): { text?: string; mime?: string }[] {
  return result?.type === "content" && Array.isArray(result.value) ? result.value : [];
}
