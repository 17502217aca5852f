/** Tells an application on the Claude Agent SDK from the owner's own ways of running Claude Code. */

import type { EngineInterface } from "claude-code";

const SDK_ENTRYPOINTS = ["sdk-ts", "sdk-py"];
/** The terminal, and `claude -p`. */
const COMMAND_ENTRYPOINTS = ["cli", "sdk-cli"];

/** The value of `BATON_AUDIENCE`, which under the SDK is `application` unless it is set to `owner`. */
export async function audienceVariable($: EngineInterface): Promise<string | undefined> {
  const [chosen, isApplication] = await Promise.all([$.env.get("BATON_AUDIENCE"), isSdkApplication($)]);
  return isApplication && chosen !== "owner" ? "application" : chosen;
}

/**
 * The desktop app and the IDE extensions use the SDK too, under entry points of their own. The TypeScript SDK 0.3.358
 * keeps any entry point that it inherits, so an application that runs in Claude Code's shell has that session's.
 */
async function isSdkApplication($: EngineInterface): Promise<boolean> {
  const [entrypoint = "", sdkVersion, descendsFromShell, isStartedBySdk] = await Promise.all([
    $.env.get("CLAUDE_CODE_ENTRYPOINT"),
    $.env.get("CLAUDE_AGENT_SDK_VERSION"),
    $.env.get("CLAUDE_CODE_CHILD_SESSION"),
    // Unlike the SDK's version, Claude Code does not pass this one on to its shell.
    $.env.get("CLAUDE_CODE_SDK_READS_SESSION_STATE"),
  ]);
  if (SDK_ENTRYPOINTS.includes(entrypoint)) return true;
  if (COMMAND_ENTRYPOINTS.includes(entrypoint)) return Boolean(sdkVersion);
  return Boolean(descendsFromShell && isStartedBySdk);
}
