/** Completes each request after a context was replaced, and mends what providers would refuse. */

import {
  type Api,
  type Entry,
  type Message,
  NAME,
  type SessionManager,
  userMessage,
  WAKE_UP,
} from "./api.ts";
import { newestFirst, replacesContext } from "./entries.ts";
import { imagesAfter } from "./images.ts";
import { blocksOf, isConversation } from "./live.ts";

const ADDENDUM = `${NAME}-addendum`;
const ANTHROPIC_PROTOCOLS = ["anthropic-messages", "bedrock-converse-stream"];
/** These speak Anthropic's protocol too, but refuse a call whose thinking is gone. */
const NEEDS_ITS_THINKING = /deepseek|kimi|moonshot|mimo/i;

/**
 * Has `text` follow the host's latest summary. A message of its own would go to the end of the
 * context, where Mistral refuses one after a tool result.
 */
export function addAfterSummary(api: Api, text: string): void {
  api.appendEntry(ADDENDUM, text);
}

export function outgoing(session: SessionManager, messages: Message[]): Message[] {
  const { addenda, replacement } = latestReplacement(session);
  const replacedAt = replacement ? Date.parse(replacement.timestamp) : 0;
  // The summary, or an overlay's brief.
  const opening = replacement && messages.find(isConversation);
  return messages.flatMap((message, index) => {
    if (replacement && message === opening) {
      return [message, ...addenda.map(userMessage), ...imagesAfter(session, replacement, messages)];
    }
    // It only served to start the run, and Mistral refuses a user's message in this place.
    if (message.customType === WAKE_UP && followsResult(messages, index)) return [];
    return message.timestamp < replacedAt ? withoutBoundThinking(message) : message;
  });
}

/** Anthropic binds thinking to all that came before it, and refuses it behind anything else. */
export function withoutBoundThinking(message: Message): Message {
  const { role, api = "", provider = "", model = "" } = message;
  const isBound =
    /claude/i.test(model) ||
    (ANTHROPIC_PROTOCOLS.includes(api) && !NEEDS_ITS_THINKING.test(`${provider}/${model}`));
  if (role !== "assistant" || !isBound) return message;
  const content = blocksOf(message).filter(({ type }) => type !== "thinking" && type !== "redactedThinking");
  return { ...message, content };
}

/** A failed request may stand in between, but is never sent. */
function followsResult(messages: Message[], index: number): boolean {
  return messages.slice(0, index).findLast(isConversation)?.role === "toolResult";
}

/** What Baton has added since the context was last replaced, and the entry that replaced it. */
function latestReplacement(session: SessionManager): { addenda: string[]; replacement?: Entry } {
  const addenda: string[] = [];
  for (const entry of newestFirst(session)) {
    if (replacesContext(entry)) return { addenda, replacement: entry };
    if (entry.type === "custom" && entry.customType === ADDENDUM) addenda.unshift(entry.data as string);
  }
  return { addenda };
}
