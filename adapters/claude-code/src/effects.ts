/** Performs the guest's effects with the calls that a mod has. */

import type { EngineInterface, SessionMessage } from "claude-code";
import type { Effect, Extension, Message, Outcome, Question } from "../../driver/component.ts";
import { field } from "../../driver/event.ts";
import { readProjectSettings, readTranscript } from "../../driver/files.ts";
import { Store } from "../../driver/store.ts";
import { replaceContext } from "./compaction.ts";
import { modFiles } from "./files.ts";
import { showGauge } from "./gauge.ts";
import { promptWithImages } from "./images.ts";
import { findProcess } from "./process.ts";
import { recentMessages } from "./recent.ts";
import { describe, modRepositories, projectPath, storePath } from "./situation.ts";
import { openSession } from "./successor.ts";
import { tailOf, toMessage } from "./tail.ts";
import { leaveHook, requireTime, type Task } from "./task.ts";
import { currentTranscript, withLiveRow } from "./transcript.ts";
import { moveTrigger, readLimits, restoreTrigger } from "./trigger.ts";

const DONE: Outcome = { tag: "done" };
const UNSUPPORTED: Outcome = { tag: "unsupported" };

/** The shares of a hook's time that a read must leave. The store is still read after the transcript. */
const TRANSCRIPT_RESERVE = 1 / 4;
const STORE_RESERVE = 1 / 8;

export async function perform($: EngineInterface, task: Task, effect: Effect): Promise<Outcome> {
  switch (effect.tag) {
    case "describe":
      return { tag: "described", val: await describe($, task) };
    case "read-key":
    case "write-key":
    case "create-key":
    case "list-keys":
    case "remove-key":
      if (effect.tag === "read-key") requireTime(task, STORE_RESERVE);
      task.storePath ??= await storePath($);
      return new Store(modFiles($), task.storePath).perform(effect);
    case "read-project-settings":
      return readProjectSettings(modFiles($), await projectPath($));
    case "read-transcript":
      requireTime(task, TRANSCRIPT_RESERVE);
      return withLiveRow(
        $,
        await readTranscript(modFiles($), await currentTranscript($, !task.isBackground), effect.val),
      );
    case "read-tail":
      return asTail(tailOf(await conversation($, task)).map(toMessage));
    case "show-status":
      showGauge($, effect.val.text);
      return DONE;
    case "notify":
      $.ui.log(effect.val.text);
      return DONE;
    case "reply":
      if (task.isReleased) $.ui.log(effect.val.text);
      task.answer = effect.val;
      return DONE;
    case "inject":
      if (task.isReleased || !task.abilities.includes("inject")) return UNSUPPORTED;
      task.injected.push(effect.val.text);
      return DONE;
    case "submit": {
      await leaveHook($, task);
      const { drop } = await $.prompt.submit({ text: effect.val.text });
      if (drop) throw new Error(drop);
      return DONE;
    }
    case "draft":
      if ((await $.prompt.read()).text) return DONE;
      return (await $.prompt.fill({ text: effect.val.text })).isFilled ? DONE : UNSUPPORTED;
    case "ask-model":
      return askModel($, effect.val);
    case "replace-context":
      if (!task.compaction) return UNSUPPORTED;
      await replaceContext($, task.compaction, effect.val);
      task.compaction.carryOn = effect.val.carryOn;
      return DONE;
    case "request-compaction":
      await leaveHook($, task);
      // From a timer, `$.session.compact` would skip this mod's own hook.
      await $.command.run({ command: "compact" });
      return DONE;
    case "move-trigger":
      if (effect.val.tokens === undefined) {
        await restoreTrigger($);
        return { tag: "moved", val: {} };
      }
      await moveTrigger($, effect.val.tokens);
      return { tag: "moved", val: { tokens: (await readLimits($)).wall } };
    case "open-session":
      return openSession($, task, effect.val);
    case "other":
      return performExtension($, task, effect.val);
  }
}

async function performExtension($: EngineInterface, task: Task, extension: Extension): Promise<Outcome> {
  switch (extension.name) {
    case "read-recent": {
      const maxBytes = Number(field(extension, "max-bytes"));
      return asTail(await recentMessages($, await conversation($, task), maxBytes));
    }
    case "carry-images": {
      const { compaction } = task;
      if (!compaction) return UNSUPPORTED;
      compaction.request = await promptWithImages($, compaction.messages, Number(field(extension, "count")));
      return compaction.request ? DONE : { tag: "missing" };
    }
    case "find-process":
      return findProcess($, field(extension, "id"));
    case "read-repository-id":
    case "write-repository-id": {
      const [project, repositories] = await Promise.all([projectPath($), modRepositories($)]);
      return repositories.perform(project, extension);
    }
    default:
      return UNSUPPORTED;
  }
}

async function conversation($: EngineInterface, task: Task): Promise<readonly SessionMessage[]> {
  return task.compaction?.messages ?? $.session.messages();
}

function asTail(messages: Message[]): Outcome {
  return { tag: "tail", val: { messages } };
}

async function askModel($: EngineInterface, { prompt, timeoutMs }: Question): Promise<Outcome> {
  const late = new AbortController();
  const timer = $.clock.after(timeoutMs, () => late.abort());
  const reply = await $.model.fork({ prompt }, { signal: late.signal }).finally(() => timer.cancel());
  if (!reply.isAnswered) throw new Error(late.signal.aborted ? "timed out" : reply.reason);
  return { tag: "answered", val: { text: reply.text } };
}
