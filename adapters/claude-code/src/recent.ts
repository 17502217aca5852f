/** The latest steps that fit a size. */

import type { ApiContentBlock, EngineInterface, SessionMessage } from "claude-code";
import { IMAGE_BYTES } from "../../driver/rules.ts";
import { entriesOf, tailOf } from "./tail.ts";

/**
 * Never less than the tail. Rows hide images, skills' bodies and attached files, which are kept with
 * them, so the size is taken from the conversation as the model gets it.
 */
export async function recentRows(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
  maxBytes: number,
): Promise<readonly SessionMessage[]> {
  let bytes = 0;
  let agentBlocks = 0;
  for (const { role, content } of (await $.session.messages({ as: "api" })).toReversed()) {
    bytes += sizeOf(content);
    if (bytes > maxBytes) break;
    if (role === "assistant") agentBlocks += content.filter(makesARow).length;
  }
  const rows = entriesOf(conversation);
  let start = rows.length - tailOf(conversation).length;
  for (const [index, { role, text, toolUses }] of [...rows.entries()].toReversed()) {
    if (role !== "assistant") continue;
    agentBlocks -= toolUses.length + (text ? 1 : 0);
    if (agentBlocks < 0) break;
    start = Math.min(start, index);
  }
  return rows.slice(start);
}

function makesARow(block: ApiContentBlock): boolean {
  return block.type === "tool_use" || Boolean(block.text);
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
