/** The images of the open request. A mod can keep them only by keeping the row of their prompt. */

import type { EngineInterface, SessionMessage } from "claude-code";
import { hiddenText, holdsBatonsText, sentMessages } from "./sent.ts";

/** The latest prompt that has images, if it has `count` of them and can be kept. */
export async function promptWithImages(
  $: EngineInterface,
  conversation: readonly SessionMessage[],
  count: number,
): Promise<SessionMessage | undefined> {
  const imagesIn = ({ content }: { content: { type: string }[] }) =>
    content.filter(({ type }) => type === "image").length;
  const sent = (await sentMessages($, conversation)).find(imagesIn);
  if (!sent || imagesIn(sent) < count || holdsBatonsText(hiddenText(sent))) return undefined;
  return sent.rows.findLast(
    ({ text, toolResults }) => !toolResults?.length && !holdsBatonsText(text) && !text.startsWith("<"),
  );
}
