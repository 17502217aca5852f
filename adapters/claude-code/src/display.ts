/** What Baton draws: the gauge, and a brief that is folded to one line. */

import { wording } from "baton-context/driver";
import type { EngineInterface, On } from "claude-code";
import { live } from "./live.ts";

let gauge = "";

/** In a terminal it goes into the status line, since `$.ui.status` would put a warning sign before it. */
export function showGauge($: EngineInterface, text: string): void {
  if (!live.inTerminal) {
    $.ui.status(text || undefined);
    return;
  }
  gauge = text && wording.gauge.replace("{text}", () => text);
  $.ui.invalidate("ui.render");
}

export function drawOnScreen(on: On): void {
  on("ui.render", { component: "StatusLine" }, (_, e, next) => {
    // The user's own status line comes first.
    const text = [e.props.text, gauge].filter(Boolean).join("\n") || null;
    return next({ ...e, props: { ...e.props, text } });
  });

  // A brief that could not go in as a summary would be drawn whole, as though the user had typed it.
  on("ui.render", { component: "UserMessage" }, (_, e, next) => {
    const isFolded = e.props.text.startsWith(wording.brief_opening) && !e.props.isExpanded;
    return next(isFolded ? { ...e, props: { ...e.props, text: wording.folded_brief } } : e);
  });
}
