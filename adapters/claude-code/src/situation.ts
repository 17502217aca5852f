/** The answer to `describe`. */

import type { EngineInterface } from "claude-code";
import type { Ability, Pair, Profile, Situation } from "../../driver/component.ts";
import { hasDesktopSessions } from "./desktop.ts";
import { live } from "./live.ts";
import type { Task } from "./task.ts";
import { readLimits } from "./trigger.ts";

export const RECALL_TOOL = "mcp__baton__recall";

/** Longer context reaches the model as a preview and a path. */
const INJECT_LIMIT = 100_000;

export async function describe($: EngineInterface, task: Task): Promise<Situation> {
  const [limits, usage, info, surfaces] = await Promise.all([
    readLimits($),
    $.session.usage(),
    $.session.info(),
    $.session.surfaces(),
  ]);
  const abilities: Ability[] = ["show-status", "ask-model"];
  if (limits.canMove) abilities.push("move-trigger");
  for (const ability of task.abilities) {
    if (await isPossible($, task, ability)) abilities.push(ability);
  }
  return {
    host: {
      name: "claude-code",
      abilities,
      injectLimit: INJECT_LIMIT,
      recallTool: RECALL_TOOL,
      storePath: await storePath($),
      extra: [{ name: "adapter:claude-code", value: "enabled" }],
    },
    audience: surfaces.length > 0 ? "interactive" : "script",
    project: await projectPath($),
    title: live.title,
    transcript: info.transcriptPath ? { name: info.transcriptPath, byRow: false } : undefined,
    profile: await readProfile($),
    reading: { counted: usage.context.tokens, window: limits.window, wall: limits.wall },
    environment: await readEnvironment($),
    extra: [],
  };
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
  const root = await $.session.root();
  return (await $.fs.stat(root, { resolve: true })).realPath ?? root;
}

export async function storePath($: EngineInterface): Promise<string> {
  const chosen = await $.env.get("BATON_HOME");
  if (chosen) return chosen;
  const home = (await $.env.get("USERPROFILE")) || (await $.env.get("HOME"));
  if (!home) throw new Error("neither BATON_HOME nor HOME is set");
  return `${home}/.baton`;
}

/** A mod can read only the variables that its source spells out. */
async function readEnvironment($: EngineInterface): Promise<Pair[]> {
  const variables = {
    BATON_BUDGET: await $.env.get("BATON_BUDGET"),
    BATON_ENABLED: await $.env.get("BATON_ENABLED"),
    BATON_HOME: await $.env.get("BATON_HOME"),
    BATON_MODE: await $.env.get("BATON_MODE"),
    BATON_NOTE: await $.env.get("BATON_NOTE"),
    BATON_PROJECT: await $.env.get("BATON_PROJECT"),
    BATON_RECEIPT: await $.env.get("BATON_RECEIPT"),
    BATON_TARGET: await $.env.get("BATON_TARGET"),
    BATON_THRESHOLD: await $.env.get("BATON_THRESHOLD"),
  };
  return Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
}
