// Loads Baton into pi with the API cut down to Arcane's, and says when Arcane would hand off itself.

import baton from "./index.js";

const WITHHELD_EVENTS = ["session_before_compact", "session_compact", "agent_before_settle", "agent_settled"];
const WITHHELD_CALLS = ["getSettings", "getSessionName", "setSessionName", "sendUserMessage"];
const THRESHOLD_PERCENT = 95;

export default function asArcane(pi) {
  let enabled = true;
  const api = {
    ...Object.fromEntries(Object.entries(pi).filter(([name]) => !WITHHELD_CALLS.includes(name))),
    on: (name, handler) => WITHHELD_EVENTS.includes(name) || pi.on(name, handler),
    pi: {
      settings: {
        getGroup: () => ({ enabled, handoffThreshold: THRESHOLD_PERCENT }),
        override: (_, value) => (enabled = value),
        clearOverride: () => (enabled = true),
      },
    },
  };
  baton(api);
  pi.on("agent_end", (_, ctx) => {
    const isFull = Math.round(ctx.getContextUsage().percent) >= THRESHOLD_PERCENT;
    if (enabled && isFull) ctx.ui.notify("Arcane would hand off now.", "warning");
  });
}
