// One handoff and one recall, which every runtime must do alike.

import { Baton } from "baton-context";
import { buildLog } from "./build-log.mjs";

const history = [{ role: "user", content: "Never touch the vendor folder. Now read the logs." }];
for (let step = 1; step <= 30; step++) {
  const call = { id: `call-${step}`, type: "function", function: { name: "read_log", arguments: "{}" } };
  history.push({ role: "assistant", tool_calls: [call] });
  history.push({ role: "tool", tool_call_id: call.id, content: buildLog(`ticket-${step}`, 40) });
}

export async function handOff(id) {
  const warnings = [];
  const baton = new Baton({ window: 8_000, log: (warning) => warnings.push(warning) });
  const session = baton.session(id);
  const { brief } = await session.prepare(history);
  const recalled = await session.recall(history, { step: 3 });
  let scopeError = null;
  try {
    baton.session("scoped", { scope: "ada" });
  } catch (error) {
    scopeError = error.message;
  }
  return JSON.stringify({ brief, recalled, warnings, scopeError });
}
