/** The live context, as steps that are kept or dropped whole. */

import type { Step } from "baton-context/driver";
import type { ApiContentBlock, EngineInterface, SessionMessage } from "claude-code";
import { type ApiMessage, hiddenText, sentMessages } from "./sent.ts";
import { tailOf, toMessage } from "./tail.ts";

/** The blocks whose size is that of their row's text, and those that are never kept. */
const UNCOUNTED = ["text", "tool_use", "thinking", "redacted_thinking"];

/** The latest stands first. The tail alone is given whatever its size, so it needs no call to the host. */
export async function liveSteps(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
  maxBytes: number,
): Promise<Iterable<Step>> {
  if (maxBytes === 0) return [{ entries: tailOf(conversation).map(toMessage), images: 0 }];
  return stepsOf(await sentMessages($, conversation));
}

function* stepsOf(messages: ApiMessage[]): Iterable<Step> {
  for (const sent of messages) {
    const entries = sent.rows.map(toMessage);
    // The guest must see all that would be kept, since it may be Baton's own text or a forgotten sentence.
    const [last, hidden] = [entries.at(-1), sent.isReply ? "" : hiddenText(sent)];
    if (last && hidden) last.text += `\n${hidden}`;
    const blocks = innermost(sent.content).filter(({ type }) => !UNCOUNTED.includes(type));
    const others = blocks.filter(({ type }) => type !== "image");
    const otherBytes = others.reduce((bytes, block) => bytes + JSON.stringify(block).length, 0);
    yield { entries, images: blocks.length - others.length, otherBytes };
  }
}

/** A tool's result holds either text or blocks of its own. */
function innermost(content: readonly ApiContentBlock[]): ApiContentBlock[] {
  return content.flatMap((block) => {
    if (block.type !== "tool_result") return [block];
    return Array.isArray(block.content) ? block.content : [];
  });
}
