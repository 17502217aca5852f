/** The live context, as the guest reads it. */

import type { Message as Described, Step } from "baton-context/driver";
import type { Message, Part } from "./api.ts";
import { isTyped, isUsers, toolParts } from "./messages.ts";

/** Newest first. */
export function* steps(live: Message[]): Generator<Step> {
  for (const message of live.toReversed()) {
    const files = message.parts.flatMap((part) => part.state?.attachments ?? [part]);
    const images = files.filter(({ mime }) => mime?.startsWith("image/")).length;
    yield { entries: entriesOf(message), images };
  }
}

/** The first of the messages that make up the last `count` entries. */
export function firstOfLast(live: Message[], count: number): Message | undefined {
  if (count === 0) return undefined;
  return live.flatMap((message) => entriesOf(message).map(() => message)).at(-count) ?? live[0];
}

/** A reply holds the results of its own calls, which the guest expects as an entry of their own. */
function entriesOf(message: Message): Described[] {
  const said = message.parts.filter(({ type, ignored }) => type === "text" && !ignored);
  if (isUsers(message)) {
    const isPrompt = message.parts.some(isTyped);
    const text = lines(isPrompt ? said.filter(isTyped) : said, ({ text }) => text);
    return [{ role: isPrompt ? "user" : "other", text, calls: 0, results: 0 }];
  }
  const tools = toolParts(message);
  const text = lines(
    [...said, ...tools],
    ({ text, tool, state }) => text ?? `${tool} ${JSON.stringify(state?.input)}`,
  );
  const reply: Described = { role: "agent", text, calls: tools.length, results: 0 };
  if (tools.length === 0) return [reply];
  const results = lines(tools, ({ state }) => state?.output ?? state?.error);
  return [reply, { role: "tool", text: results, calls: 0, results: tools.length }];
}

function lines(parts: Part[], textOf: (part: Part) => string | undefined): string {
  return parts.map(textOf).filter(Boolean).join("\n");
}
