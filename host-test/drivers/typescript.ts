/**
 * The conformance protocol over the TypeScript driver. `bundle.mjs` makes it runnable. The runner chooses each event's
 * stamp and order, so events go straight to the loop. Effects and rules take the same way as a `Session`'s.
 */

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import {
  type Effect,
  instantiatePolicy,
  type Outcome,
} from "../../library/typescript/src/driver/component.ts";
import { Driver } from "../../library/typescript/src/driver/driver.ts";
import { perform } from "../../library/typescript/src/driver/effects.ts";
import type { Event } from "../../library/typescript/src/driver/event.ts";
import { situationExtra } from "../../library/typescript/src/driver/extensions.ts";
import type { Host, Task } from "../../library/typescript/src/driver/host.ts";
import { nodeMachine } from "../../library/typescript/src/driver/node.ts";
import { nodeFiles } from "../../library/typescript/src/driver/node-files.ts";
import { Repositories } from "../../library/typescript/src/driver/repository.ts";
import { countTokens, storeFolder, type Usage } from "../../library/typescript/src/driver/rules.ts";

interface RepositoryRule {
  folder: string;
  home: string;
  readId?: string;
  writeId?: string;
}

interface UserFilesRule {
  folder: string;
  home: string;
  effects: Effect[];
}

type Rule =
  | { storeFolder: { chosen?: string; home: string } }
  | { countTokens: Usage }
  | { repository: RepositoryRule }
  | { userFiles: UserFilesRule }
  | { projectSettings: string };

const U64_FIELDS = ["now-ms", "next"];
/** For the effects that use nothing of their task. */
const NO_TASK = {} as Task;

const core = await WebAssembly.compile(await readFile(new URL("baton.core.wasm", import.meta.url)));
const requests = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const load = async () => instantiatePolicy(core);
let driver: Driver;
let store: string | undefined;

function renamed(value: unknown, rename: (name: string) => string): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [rename(name), field]));
}

function fromWire(field: string, value: unknown): unknown {
  if (value === null) return undefined;
  if (U64_FIELDS.includes(field)) return BigInt(value as number);
  if (field === "bytes") return Uint8Array.from(value as number[]);
  return renamed(value, (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()));
}

function toWire(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (value instanceof Uint8Array) return [...value];
  return renamed(value, (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
}

function report(line: object): void {
  process.stdout.write(`${JSON.stringify(line, toWire)}\n`);
}

/** Serves requests until one answers an effect. */
async function nextAnswer(): Promise<{ outcome?: Outcome }> {
  for (;;) {
    const line = await requests.next();
    if (line.done) process.exit();
    const request = JSON.parse(line.value, fromWire);
    if (request.open) {
      driver = new Driver();
      store = request.open;
    } else if (request.call) {
      const event: Event = { tag: request.call.entry.replace("on-", ""), val: request.call.event };
      report({ ended: await driver.run(event, { load, perform: ask }) });
    } else if (request.apply) {
      report({ applied: (await apply(request.apply)) ?? null });
    } else {
      return request;
    }
  }
}

async function apply(rule: Rule): Promise<unknown> {
  if ("storeFolder" in rule) return storeFolder(rule.storeFolder.chosen, rule.storeFolder.home);
  if ("countTokens" in rule) return countTokens(rule.countTokens);
  if ("repository" in rule) return applyRepository(rule.repository);
  if ("userFiles" in rule) return applyUserFiles(rule.userFiles);
  return perform({ tag: "read-project-settings" }, hostIn(rule.projectSettings), NO_TASK).catch(failure);
}

async function applyRepository({ folder, home, readId, writeId }: RepositoryRule): Promise<unknown> {
  const host = hostIn(folder, home);
  const outcomeOf = (effect: string, name: string, value: string) =>
    perform({ tag: "other", val: { name: effect, fields: [{ name, value }] } }, host, NO_TASK).catch(failure);
  if (readId !== undefined) return outcomeOf("read-repository-id", "folder", readId);
  if (writeId !== undefined) return outcomeOf("write-repository-id", "id", writeId);
  return situationExtra(await new Repositories(nodeFiles, home).factsOf(folder));
}

async function applyUserFiles({ folder, home, effects }: UserFilesRule): Promise<Outcome[]> {
  const [task, outcomes] = [{} as Task, [] as Outcome[]];
  for (const effect of effects)
    outcomes.push(await perform(effect, hostIn(folder, home), task).catch(failure));
  return outcomes;
}

function hostIn(folder: string, home?: string): Host {
  return {
    machine: { ...nodeMachine({ BATON_HOME: store }), home: () => home },
    folder: () => folder,
    describe: () => ({ name: "conformance", audience: "script" }),
  };
}

function failure(error: unknown): Outcome {
  return { tag: "failed", val: { text: String(error) } };
}

async function ask(effect: Effect): Promise<Outcome> {
  report({ effect });
  const { outcome } = await nextAnswer();
  if (outcome) return outcome;
  try {
    const performed = await perform(effect, hostIn("."), NO_TASK);
    report({ performed });
    return performed;
  } catch (error) {
    report({ performed: failure(error) });
    throw error;
  }
}

await nextAnswer();
