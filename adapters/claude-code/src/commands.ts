/** The user's `/baton`, and the agent's recall tool. */

import { type Answer, RECALL_PROPERTIES, wording } from "baton-context/driver";
import type { EngineInterface, On } from "claude-code";
import { RECALL_TOOL, sessionIn } from "./host.ts";
import { live } from "./live.ts";
import { show } from "./log.ts";
import { sessionAtRest } from "./routes.ts";
import { forgetLimits } from "./trigger.ts";

export async function registerCommands($: EngineInterface): Promise<void> {
  await $.command.register({
    name: "baton",
    description: wording.command_description,
    argumentHint: wording.command_hint,
  });
  // The host takes some 50 ms over this, which need not delay its start.
  live.recallTool = $.tool
    .register({
      name: "recall",
      description: wording.recall_description,
      inputSchema: { type: "object", properties: RECALL_PROPERTIES },
      isDeferred: false,
      isReadOnly: true,
    })
    .catch((error) => {
      live.lacksRecallTool = true;
      show($, String(error));
    });
}

export function answerCommands(on: On): void {
  on("command.run", { command: "baton" }, async ($, e, next) => {
    forgetLimits();
    const context: string[] = [];
    let answer: Answer | undefined;
    await sessionAtRest($, await $.session.id(), next).command(e.args, {
      inject: (text) => context.push(text),
      reply(given) {
        answer = given;
      },
    });
    return { text: answer?.text, context, isTextDisplayOnly: true, exitCode: answer?.failed ? 1 : 0 };
  });

  on("tool.call", { tool: RECALL_TOOL }, async ($, e, next) => {
    const { text, failed } = await sessionIn($, await $.session.id(), next).recall(e);
    return failed ? { deny: text } : { result: text };
  });
}
