/**
 * The conversation as the model gets it. A row shows only its own text. Images, skills' bodies, attached files and
 * what hooks have added are hidden, and are kept with their row.
 */

import type { ApiContentBlock, EngineInterface, SessionMessage } from "claude-code";
import { entriesOf } from "./tail.ts";

/** One reply of the agent's, or all that lies between two. */
export interface Sent {
  isReply: boolean;
  rows: SessionMessage[];
  content: ApiContentBlock[];
}

/** The latest stands first. */
export async function sentMessages(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
): Promise<Sent[]> {
  const sent: Sent[] = [];
  for (const { role, content } of (await $.session.messages({ as: "api" })).toReversed()) {
    const [later, isReply] = [sent.at(-1), role === "assistant"];
    if (later?.isReply === isReply) later.content.unshift(...content);
    else sent.push({ isReply, rows: [], content: [...content] });
  }
  const rows = [...entriesOf(conversation)];
  for (const message of sent) {
    let blocks = message.content.filter((block) => block.type === "tool_use" || block.text).length;
    for (let row = rows.at(-1); row; row = rows.at(-1)) {
      if (message.isReply ? blocks <= 0 : row.role === "assistant") break;
      if (row.role === "assistant") blocks -= row.toolUses.length + (row.text ? 1 : 0);
      message.rows.unshift(row);
      rows.pop();
    }
  }
  return sent;
}

/** The text that the model gets with these rows, and that none of them shows. */
export function hiddenText({ rows, content }: Sent): string {
  const texts = content.flatMap(({ text }) => (typeof text === "string" ? [text.trim()] : []));
  return texts.filter((text) => !rows.some((row) => row.text.includes(text))).join("\n");
}
