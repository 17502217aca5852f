/** Performs each of the guest's effects, on the host's machine or by one of its handlers. */

import type { Effect, Outcome } from "./component.ts";
import { chunkExtra, type OtherEffect, otherEffect } from "./extensions.ts";
import { content, type Rows, readProjectSettings } from "./files.ts";
import { type Host, type Task, Unsupported } from "./host.ts";
import { recentSteps } from "./recent.ts";
import { repositoriesOn, situation } from "./situation.ts";
import { performOnStore } from "./store.ts";
import { fullPath, readUserFile, writeUserFile } from "./user-files.ts";

const DONE: Outcome = { tag: "done" };
const MISSING: Outcome = { tag: "missing" };

/** Throws if the effect fails. */
export async function perform(effect: Effect, host: Host, task: Task): Promise<Outcome> {
  try {
    return await performKnown(effect, host, task);
  } catch (error) {
    if (error instanceof Unsupported) return { tag: "unsupported" };
    throw error;
  }
}

async function performKnown(effect: Effect, host: Host, task: Task): Promise<Outcome> {
  switch (effect.tag) {
    case "describe":
      return { tag: "described", val: await situation(host, task) };
    case "read-key":
    case "write-key":
    case "create-key":
    case "list-keys":
    case "remove-key":
      return performOnStore(await host.machine.store(), effect);
    case "read-project-settings":
      return host.machine.files ? readProjectSettings(host.machine.files, await host.folder()) : MISSING;
    case "read-transcript": {
      const rows = await supplied(host.readTranscript)(effect.val, task);
      return rows ? chunk(rows) : MISSING;
    }
    case "read-tail":
      return recentSteps(await supplied(host.liveSteps)(0, task), 0);
    case "show-status":
      return done(supplied(host.showStatus)(effect.val.text, task));
    case "notify":
      return done(supplied(host.notify)(effect.val, task));
    case "reply":
      return done(supplied(host.reply)(effect.val, task));
    case "inject":
      return done(supplied(host.inject)(effect.val.text, task));
    case "submit":
      return done(supplied(host.submit)(effect.val.text, task));
    case "draft":
      return done(supplied(host.draft)(effect.val.text, task));
    case "ask-model":
      return { tag: "answered", val: { text: await supplied(host.askModel)(effect.val, task) } };
    case "replace-context":
      return done(supplied(host.replaceContext)(effect.val, task));
    case "request-compaction":
      return done(supplied(host.requestCompaction)(task));
    case "move-trigger":
      return { tag: "moved", val: { tokens: await supplied(host.moveTrigger)(effect.val.tokens, task) } };
    case "open-session": {
      const opening = await supplied(host.openSession)(effect.val, task);
      return opening === "proposed" ? { tag: "proposed" } : { tag: "opened", val: opening };
    }
    case "other":
      return performOther(otherEffect(effect.val), host, task);
  }
}

async function performOther(effect: OtherEffect, host: Host, task: Task): Promise<Outcome> {
  switch (effect.tag) {
    case "readRecent":
      return recentSteps(await supplied(host.liveSteps)(effect.maxBytes, task), effect.maxBytes);
    case "carryImages":
      return (await supplied(host.carryImages)(effect.request, task)) ? DONE : MISSING;
    case "claimCompaction":
      return done(supplied(host.claimCompaction)({ isClaimed: effect.isClaimed }));
    case "findProcess":
      // To the system, any other number names a group of processes.
      if (!Number.isInteger(effect.id) || effect.id <= 0) throw new Unsupported();
      return (await supplied(host.machine.isAlive)(effect.id)) ? DONE : MISSING;
    case "readRepositoryId": {
      const id = await supplied(await repositoriesOn(host.machine)).idOf(effect.folder);
      return id === undefined ? MISSING : content(new TextEncoder().encode(id));
    }
    case "writeRepositoryId":
      return done(supplied(await repositoriesOn(host.machine)).writeId(await host.folder(), effect.id));
    case "readFile": {
      const rows = await readUserFile(
        supplied(host.machine.files),
        await fullPath(effect.path, host),
        effect.span,
      );
      return rows ? chunk(rows) : MISSING;
    }
    case "writeFile":
      return done(
        writeUserFile(supplied(host.machine.files), await fullPath(effect.path, host), effect, task),
      );
    default:
      throw new Unsupported();
  }
}

function supplied<T>(means: T | undefined): T {
  if (means === undefined) throw new Unsupported();
  return means;
}

async function done(work: unknown): Promise<Outcome> {
  await work;
  return DONE;
}

function chunk({ bytes, next, isLast, liveRow }: Rows): Outcome {
  const extra = isLast ? chunkExtra(liveRow) : [];
  return {
    tag: "chunk",
    val: { data: { tag: "bytes", val: { bytes } }, next: BigInt(next), last: isLast, extra },
  };
}
