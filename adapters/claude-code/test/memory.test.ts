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
