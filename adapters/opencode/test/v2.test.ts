import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { scratch, storedText } from "../../../library/typescript/test/scratch.ts";
import { MODEL } from "./fake.ts";
import { FakeV2 } from "./fake-v2.ts";
import {
  briefIn,
  HIGH,
  handOffInALoop,
  has,
  lacks,
  REGRET,
  RULE,
  started,
  testScenarios,
} from "./scenarios.ts";

testScenarios(() => new FakeV2());

test("each session has its own caller's variables, and no shell runs to learn them", async (t) => {
  const host = await started(t, new FakeV2());
  const { store } = scratch();
  host.sendEnvironment({ BATON_REMEMBER: "off" });
  await host.send(REGRET);
  host.open();
  host.sendEnvironment({ BATON_HOME: store });
  await host.send("Add a header.");
  host.open();
  host.sendEnvironment({});
  await host.send(RULE);

  await host.close();

  has(host.recorded, RULE);
  has(storedText(store), "Add a header.");
  for (const text of [REGRET, "Add a header."]) lacks(host.recorded, text);
  lacks(host.notices.join(), "ran #");
});

test("a session that is opened again follows its new caller to another store", async (t) => {
  const host = await started(t, new FakeV2());
  const { store } = scratch();
  await host.send(RULE);
  assert.ok(!existsSync(store));

  host.sendEnvironment({ BATON_HOME: store });
  await host.send("Add a header.");

  await host.close();
  has(storedText(store), "Add a header.");
  lacks(host.recorded, "Add a header.");
});

test("a run that no prompt starts has its own caller's variables, and the pins that waited", async (t) => {
  const host = await started(t, new FakeV2());
  await host.send(RULE);
  await host.command("pin Never touch the okapi database.");
  host.sendEnvironment({ BATON_REMEMBER: "off" });
  host.script({ result: "PRIVATE" });

  await host.startWithoutAPrompt("Reach the goal.");

  assert.match(host.lastRequest, /okapi database.*Reach the goal.*PRIVATE/);
  await host.close();
  lacks(host.recorded, "PRIVATE");
});

test("recording stays off when the service restarts and forgets the caller", async (t) => {
  const host = await started(t, new FakeV2());
  host.sendEnvironment({ BATON_REMEMBER: "off" });
  await host.send(RULE);

  await host.start();
  await host.send(REGRET);

  await host.close();
  lacks(host.recorded, REGRET);
});

test("a session whose caller is unknown is not recorded, and the user is told once", async (t) => {
  const host = await started(t, new FakeV2());
  t.mock.method(console, "error", () => {});
  await host.showInATerminal();
  host.hasShellTool = false;

  await host.send(RULE);
  await host.send(REGRET);

  await host.close();
  lacks(host.recorded, REGRET);
  assert.equal(host.notices.filter((notice) => notice.includes("--standalone")).length, 1);
});

test("a notice that no terminal shows is logged, and a terminal that opens later still gets the warning", async (t) => {
  const host = await started(t, new FakeV2());
  const log = t.mock.method(console, "error", () => {});
  host.hasShellTool = false;
  await host.send(RULE);

  const logged = log.mock.calls.map((call) => call.arguments.join()).join();
  has(logged, "--standalone");
  has(logged, "the shell tool did not give");
  host.notices.length = 0;
  await host.showInATerminal();
  await host.send("Go on.");
  has(host.notices.join(), "--standalone");
});

test("a session that once failed to open works at its next prompt", async (t) => {
  const host = await started(t, new FakeV2());
  t.mock.method(console, "error", () => {});
  Object.assign(host, { hasShellTool: false, canReachTerminals: false });
  await host.send("Add a header.");

  Object.assign(host, { hasShellTool: true, canReachTerminals: true });
  await host.send(RULE);

  await host.close();
  has(host.recorded, RULE);
});

test("a turn that ends while its compaction waits is not started again", async (t) => {
  const host = await started(t, new FakeV2());
  host.script({ result: "BUILT", tokens: HIGH }, { say: "It builds." });

  await host.send(RULE);

  assert.equal(host.requests.length, 2);
  await host.send("What is left?");
  assert.equal(briefIn(host.lastRequest), briefIn(host.requests[1] ?? ""));
  assert.match(host.lastRequest, /<\/baton-brief>.*BUILT.*It builds\..*What is left\?/);
});

test("a compaction that a failed turn left waiting adds no prompt to the user's next", async (t) => {
  const host = await started(t, new FakeV2());
  host.script({ result: "BUILT", tokens: HIGH }, { refusal: "You have reached your usage limit." });
  await host.send(RULE);

  await host.send("Leave it.");

  has(briefIn(host.lastRequest), RULE);
  assert.match(host.lastRequest, /"Leave it\."}]]$/);
});

test("a handoff whose compaction waits goes with its undone turn", async (t) => {
  const host = await started(t, new FakeV2());
  await host.send(RULE);
  host.script({ result: "BUILT", tokens: HIGH }, { isStopped: true });
  await host.send(REGRET);
  has(briefIn(host.lastRequest), REGRET);

  await host.undo(REGRET);
  await host.send("Add a footer.");

  has(host.lastRequest, RULE);
  lacks(host.lastRequest, REGRET);
});

test("a goal that is given during the last request of a turn is started on", async (t) => {
  const host = await started(t, new FakeV2());
  await host.send(RULE);
  host.duringRequest = () => {
    host.duringRequest = undefined;
    return host.command("now Sum up the herons");
  };

  await host.send("Add a header.");

  assert.equal(host.requests.length, 3);
  has(briefIn(host.lastRequest), "Sum up the herons");
});

test("no summary is written in the background unless Baton is off", async (t) => {
  const host = await started(t, new FakeV2());
  await host.send(RULE);

  await host.summariseInTheBackground();
  assert.equal(host.summaries.length, 0);

  await host.command("off");
  await host.summariseInTheBackground();
  assert.equal(host.summaries.length, 1);
});

test("another model is not sent the provider's notes on the kept steps", async (t) => {
  const host = await started(t, new FakeV2());
  await handOffInALoop(host, { reasoning: { google: { thoughtSignature: "SEALED" } } });
  has(host.lastRequest, "SEALED");

  host.model = { ...MODEL, id: "another" };
  await host.send("Go on.");

  has(host.lastRequest, "UNSEEN");
  lacks(host.lastRequest, "SEALED");
});
