/** The answer to `describe`. */

import { realpath } from "node:fs/promises";
import type { Ability, Profile, Situation } from "../../../driver/component.ts";
import { environment, repositories, storePath } from "../../../driver/node.ts";
import { RECALL_TOOL } from "../names.ts";
import type { SessionInfo } from "./api.ts";
import type { Instance } from "./instance.ts";
import { isInTerminal } from "./screen.ts";

/** What a session is called until the host has named it. */
const PLACEHOLDER_TITLE = /^New session - \d{4}-/;

export async function situation(
  instance: Instance,
  info: SessionInfo,
  abilities: Ability[],
): Promise<Situation> {
  const project = await realpath(info.directory);
  const extra = [
    { name: "adapter:opencode", value: "enabled" },
    { name: "holds-compaction", value: "true" },
    { name: "version:opencode", value: (await instance.backend.version()) ?? "" },
    { name: "lacks-handoff:opencode", value: instance.backend.canSaveParts ? "" : "client._client.patch" },
  ].filter(({ value }) => value);
  return {
    host: { name: "opencode", abilities, recallTool: RECALL_TOOL, storePath, extra },
    audience: info.parentID ? "subagent" : isInTerminal ? "interactive" : "script",
    project,
    title: PLACEHOLDER_TITLE.test(info.title) ? undefined : info.title,
    transcript: { name: `opencode:${info.id}`, byRow: true },
    profile: profile(info),
    reading: instance.trigger.limits(await instance.backend.limit(info)),
    environment: environment(),
    extra: await repositories.describe(project),
  };
}

export function profile({ model }: SessionInfo): Profile {
  const thinking = model?.variant === "default" ? undefined : model?.variant;
  return { model: model?.id, provider: model?.providerID, thinking, extra: [] };
}
