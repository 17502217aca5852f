/** Turns Claude Code's hooks into the guest's events. */

import type { EngineInterface, ModelUsage, On } from "claude-code";
import { type Ability, instantiatePolicy, type Moment, wording } from "../../driver/component.ts";
import { Driver, type Host } from "../../driver/driver.ts";
import { type Event, stamp } from "../../driver/event.ts";
import { Recorder } from "../../driver/recorder.ts";
import { countTokens, RECALL_PROPERTIES, recallLine } from "../../driver/rules.ts";
import type { Compaction } from "./compaction.ts";
import { perform } from "./effects.ts";
import { withGauge } from "./gauge.ts";
import { live } from "./live.ts";
import { appendNote } from "./note.ts";
import { processId } from "./process.ts";
import { RECALL_TOOL } from "./situation.ts";
import { newTask, type Task } from "./task.ts";
import { copyTodos } from "./todos.ts";
import { awaitRows } from "./transcript.ts";
import { type Limits, readLimits, restoreTrigger } from "./trigger.ts";
import { unseenFiles } from "./unseen.ts";

const HANDOFF_ROUTES: Ability[] = ["open-session", "request-compaction", "submit", "draft"];
/** The request, or the tool, goes first. */
const RECORD_DELAY_MS = 50;
const FROM_THE_USER = ["composer", "bridge", "sdk"];

const driver = new Driver();
const guest = new Recorder(driver);
let recallTool: Promise<unknown> | undefined;
let limits: { model: string; value: Promise<Limits> } | undefined;

export function register(on: On): void {
  on("session.start", async ($, e, next) => {
    live.inTerminal = e.isInteractive;
    void driver.preload(hostOf($, newTask(next)));
    await $.command.register({
      name: "baton",
      description: wording.command_description,
      argumentHint: wording.command_hint,
    });
    // The host takes some 50 ms over this, which need not delay its start.
    recallTool = $.tool
      .register({
        name: "recall",
        description: wording.recall_description,
        inputSchema: { type: "object", properties: RECALL_PROPERTIES },
        isDeferred: false,
        isReadOnly: true,
      })
      .catch((error) => $.ui.log(String(error)));
    return next(e);
  });

  on("session.end", async ($, e, next) => {
    live.hasFailed = false;
    if (!live.swappedSession) {
      unseenFiles.clear();
      await restoreTrigger($);
      const val = { stamp: stamp(e.sessionId), moment: { tag: "ended" } as const, extra: [] };
      if (live.turnsStarted > 0 || live.mayBeRewound) await run($, { tag: "turn", val }, newTask(next));
    }
    live.mayHaveUnwrittenRows = false;
    live.mayBeRewound = false;
    return next(e);
  });

  // A version that is too old refuses a mod that names `session.load`, and could then not be told so.
  on("session.*", { id: /./ }, async ($, e, next) => {
    if (next.event !== "session.load") return next(e);
    live.mayBeRewound = false;
    const loaded = await next(e);
    // Without rows this is a resume.
    live.mayBeRewound = "messages" in e && e.messages !== undefined;
    if (live.mayBeRewound) $.clock.after(0, () => record($, newTask(next)));
    return loaded;
  });

  on("classic.SessionStart", async ($, e, next) => {
    live.title = e.session_title;
    if (live.swappedSession) await copyTodos($, live.swappedSession);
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
    live.mayBeRewound = false;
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
    $.clock.after(RECORD_DELAY_MS, () => record($, newTask(next)));
    const result = yield* next(e);
    // A tool may run for long, and the process may be killed meanwhile.
    $.clock.after(RECORD_DELAY_MS, () => record($, newTask(next)));
    if (!result.usage) return result;
    // Under an organization's guard, only its own mods hear the host's requests.
    live.canAnswerSummaries &&= live.hasHeardARequest;
    await measure($, result.usage, await value, newTask(next));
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
    const isStopped = e.reason === "aborted";
    live.mayBeRewound = isStopped && live.inTerminal;
    // A headless run may exit as soon as this hook returns.
    if (live.inTerminal) $.clock.after(0, () => record($, newTask(next), isStopped));
    else await record($, newTask(next), isStopped);
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    if (e.agentId || e.trigger === "precompute") return next(e);
    const compaction: Compaction = {
      messages: e.messages,
      instructions: e.instructions,
      signal: next.signal,
      runHosts: (instructions, messages) => next({ ...e, instructions, messages }),
    };
    const cause = e.trigger === "auto" ? "threshold" : "requested";
    const moment: Moment = { tag: "compacting", val: { cause, goal: e.instructions || undefined } };
    await mark($, moment, newTask(next, ["replace-context"], compaction));
    const { result, carryOn } = compaction;
    if (carryOn && !live.turn) $.clock.after(0, () => $.prompt.submit({ text: carryOn }));
    if (result) return result;

    const hosts = await next(e);
    if (hosts.skip) return hosts;
    const { injected } = await mark($, { tag: "compacted" }, newTask(next, ["inject"]));
    for (const text of injected) await appendNote($, text);
    return hosts;
  });

  on("classic.PreCompact", (_, e, next) =>
    next(live.summary ? { ...e, custom_instructions: live.summary.unmarked(e.custom_instructions) } : e),
  );

  on("http.fetch", async (_, e, next) => {
    live.hasHeardARequest = true;
    const value = live.summary?.answer(e.url, e.init?.body);
    return value ? { value } : next(e);
  });

  on("session.append", { door: "compaction" }, (_, e, next) => {
    const { summary } = live;
    if (!summary || e.agentId || e.message.type !== "user") return next(e);
    const content = e.message.content.map((block) => summary.restored(block));
    return next({ ...e, message: { ...e.message, content } });
  });

  on("ui.render", { component: "StatusLine" }, (_, e, next) =>
    next({ ...e, props: { ...e.props, text: withGauge(e.props.text) } }),
  );

  // A brief that could not go in as a summary would be drawn whole, as though the user had typed it.
  on("ui.render", { component: "UserMessage" }, (_, e, next) => {
    const isFolded = e.props.text.startsWith("<baton-brief ") && !e.props.isExpanded;
    return next(isFolded ? { ...e, props: { ...e.props, text: wording.folded_brief } } : e);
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

  on("tool.call", { tool: "Read" }, (_, e, next) => {
    if (!e.agentId) unseenFiles.delete(String(e.file_path));
    return next(e);
  });

  on("tool.call", { tool: "Write" }, async ($, e, next) => {
    const path = String(e.file_path);
    if (e.agentId || !unseenFiles.has(path)) return next(e);
    if (await $.fs.exists(path)) return { deny: wording.unseen_file };
    unseenFiles.delete(path);
    return next(e);
  });

  on("tool.call", { tool: RECALL_TOOL }, async ($, e, next) => {
    const { answer } = await command($, recallLine(e), newTask(next));
    return answer && !answer.failed ? { result: answer.text } : { deny: answer?.text ?? "stopped" };
  });
}

async function measure(
  $: EngineInterface,
  usage: ModelUsage,
  { window, wall }: Limits,
  task: Task,
): Promise<void> {
  const counted = countTokens({
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  });
  const val = { stamp: stamp(await $.session.id()), reading: { counted, window, wall }, extra: [] };
  await run($, { tag: "usage", val }, task);
}

async function mark($: EngineInterface, moment: Moment, task: Task): Promise<Task> {
  return run($, { tag: "turn", val: { stamp: stamp(await $.session.id()), moment, extra: [] } }, task);
}

async function command($: EngineInterface, line: string, task: Task): Promise<Task> {
  const val = { stamp: stamp(await $.session.id()), line, style: "text" as const, extra: [] };
  await run($, { tag: "command", val }, task);
  if (!task.isReleased && driver.lastFailure) task.answer ??= { text: driver.lastFailure, failed: true };
  return task;
}

/** Returns when the task is over, or has let its hook go. */
async function run($: EngineInterface, event: Event, task: Task): Promise<Task> {
  await Promise.race([guest.run(event, hostOf($, task)), task.release.promise]);
  return task;
}

/** Has the guest record what is new, once the host has written it. Never rejects. */
async function record($: EngineInterface, task: Task, isStopped = false): Promise<void> {
  try {
    const session = await $.session.id();
    // Rows that are not there yet go with the next recording.
    await awaitRows($).catch(() => undefined);
    // After `/clear`, the transcript is another session's.
    if (session !== (await $.session.id())) return;
    const progress = { isWorking: live.turn !== undefined, isStopped, process: await processId($) };
    await guest.record(session, progress, hostOf($, { ...task, isReleased: true, isBackground: true }));
  } catch (error) {
    $.ui.log(String(error));
  }
}

function hostOf($: EngineInterface, task: Task): Host {
  return {
    load: async () => instantiatePolicy(await compile($)),
    perform: (effect) => perform($, task, effect),
  };
}

/** A mod may only call the host's functions, so that is the one way to learn that `$.wasm` is not there. */
async function compile($: EngineInterface): Promise<WebAssembly.Module> {
  try {
    return await $.wasm.compile("./baton.core.wasm");
  } catch (error) {
    if (typeof WebAssembly !== "undefined" || !(error instanceof TypeError)) throw error;
    throw new Error(wording.too_old.replace("{version}", (await $.session.version()).version));
  }
}
