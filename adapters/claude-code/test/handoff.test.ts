import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../../library/typescript/test/scratch.ts";
import { FakeHost, IMAGE, readsLog, WINDOW_VARIABLE } from "./host.ts";

const TASK = "Find the slow step. Never push to main.";
const BRIEF = /<baton-brief .*Never push to main/;
const FULL = 170_000;

async function afterATurn(variables?: Record<string, string>): Promise<FakeHost> {
  const host = await new FakeHost(variables).start();
  await host.prompt(TASK, readsLog(1), readsLog(2));
  return host;
}

function assertStartsFromBrief(host: FakeHost): void {
  assert.match(JSON.stringify(host.requests.at(-1)?.[0]?.text), BRIEF);
  assert.equal(host.lastRequest.split("<baton-brief ").length, 2);
  assert.equal(host.summaries, 0);
}

test("a threshold moves the trigger, and the tool loop goes on from a brief and its recent steps", async () => {
  const host = await new FakeHost({ BATON_THRESHOLD: "80k" }).start();
  await host.prompt(TASK, readsLog(1), readsLog(2), readsLog(3, 81_000));
  assert.equal(host.variables[WINDOW_VARIABLE], "113000");
  assert.equal(host.requests.length, 4);
  assertStartsFromBrief(host);
  const results = host.requests
    .at(-1)
    ?.flatMap(({ toolResults = [] }) => toolResults.map(({ text }) => text));
  assert.deepEqual(results, ["log 1 is clean", "log 2 is clean", "log 3 is clean"]);
});

test("`off` and the end of the session put back the user's own trigger", async () => {
  const host = await afterATurn({ BATON_THRESHOLD: "80k", [WINDOW_VARIABLE]: "150000" });
  await host.command("off");
  assert.equal(host.variables[WINDOW_VARIABLE], "150000");
  await host.command("on");
  assert.equal(host.variables[WINDOW_VARIABLE], "113000");
  await host.quit();
  assert.equal(host.variables[WINDOW_VARIABLE], "150000");
});

test("a session with room is left alone, and shows its gauge", async () => {
  const host = await afterATurn();
  assert.doesNotMatch(host.lastRequest, /<baton-brief/);
  assert.match((await host.statusLine()) ?? "", /^baton: 10k/);
});

test("`/compact` is answered with a brief", async () => {
  const host = await afterATurn();
  await host.compact("manual");
  await host.prompt("What is left?");
  assertStartsFromBrief(host);
});

test("the host summarises for a subagent, and while Baton is off", async () => {
  const host = await afterATurn();
  await host.compact("auto", { agentId: "helper" });
  await host.command("off");
  await host.compact("manual");
  await host.prompt("What is left?");
  assert.equal(host.summaries, 2);
  assert.doesNotMatch(host.lastRequest, /<baton-brief/);
});

test("`now` with a goal hands off and starts on it", async () => {
  const host = await afterATurn();
  await host.command("now tidy the changelog");
  await until(() => host.turnsEnded === 2);
  assertStartsFromBrief(host);
  assert.match(host.lastRequest, /tidy the changelog/);
});

test("the model's note goes into the brief", async () => {
  const host = await afterATurn({ BATON_NOTE: "on" });
  await host.prompt("Go on.", readsLog(3, FULL));
  assert.match(host.lastRequest, /The linker was the slowest step.*<\/baton-brief>/);
});

test("a command's failure is its exit code", async () => {
  const host = await afterATurn();
  assert.match((await host.command("status")).text ?? "", /Threshold/);
  assert.equal((await host.command("status")).exitCode, 0);
  assert.equal((await host.command("threshold soon")).exitCode, 1);
});

test("a pin that was given before a handoff comes only in the brief", async () => {
  const host = await afterATurn();
  await host.command("pin Use tabs in Makefiles.");
  await host.prompt("Go on.");
  assert.match(host.lastRequest, /Use tabs in Makefiles/);
  await host.command("pin Keep the okapi table.");
  await host.compact("manual");
  await host.prompt("What is left?");
  const [brief, rest] = host.lastRequest.split("</baton-brief>");
  assert.match(brief ?? "", /Use tabs in Makefiles.*Keep the okapi table/);
  assert.doesNotMatch(rest ?? "", /Use tabs|okapi/);
});

test("a tool loop moves to a new session, which must read a file before it overwrites it", async () => {
  const host = await new FakeHost({ BATON_TARGET: "new-session", BATON_THRESHOLD: "80k" }).start();
  const first = host.conversation;
  const read = { tool: "Read", input: { file_path: first.path } };
  first.add({ role: "assistant", text: "", toolUses: [read], content: [] });
  await host.prompt(TASK, readsLog(1), readsLog(2, 81_000));
  await until(() => host.turnsEnded === 2);
  assert.notEqual(host.conversation, first);
  assertStartsFromBrief(host);
  assert.match(host.lastRequest, /log 2 is clean.*Carry on from the brief/);
  assert.match((await host.callTool("Write", read.input)).deny ?? "", /Read it before/);
  await host.callTool("Read", read.input);
  assert.deepEqual(await host.callTool("Write", read.input), {});
});

test("a hook that is nearly out of time leaves the compaction to the host", async () => {
  const host = await afterATurn();
  host.mod.budget.remainingMs = 1000;
  await host.compact("manual");
  assert.equal(host.summaries, 1);
  assert.match(host.log.join("\n"), /time limit/);
});

test("after a trap the user is told once, the trigger is put back, and the host compacts", async () => {
  const host = await afterATurn({ BATON_THRESHOLD: "80k" });
  host.mod.traps = true;
  await host.prompt("Go on.", readsLog(3, FULL));
  assert.equal(host.requests.length, 5);
  assert.equal(host.variables[WINDOW_VARIABLE], undefined);
  assert.equal(host.summaries, 1);
  assert.equal(host.log.filter((line) => line.includes("stopped working")).length, 1);
  assert.match((await host.command("status")).text ?? "", /stopped working/);
  host.mod.traps = false;
  assert.match((await host.command("status")).text ?? "", /Threshold/);
});

test("the model writes no summary ahead of a compaction that Baton would answer", async () => {
  const host = await afterATurn();
  assert.ok((await host.compact("precompute")).skip);
  await host.compact("manual");
  assert.ok((await host.compact("precompute")).skip);
  assert.equal(host.summaries, 0);
});

test("a summary is written ahead for a subagent, while Baton is off, and after a trap", async () => {
  const host = await afterATurn();
  await host.compact("precompute", { agentId: "helper" });
  await host.command("off");
  await host.compact("precompute");
  await host.command("on");
  host.mod.traps = true;
  await host.command("status");
  await host.compact("precompute");
  assert.equal(host.summaries, 3);
});

test("the compaction of an idle session waits for the user, though an error cut its turn short", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK, readsLog(1), readsLog(2), { error: "The service is overloaded." });
  await host.compact("auto");
  assert.match(host.conversation.rows[0]?.text ?? "", /Wait for the user/);
  await host.prompt("What is left?");
  assert.doesNotMatch(host.lastRequest, /Carry on/);
  assert.equal(host.requests.length, 4);
});

test("after a request was too large, only the image that the model has not seen is sent again", async () => {
  const host = await new FakeHost().start();
  const looks = [1, 2, 3].map((number) => ({ ...readsLog(number), hasImage: true }));
  await host.prompt(TASK, ...looks, { error: "Request too large" });
  assertStartsFromBrief(host);
  assert.equal(host.lastRequest.split(IMAGE.source.data).length, 2);
  assert.match(host.lastRequest, /without any images.*log 1 is clean.*log 2 is clean.*log 3 is clean/);
});

test("usage that sums the provider's passes does not move the gauge", async () => {
  const host = await new FakeHost({ BATON_THRESHOLD: "150k" }).start();
  await host.prompt(TASK, readsLog(1), { tokens: 94_000, passes: 2 });
  assert.match((await host.statusLine()) ?? "", /^baton: 94k/);
});

test("a turn has the host size up its context twice, also with a handoff", async () => {
  const host = await new FakeHost().start();
  await host.prompt(TASK, readsLog(1), readsLog(2), readsLog(3, FULL), readsLog(4));
  assertStartsFromBrief(host);
  assert.equal(host.breakdowns, 2);
});

test("a failed reading of the limits is made again", async () => {
  const host = await new FakeHost().start();
  host.refuses.add("breakdown");
  await host.prompt(TASK, readsLog(1), { tokens: 94_000 });
  assert.match((await host.statusLine()) ?? "", /^baton: 94k/);
});

test("a brief that counts on the host's compaction does not replace the context without it", async () => {
  const host = await afterATurn();
  host.refuses.add("compaction");
  await host.compact("manual");
  assert.equal(host.summaries, 1);
  assert.match(host.log.join("\n"), /the compaction failed/);
});

test("a brief names no recall tool that the host has refused", async () => {
  const host = new FakeHost();
  host.refuses.add("tool");
  await host.start();
  await host.prompt(TASK, readsLog(1), readsLog(2, FULL));
  assertStartsFromBrief(host);
  assert.doesNotMatch(host.lastRequest, /mcp__baton__recall/);
});

test("a long reading ends at the hook's limit, though the hook's clock stands still", async () => {
  const host = await afterATurn();
  for (let step = 0; step < 60; step++) host.conversation.addStep("cat log", "ok\n".repeat(30_000), []);
  Object.assign(host.mod.budget, { ms: 0, remainingMs: 0 });
  await host.compact("manual");
  assert.equal(host.summaries, 1);
  assert.match(host.log.join("\n"), /time limit/);
});
