import type { EngineInterface } from "claude-code";

/** Starts a turn. Throws if the host, or another plugin, drops the prompt. */
export async function submitPrompt($: EngineInterface, text: string): Promise<void> {
  const { drop } = await $.prompt.submit({ text });
  if (drop) throw new Error(drop);
}
