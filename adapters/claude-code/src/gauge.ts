/** The gauge, in the terminal's status line. There, `$.ui.status` would put a warning sign before it. */

import type { EngineInterface } from "claude-code";
import { wording } from "../../driver/component.ts";
import { live } from "./live.ts";

let gauge = "";

export function showGauge($: EngineInterface, text: string): void {
  if (!live.inTerminal) {
    $.ui.status(text || undefined);
    return;
  }
  gauge = text && wording.gauge.replace("{text}", () => text);
  $.ui.invalidate("ui.render");
}

/** The user's own status line comes first. */
export function withGauge(statusLine: string | null): string | null {
  return [statusLine, gauge].filter(Boolean).join("\n") || null;
}
