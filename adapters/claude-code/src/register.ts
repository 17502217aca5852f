/** Turns Claude Code's hooks into the guest's events. */

import type { EngineInterface, ModelUsage, On } from "claude-code";
import { type Ability, instantiatePolicy, type Moment, wording } from "../../driver/component.ts";
import { Driver } from "../../driver/driver.ts";
import { type Event, stamp } from "../../driver/event.ts";
import { perform } from "./effects.ts";
import { live } from "./live.ts";
import { RECALL_TOOL } from "./situation.ts";
import { briefRow } from "./successor.ts";
import { tailOf } from "./tail.ts";
import { newTask, type Task } from "./task.ts";
import { type Limits, readLimits, restoreTrigger } from "./trigger.ts";

const HANDOFF_ROUTES: Ability[] = ["open-session", "request-compaction", "submit", "draft"];
const FROM_THE_USER = ["composer", "bridge", "sdk"];

const driver = new Driver();
let recallTool: Promise<unknown> | undefined;
let limits: { model: string; value: Promise<Limits> } | undefined;

export function register(on: On): void {
  on("session.start", async ($, e, next) => {
    live.inTerminal = e.isInteractive;
    await $.command.register({
      name: "baton",
      description: wording.command_description,
      argumentHint: wording.command_hint,
    });
    const properties = {
      query: { type: "string", description: wording.recall_query },
      turn: { type: "integer", description: wording.recall_turn },
    };
    // The host takes some 50 ms over this, which need not delay its start.
    recallTool = $.tool
      .register({
        name: "recall",
        description: wording.recall_description,
        inputSchema: { type: "object", properties },
        isDeferred: false,
        isReadOnly: true,
      })
      .catch((error) => $.ui.log(String(error)));
    return next(e);
  });

  on("session.end", async ($, e, next) => {
    live.hasFailed = false;
    live.mayHaveUnwrittenRows = false;
    if (live.isSwapping) return next(e);
    await restoreTrigger($);
    if (live.turnsStarted > 0) {
      const val = { stamp: stamp(e.sessionId), moment: { tag: "ended" } as const, extra: [] };
      await run($, { tag: "turn", val }, newTask(next));
    }
    return next(e);
  });

  on("classic.SessionStart", (_, e, next) => {
    live.title = e.session_title;
    return next(e);
  });

  on("classic.UserPromptSubmit", (_, e, next) => {
    live.title = e.session_title;
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    if (!FROM_THE_USER.includes(e.origin.kind)) return next(e);
    live.hasUnseenPrompt = e.turnId !== undefined;
    const { injected } = await mark($, { tag: "prompted" }, newTask(next, ["inject"]));
    await recallTool;
    return next(injected.length > 0 ? { ...e, context: [...(e.context ?? []), ...injected] } : e);
  });

  on("turn.start", (_, e, next) => {
    if (e.agentId) return next(e);
    live.turn = { id: e.turnId, over: Promise.withResolvers() };
    live.turnsStarted += 1;
    live.hasFailed = false;
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId) return yield* next(e);
    if (e.index > 0) await mark($, { tag: "paused" }, newTask(next, HANDOFF_ROUTES));
    live.hasUnseenPrompt = false;
    live.mayHaveUnwrittenRows = true;
    // Slow to get, so read early in a turn, beside the request. A first reply can still lower the wall.
    if (e.index <= 1 || limits?.model !== e.model) limits = { model: e.model, value: readLimits($) };
    const { value } = limits;
    const result = yield* next(e);
    if (result.usage) await measure($, result.usage, await value, newTask(next));
    return result;
  });

  on("turn.complete", async ($, e, next) => {
    if (e.agentId) return next(e);
    live.turn?.over.resolve();
    live.turn = undefined;
    if (e.reason === "answer") await mark($, { tag: "finished" }, newTask(next, HANDOFF_ROUTES));
    if (e.reason === "error") {
      live.hasFailed = true;
      const error = (await $.session.messages()).at(-1);
      await mark($, { tag: "refused", val: { message: error?.text ?? "" } }, newTask(next, HANDOFF_ROUTES));
    }
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    if (e.agentId || e.trigger === "precompute") return next(e);
    const { messages } = e;
    const task = newTask(next, ["replace-context"], messages);
    const cause = e.trigger === "auto" ? "threshold" : "requested";
    await mark($, { tag: "compacting", val: { cause, goal: e.instructions || undefined } }, task);
    if (!task.replacement) {
      const result = await next(e);
      if (!result.skip) await mark($, { tag: "compacted" }, newTask(next));
      return result;
    }
    const { brief, keepLast, carryOn } = task.replacement;
    if (carryOn && !live.turn) $.clock.after(0, () => $.prompt.submit({ text: carryOn }));
    return { messages: [briefRow(brief), ...(keepLast > 0 ? tailOf(messages).slice(-keepLast) : [])] };
  });

  on("command.run", { command: "rename" }, (_, e, next) => {
    live.title = e.args.trim() || live.title;
    return next(e);
  });

  on("command.run", { command: "baton" }, async ($, e, next) => {
    const { answer, injected } = await command($, e.args, newTask(next, ["inject", ...HANDOFF_ROUTES]));
    return {
      text: answer?.text,
      context: injected,
      isTextDisplayOnly: true,
      exitCode: answer?.failed ? 1 : 0,
    };
  });

  on("tool.call", { tool: RECALL_TOOL }, async ($, e, next) => {
    const line = Number.isInteger(e.turn) ? `recall --turn ${e.turn}` : `recall -- ${e.query ?? ""}`;
    const { answer } = await command($, line, newTask(next));
    return answer && !answer.failed ? { result: answer.text } : { deny: answer?.text ?? "stopped" };
  });
}

async function measure(
  $: EngineInterface,
  usage: ModelUsage,
  { window, wall }: Limits,
  task: Task,
): Promise<void> {
  const counted = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  const val = { stamp: stamp(await $.session.id()), reading: { counted, window, wall }, extra: [] };
  await run($, { tag: "usage", val }, task);
}

async function mark($: EngineInterface, moment: Moment, task: Task): Promise<Task> {
  return run($, { tag: "turn", val: { stamp: stamp(await $.session.id()), moment, extra: [] } }, task);
}

async function command($: EngineInterface, line: string, task: Task): Promise<Task> {
  const val = { stamp: stamp(await $.session.id()), line, style: "text" as const, extra: [] };
  return run($, { tag: "command", val }, task);
}

/** Returns when the task is over, or has let its hook go. */
async function run($: EngineInterface, event: Event, task: Task): Promise<Task> {
  const over = driver.run(event, {
    load: async () => instantiatePolicy(await $.wasm.compile("./baton.core.wasm")),
    perform: (effect) => perform($, task, effect),
  });
  await Promise.race([over, task.release.promise]);
  return task;
}
