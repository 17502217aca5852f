/** Fresh sessions in the desktop app, which starts them through an MCP server of its own. */

import { type Opening, type Successor, wording } from "baton-context/driver";
import type { EngineInterface } from "claude-code";

const TIMEOUT_MS = 60_000;

export async function hasDesktopSessions($: EngineInterface): Promise<boolean> {
  return (await $.tool.list()).some((tool) => tool.name === "mcp__ccd_session__start_session");
}

export async function openOnDesktop($: EngineInterface, successor: Successor): Promise<Opening | "proposed"> {
  if (await startSession($, successor, "user_asked")) {
    const refusal = await startSession($, successor, "own_initiative");
    if (refusal) throw refusal;
    return "proposed";
  }
  return { profile: { extra: [] }, prompted: true, extra: [] };
}

/** Returns the app's refusal, if any. A timeout is thrown instead, since that session may still open. */
async function startSession(
  $: EngineInterface,
  successor: Successor,
  initiation: string,
): Promise<Error | undefined> {
  const call = $.mcp.call("ccd_session", "start_session", {
    initiation,
    context: "fresh",
    title: successor.title,
    prompt: [successor.brief, successor.prompt].filter(Boolean).join("\n\n"),
    background: wording.desktop_background,
    use_worktree: false,
  });
  const late = Promise.withResolvers<never>();
  const timer = $.clock.after(TIMEOUT_MS, () => late.reject(new Error("start_session timed out")));
  const { isError, content } = await Promise.race([call, late.promise]).finally(() => timer.cancel());
  return isError ? new Error(content.map((block) => block.text ?? "").join(" ")) : undefined;
}
