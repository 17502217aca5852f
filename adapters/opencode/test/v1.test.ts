import assert from "node:assert/strict";
import { test } from "node:test";
import { FakeV1 } from "./fake-v1.ts";
import { PAST_THE_WALL, RULE, started, testScenarios } from "./scenarios.ts";

testScenarios(() => new FakeV1());

test("the user's compaction setting is as it was after a leap to the wall", async (t) => {
  const host = await started(t, new FakeV1());
  host.config.compaction = { reserved: 9_000 };
  host.script({ result: "UNSEEN", tokens: PAST_THE_WALL });

  await host.send(RULE);

  assert.deepEqual(host.config.compaction, { reserved: 9_000 });
});
