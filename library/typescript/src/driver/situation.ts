/** The answer to `describe`. */

import type { Ability, Pair, Situation } from "./component.ts";
import { hostExtra, pairs, situationExtra } from "./extensions.ts";
import type { Handlers, Host, Machine, Task } from "./host.ts";
import { Repositories } from "./repository.ts";

const ABILITIES: [keyof Handlers, Ability][] = [
  ["showStatus", "show-status"],
  ["inject", "inject"],
  ["submit", "submit"],
  ["draft", "draft"],
  ["askModel", "ask-model"],
  ["replaceContext", "replace-context"],
  ["requestCompaction", "request-compaction"],
  ["moveTrigger", "move-trigger"],
  ["openSession", "open-session"],
];

export async function situation(host: Host, task: Task): Promise<Situation> {
  // They are asked for together, since in Claude Code each is a round trip to another thread.
  const [description, place, store, variables = {}] = await Promise.all([
    host.describe(task),
    describePlace(host),
    host.machine.store(),
    host.machine.environment?.(),
  ]);
  const { name, injectLimit, recallTool, audience, title, transcript, unavailable } = description;
  const can = (handler: keyof Handlers) => host[handler] !== undefined && !unavailable?.[handler];
  return {
    host: {
      name,
      abilities: ABILITIES.filter(([handler]) => can(handler)).map(([, ability]) => ability),
      injectLimit,
      recallTool,
      storePath: store.path ?? "",
      extra: hostExtra({ ...description, holdsCompaction: can("claimCompaction") }),
    },
    audience,
    title,
    transcript,
    profile: description.profile ?? { extra: [] },
    reading: description.reading ?? {},
    environment: pairs(variables).filter((variable) => variable.name.startsWith("BATON_")),
    ...place,
  };
}

/** Undefined on a machine that has no files. */
export async function repositoriesOn(machine: Machine): Promise<Repositories | undefined> {
  return machine.files && new Repositories(machine.files, await machine.home?.());
}

async function describePlace(host: Host): Promise<{ project: string; extra: Pair[] }> {
  const [folder, repositories] = await Promise.all([host.folder(), repositoriesOn(host.machine)]);
  const project = (await host.machine.files?.realPath(folder)) ?? folder;
  return { project, extra: repositories ? situationExtra(await repositories.factsOf(project)) : [] };
}
