/** Baton's lines in the conversation, and in Claude Code's debug log. */

import type { EngineInterface } from "claude-code";
import { live } from "./live.ts";

/** A terminal draws each call as one line, with U+FFFD in place of a line break. */
export function show($: EngineInterface, text: string): void {
  const lines = live.inTerminal ? text.split("\n") : [text];
  for (const line of lines) {
    if (line.trim()) $.ui.log(line);
  }
}

/** For a failure that the user need not be told of. `--debug-file` has these. */
export function logForDebugging($: EngineInterface, text: string): void {
  $.ui.log(text, { to: "debug" });
}
