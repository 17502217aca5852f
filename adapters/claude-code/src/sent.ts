/**
 * The conversation as the model gets it. A row shows only its own text. Images, skills' bodies, attached files and
 * what hooks have added are hidden, and are kept with their row.
 */

import { wording } from "baton-context/driver";
import type { ApiContentBlock, EngineInterface, SessionMessage } from "claude-code";
import { entriesOf, isBatonCommand } from "./tail.ts";

/** An earlier brief or pin must not come along with a row, and so follow the new brief. */
export function holdsBatonsText(text: string): boolean {
  return text.includes(wording.brief_opening) || text.includes(wording.prompt_opening);
}

/** One reply of the agent's, or all that lies between two. */
export interface ApiMessage {
  isReply: boolean;
  rows: SessionMessage[];
  content: ApiContentBlock[];
}

/** The latest stands first. */
export async function sentMessages(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
): Promise<ApiMessage[]> {
  const sent: ApiMessage[] = [];
  for (const { role, content } of (await $.session.messages({ as: "api" })).toReversed()) {
    const [later, isReply] = [sent.at(-1), role === "assistant"];
    if (later?.isReply === isReply) later.content.unshift(...content);
    else sent.push({ isReply, rows: [], content: [...content] });
  }
  // Gives each message its rows, from the end. A reply takes rows until their blocks add up to its own. Any other
  // message takes rows back to the previous reply.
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
export function hiddenText({ rows, content }: ApiMessage): string {
  const texts = content.flatMap(({ text }) => (typeof text === "string" ? [text.trim()] : []));
  return texts.filter((text) => !rows.some((row) => row.text.includes(text))).join("\n");
}

/**
 * The host always keeps the agent's last reply and all that follows it. What `/baton` has given the model since then is
 * a row of its own, or in a terminal is hidden behind the reply. A copy of the reply has nothing hidden.
 */
export async function withoutBatonsText(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
): Promise<readonly SessionMessage[]> {
  const [latest, reply] = await sentMessages($, conversation);
  const row = latest && holdsBatonsText(hiddenText(latest)) ? reply?.rows.at(-1) : undefined;
  const isCopied = (each: SessionMessage) => each === row && row.role === "assistant" && !row.toolUses.length;
  return conversation
    .filter((each) => !isBatonCommand(each))
    .map((each) => (isCopied(each) ? { role: each.role, text: each.text, toolUses: [] } : each));
}
