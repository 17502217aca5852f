/** The answer to `describe`. */

import type { EngineInterface } from "claude-code";
import type { Ability, Pair, Profile, Situation } from "../../driver/component.ts";
import { Repositories } from "../../driver/repository.ts";
import { storeFolder } from "../../driver/rules.ts";
import { restoresInstructions } from "./compaction.ts";
import { hasDesktopSessions } from "./desktop.ts";
import { modFiles } from "./files.ts";
import { live } from "./live.ts";
import type { Task } from "./task.ts";
import { type Limits, readLimits } from "./trigger.ts";

export const RECALL_TOOL = "mcp__baton__recall";

/** Longer context reaches the model as a preview and a path. */
const INJECT_LIMIT = 100_000;
const NO_LIMITS: Partial<Limits> = {};

export async function describe($: EngineInterface, task: Task): Promise<Situation> {
  const [limits, usage, info, surfaces, { version }, { project, pairs }, store, profile, environment] =
    await Promise.all([
      // These are slow to get, and a recording has no use for them.
      task.isBackground ? NO_LIMITS : readLimits($),
      $.session.usage(),
      $.session.info(),
      $.session.surfaces(),
      $.session.version(),
      describeProject($),
      storePath($),
      readProfile($),
      readEnvironment($),
    ]);
  const abilities: Ability[] = ["show-status", "ask-model"];
  if (limits.canMove) abilities.push("move-trigger");
  for (const ability of task.abilities) {
    if (await isPossible($, task, ability)) abilities.push(ability);
  }
  task.storePath = store;
  const extra = [
    { name: "adapter:claude-code", value: "enabled" },
    { name: "version:claude-code", value: version },
  ];
  if (task.compaction && restoresInstructions(task.compaction))
    extra.push({ name: "restores-instructions", value: "true" });
  return {
    host: {
      name: "claude-code",
      abilities,
      injectLimit: INJECT_LIMIT,
      recallTool: RECALL_TOOL,
      storePath: store,
      extra,
    },
    audience: surfaces.length > 0 ? "interactive" : "script",
    project,
    title: live.title,
    transcript: info.transcriptPath ? { name: info.transcriptPath, byRow: false } : undefined,
    profile,
    reading: { counted: usage.context.tokens, window: limits.window, wall: limits.wall },
    environment,
    // The transcript gives the branch as git names it, also where `HEAD` does not, as with reftable.
    extra: pairs.filter(({ name }) => name !== "branch"),
  };
}

async function describeProject($: EngineInterface): Promise<{ project: string; pairs: Pair[] }> {
  const [project, repositories] = await Promise.all([projectPath($), modRepositories($)]);
  return { project, pairs: await repositories.describe(project) };
}

async function isPossible($: EngineInterface, task: Task, ability: Ability): Promise<boolean> {
  switch (ability) {
    case "inject":
      return !task.isReleased;
    case "draft":
      return live.inTerminal;
    case "request-compaction":
      return !live.turn;
    case "open-session":
      if (!live.turn) return true;
      // A headless client takes an aborted turn for the end of its run.
      return !live.hasUnseenPrompt && (live.inTerminal || (await hasDesktopSessions($)));
    default:
      return true;
  }
}

export async function readProfile($: EngineInterface): Promise<Profile> {
  return { model: await $.session.model(), extra: [] };
}

export async function projectPath($: EngineInterface): Promise<string> {
  return modFiles($).realPath(await $.session.root());
}

export async function modRepositories($: EngineInterface): Promise<Repositories> {
  return new Repositories(modFiles($), await homePath($));
}

export async function storePath($: EngineInterface): Promise<string> {
  const [chosen, home] = await Promise.all([$.env.get("BATON_HOME"), homePath($)]);
  return storeFolder(chosen, home);
}

async function homePath($: EngineInterface): Promise<string | undefined> {
  // A mod is not told its system. WSL may inherit `USERPROFILE`, and Git Bash sets `HOME`.
  const isWindows = !(await $.session.root()).startsWith("/");
  return (isWindows && (await $.env.get("USERPROFILE"))) || (await $.env.get("HOME"));
}

/** A mod can read only the variables that its source spells out. */
async function readEnvironment($: EngineInterface): Promise<Pair[]> {
  const variables = {
    BATON_BUDGET: $.env.get("BATON_BUDGET"),
    BATON_ENABLED: $.env.get("BATON_ENABLED"),
    BATON_HOME: $.env.get("BATON_HOME"),
    BATON_KEEP: $.env.get("BATON_KEEP"),
    BATON_MODE: $.env.get("BATON_MODE"),
    BATON_NOTE: $.env.get("BATON_NOTE"),
    BATON_PROJECT: $.env.get("BATON_PROJECT"),
    BATON_RECEIPT: $.env.get("BATON_RECEIPT"),
    BATON_REMEMBER: $.env.get("BATON_REMEMBER"),
    BATON_TARGET: $.env.get("BATON_TARGET"),
    BATON_THRESHOLD: $.env.get("BATON_THRESHOLD"),
  };
  const values = await Promise.all(Object.values(variables));
  return Object.keys(variables).flatMap((name, index) => {
    const value = values[index];
    return value === undefined ? [] : [{ name, value }];
  });
}
