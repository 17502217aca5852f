/** Text for the model that the user does not see as typed. */

import type { EngineInterface } from "claude-code";

/** It goes with the next request, in a running turn too, and stays in the context. */
export async function appendNote($: EngineInterface, text: string): Promise<void> {
  const { deny } = await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
  if (deny) throw new Error(deny);
}
