import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { build } from "esbuild";
import type { Answer, Policy } from "../src/driver/component.ts";
import { type Handlers, type Session, type Store, type Task, Unsupported } from "../src/driver/index.ts";
import { recentSteps } from "../src/driver/recent.ts";
import { situation } from "../src/driver/situation.ts";
import { Agent, FULL, gate } from "./agent.ts";
import { storedText, until } from "./scratch.ts";

async function answerTo(session: Session, line: string, handlers?: Handlers): Promise<Answer> {
  const answers: Answer[] = [];
  await session.command(line, { ...handlers, reply: (answer) => answers.push(answer) });
  assert.equal(answers.length, 1);
  return answers[0] as Answer;
}

async function handOff(session: Session): Promise<string | undefined> {
  let brief: string | undefined;
  await session.usage(FULL);
  await session.finished({ replaceContext: (replacement) => (brief = replacement.brief) });
  return brief;
}

test("a full context is replaced through the handler of the one event", async () => {
  assert.match((await handOff(new Agent().talk().session())) ?? "", /Fix the importer/);
});

test("the abilities are the handlers that are there and available", async () => {
  const { host } = new Agent();
  const describe = () => ({ name: "a", audience: "script" as const, unavailable: { draft: true } });
  const handlers = { inject() {}, draft() {}, submit: undefined, claimCompaction() {} };
  const described = await situation({ ...host, ...handlers, describe }, {} as Task);
  assert.deepEqual(described.host.abilities, ["inject"]);
  assert.ok(described.host.extra.some(({ name }) => name === "holds-compaction"));
});

test("only Baton's own variables reach the guest", async () => {
  const { host } = new Agent({ BATON_MODE: "auto", API_KEY: "secret" });
  const names = (await situation(host, {} as Task)).environment.map(({ name }) => name);
  assert.deepEqual(names, ["BATON_HOME", "BATON_MODE"]);
});

test("a host that cannot open a session after all is handed off in place", async () => {
  const session = new Agent({ BATON_TARGET: "new-session" }).talk().session();
  const calls: string[] = [];
  await answerTo(session, "now", {
    openSession() {
      calls.push("open");
      throw new Unsupported();
    },
    replaceContext: () => calls.push("replace"),
  });
  assert.deepEqual(calls, ["open", "replace"]);
});

test("the user is told which calls the host lacks", async () => {
  const agent = new Agent().talk();
  const lacks = { handoff: ["getEntries", "getHeader"], note: [], wall: undefined };
  const session = agent.session({ describe: () => ({ name: "pi", audience: "interactive", lacks }) });
  assert.equal(await handOff(session), undefined);
  assert.match(agent.notices.join(), /getEntries, getHeader/);
});

test("events keep their order though nobody waits, also across objects", async () => {
  const [agent, slow, seen] = [new Agent().talk(), gate(), [] as string[]];
  void agent.session().usage(FULL);
  void agent.session().finished({ replaceContext: () => slow.pass().then(() => seen.push("replaced")) });
  const later = agent.session().inOrder(async () => seen.push("later"));
  await until(() => slow.isReached);
  assert.ok(agent.session().isBusy);
  assert.ok(!agent.session({}, "other").isBusy);
  slow.open();
  await later;
  assert.deepEqual(seen, ["replaced", "later"]);
  assert.ok(!agent.session().isBusy);
});

test("work that fails in order holds up no later event", async () => {
  const session = new Agent().talk().session();
  await assert.rejects(session.inOrder(() => Promise.reject(new Error("no session"))));
  assert.ok(await session.inOrder(handOff));
});

test("a command is answered while an event waits", async () => {
  const [session, slow] = [new Agent().talk().session(), gate()];
  const waiting = session.inOrder(slow.pass);
  assert.equal((await answerTo(session, "status")).failed, false);
  slow.open();
  await waiting;
});

test("a released task can wait for the compaction that it asks for", async () => {
  const session = new Agent().talk().session();
  const briefs: string[] = [];
  let ended: Promise<void> | undefined;
  await session.usage(FULL);
  await session.finished({
    requestCompaction(task) {
      ended = task.ended;
      task.release();
      return session.compacting(
        { cause: "requested" },
        { replaceContext: ({ brief }) => briefs.push(brief) },
      );
    },
  });
  await ended;
  assert.match(briefs.join(), /Fix the importer/);
});

test("a task that moves to a new session tells the user there", async () => {
  const agent = new Agent({ BATON_TARGET: "new-session" }).talk();
  const told: string[] = [];
  await agent.session().usage(FULL);
  await agent.session().finished({
    openSession({ profile }, task) {
      task.continueOn({ ...agent.host, notify: ({ kind }) => told.push(kind) });
      return { session: "two", profile, prompted: false, extra: [] };
    },
  });
  assert.ok(told.includes("finished"));
});

test("what is recorded can be recalled", async () => {
  const agent = new Agent().talk("The port is 8417.");
  await agent.session().record("waiting");
  assert.match(storedText(agent.folders.store), /8417/);
  assert.match((await agent.session().recall({ query: "port" })).text, /8417/);
});

test("a session that the host does not save is not recorded", async () => {
  const agent = new Agent().talk();
  await agent.session({ isSaved: () => false }).record("waiting");
  await agent.session({ isSaved: () => Promise.reject(new Error("gone")) }).record("waiting");
  assert.ok(!existsSync(agent.folders.store));
});

test("a project's own settings can turn recording off", async () => {
  const agent = new Agent().talk("The port is 8417.");
  writeFileSync(`${agent.folders.project}/.baton.json`, '{"remember": "off"}');
  await agent.session().record("waiting");
  assert.doesNotMatch(storedText(agent.folders.store, /./), /8417/);
});

test("a recording waits for the task that runs", async () => {
  const [agent, slow] = [new Agent().talk("The port is 8417."), gate()];
  const command = agent.session().command("status", { reply: slow.pass });
  await until(() => slow.isReached);
  await agent.session().record("waiting");
  assert.doesNotMatch(storedText(agent.folders.store), /8417/);
  slow.open();
  await command;
  await until(() => storedText(agent.folders.store).includes("8417"));
});

test("a task waits for the recording that runs", async () => {
  const [agent, slow] = [new Agent().talk(), gate()];
  const recorded = agent
    .session({ readTranscript: () => slow.pass().then(() => undefined) })
    .record("working");
  await until(() => slow.isReached);
  let hasStarted = false;
  const folder = () => {
    hasStarted = true;
    return agent.folders.project;
  };
  const command = answerTo(agent.session({ folder }), "status");
  await setImmediate();
  assert.ok(!hasStarted);
  slow.open();
  await Promise.all([recorded, command]);
  assert.ok(hasStarted);
});

test("a long transcript is recorded to its end, unasked", async () => {
  const agent = new Agent();
  for (let turn = 0; turn < 60; turn++) agent.talk(`Part ${turn}.`, `${turn} done. `.repeat(3000));
  await agent.talk("The port is 8417.").session().record("working");
  assert.doesNotMatch(storedText(agent.folders.store), /port is 8417/);
  await until(() => storedText(agent.folders.store).includes("port is 8417"));
});

test("several steps in one moment make one recording", async () => {
  const agent = new Agent().talk("The port is 8417.");
  agent.session().recordSoon("working");
  agent.session().recordSoon("working");
  assert.equal(agent.tick(), 1);
  await until(() => storedText(agent.folders.store).includes("8417"));
});

test("a later step does not put off the recording of an earlier one", async () => {
  const agent = new Agent().talk("The port is 8417.");
  agent.session().recordSoon("working");
  const [first] = agent.timers;
  agent.session().recordSoon("working");
  assert.deepEqual([...agent.timers], [first]);
});

test("a session that closes first records what was put off", async () => {
  const agent = new Agent().talk("The port is 8417.");
  agent.session().recordSoon("working");
  await agent.session().ended();
  assert.match(storedText(agent.folders.store), /8417/);
  assert.equal(agent.tick(), 0);
});

test("a repository gets its id at the first recording", async () => {
  const agent = new Agent().talk();
  mkdirSync(`${agent.folders.project}/.git`);
  writeFileSync(`${agent.folders.project}/.git/HEAD`, "ref: refs/heads/main\n");
  await agent.session().record("waiting");
  assert.match(readFileSync(`${agent.folders.project}/.git/baton-id`, "utf8"), /^[0-9a-f]+\n$/);
});

test("a guest that cannot load answers each command with the cause, and warns once", async () => {
  const agent = new Agent();
  const load = () => Promise.reject(new Error("no module"));
  const session = agent.session({ machine: { ...agent.host.machine, load } });
  assert.match((await answerTo(session, "status")).text, /no module/);
  assert.equal((await session.recall({ query: "port" })).failed, true);
  assert.equal(agent.notices.length, 1);
});

test("a claim on the host's compaction ends with the session, or with the guest", async () => {
  const agent = new Agent().talk();
  const policy = await agent.host.machine.load();
  const trapping: Policy = { ...policy, onCommand: () => assert.fail("a trap") };
  const claimed = new Set<string>();
  const sessions = ["one", "two"].map((id) =>
    agent.session(
      {
        machine: { ...agent.host.machine, load: async () => trapping },
        claimCompaction: ({ isClaimed }) => (isClaimed ? claimed.add(id) : claimed.delete(id)),
      },
      id,
    ),
  );
  for (const session of sessions) await session.usage({ ...FULL, counted: 20_000 });
  assert.deepEqual([...claimed], ["one", "two"]);
  await sessions[0]?.ended();
  assert.deepEqual([...claimed], ["two"]);
  await sessions[0]?.command("status");
  assert.deepEqual([...claimed], []);
});

test("a machine with no files hands off and recalls on a store of five calls", async () => {
  const agent = new Agent().talk("The port is 8417.");
  const texts = new Map<string, string>();
  const below = (key: string) => [...texts.keys()].filter((other) => `${other}/`.startsWith(`${key}/`));
  const store: Store = {
    path: "memory",
    read: async (key) => (texts.has(key) ? Buffer.from(texts.get(key) ?? "") : undefined),
    write: async (key, text) => void texts.set(key, text),
    create: async (key, text) => !texts.has(key) && Boolean(texts.set(key, text)),
    async list(key) {
      const names = below(key).map((other) => other.slice(key.length + 1).replace(/\/.*/, ""));
      return names.length > 0 ? [...new Set(names)] : undefined;
    },
    async remove(key) {
      for (const other of below(key)) texts.delete(other);
    },
  };
  const { load, after } = agent.host.machine;
  const session = agent.session({ machine: { load, after, store: () => store }, folder: () => "/app" });
  assert.match((await handOff(session)) ?? "", /8417/);
  assert.match((await session.recall({ query: "port" })).text, /8417/);
  assert.ok(!existsSync(agent.folders.store));
});

test("the session bundles for a runtime that has nothing of Node's", async () => {
  const entryPoints = ["library/typescript/src/driver/session.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, platform: "neutral", write: false });
  assert.doesNotMatch(outputFiles[0]?.text ?? "Buffer.", /\b(Buffer|process)\.|setTimeout/);
});

test("recent steps reach back to the agent's last message, and further while they fit", () => {
  const step = (role: "user" | "agent", text: string, images = 0) => ({
    entries: [{ role, text, calls: 0, results: 0 }],
    images,
  });
  const steps = [step("user", "4"), step("agent", "3"), step("user", "2é"), step("agent", "1", 1)];
  const textWithin = (maxBytes: number) => {
    const outcome = recentSteps(steps, maxBytes);
    return outcome.tag === "tail" && outcome.val.messages.map(({ text }) => text).join("");
  };
  assert.deepEqual([0, 4, 5, 6000, 7000].map(textWithin), ["34", "34", "2é34", "2é34", "12é34"]);
});
