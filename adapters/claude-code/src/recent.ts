/** The latest steps that fit a size. */

import type { ApiContentBlock, EngineInterface, SessionMessage } from "claude-code";
import type { Message } from "../../driver/component.ts";
import { IMAGE_BYTES } from "../../driver/rules.ts";
import { hiddenText, type Sent, sentMessages } from "./sent.ts";
import { tailOf, toMessage } from "./tail.ts";

/** Never less than the tail. */
export async function recentMessages(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
  maxBytes: number,
): Promise<Message[]> {
  const messages: Message[] = [];
  let bytes = 0;
  for (const sent of await sentMessages($, conversation)) {
    bytes += sizeOf(sent.content);
    if (bytes > maxBytes) break;
    messages.unshift(...withHiddenText(sent));
  }
  const tail = tailOf(conversation);
  return messages.length < tail.length ? tail.map(toMessage) : messages;
}

/** The guest must see all that would be kept, since it may be Baton's own text or a forgotten sentence. */
function withHiddenText(sent: Sent): Message[] {
  const messages = sent.rows.map(toMessage);
  const [last, hidden] = [messages.at(-1), sent.isReply ? "" : hiddenText(sent)];
  if (last && hidden) last.text += `\n${hidden}`;
  return messages;
}

function sizeOf(content: readonly ApiContentBlock[]): number {
  return content.reduce((bytes, block) => bytes + sizeOfBlock(block), 0);
}

function sizeOfBlock(block: ApiContentBlock): number {
  if (block.type === "image") return IMAGE_BYTES;
  if (block.type.endsWith("thinking")) return 0;
  if (Array.isArray(block.content)) return sizeOf(block.content);
  return new TextEncoder().encode(JSON.stringify(block)).length;
}
