import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../../library/typescript/test/scratch.ts";
import { FakeHost, readsLog } from "./host.ts";

const TASK = "Find the slow step.";
const RECALL = "mcp__baton__recall";

test("a turn is recorded with no handoff, and the agent can recall it", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK, { output: "the linker took 812 seconds" });
  await until(() => host.recorded.includes("It is done."));
  assert.match((await host.callTool(RECALL, { query: "linker" })).result ?? "", /812 seconds/);
  assert.match((await host.callTool(RECALL, { turn: 1 })).result ?? "", /Find the slow step/);
  assert.ok((await host.callTool(RECALL, {})).deny);
});

test("a session that closes at once is recorded to its end", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK);
  await until(() => host.recorded.includes("It is done."));
  await host.prompt("Go on.", readsLog(1));
  await host.quit();
  assert.match(host.recorded, /log 1 is clean/);
});

test("a turn that the user stopped is not taken up again", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK, readsLog(1), { isStopped: true });
  await until(() => /interrupted/i.test(host.recorded));
  await host.compact("manual");
  assert.match(host.conversation.rows[0]?.text ?? "", /They stopped you/);
});

test("a prompt that the user rewound is in no brief", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK, readsLog(1));
  await host.prompt("Drop the okapi table.");
  await until(() => host.recorded.includes("okapi"));
  await host.rewindTo("Drop the okapi table.");
  await host.compact("manual");
  assert.match(host.conversation.rows[0]?.text ?? "", /Find the slow step/);
  assert.doesNotMatch(host.conversation.rows[0]?.text ?? "", /okapi/);
});

test("a session is recorded to its end though its trigger cannot be put back", async () => {
  const host = await new FakeHost({ BATON_THRESHOLD: "80k" }).start();
  await host.prompt(TASK, readsLog(1));
  host.refuses.add("variable");
  await host.quit();
  assert.match(host.recorded, /log 1 is clean/);
  assert.match(host.log.join("\n"), /a rule forbids it/);
});

test("a transcript of several chunks is read whole for a handoff", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK);
  const steps = Array.from({ length: 60 }, (_, number) => `end of part ${number}.`);
  for (const ending of steps) host.conversation.addStep("cat log", `${ending}\n${"ok\n".repeat(30_000)}`, []);
  await host.compact("manual");
  const { recorded } = host;
  assert.equal(host.summaries, 0);
  assert.deepEqual(
    steps.filter((ending) => !recorded.includes(ending)),
    [],
  );
});
