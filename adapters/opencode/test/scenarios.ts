/** What a user sees in either version. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { until } from "../../../library/typescript/test/scratch.ts";
import { type Fake, type Reply, SUMMARY } from "./fake.ts";

export const RULE = "Ship only on Fridays.";
export const REGRET = "Empty the invoices table.";
/** Past the threshold that `started` sets, and short of either host's own. */
export const HIGH = 120_000;
export const PAST_THE_WALL = 190_000;
/** More than the recent steps that a successor keeps. */
const OLD: Reply = { result: `OLD ${"rows of no interest\n".repeat(5_000)}` };

export async function started<Host extends Fake>(t: TestContext, host: Host): Promise<Host> {
  await host.start();
  t.after(() => host.close());
  host.open();
  await host.command("threshold 100k");
  return host;
}

export function briefIn(request: string): string {
  return /<baton-brief.*?<\/baton-brief>/s.exec(request)?.[0] ?? "";
}

export function outsideBrief(request: string): string {
  return request.replace(briefIn(request), "");
}

export function has(text: string, part: string): void {
  assert.ok(text.includes(part), `${JSON.stringify(part)} is not in ${text.slice(0, 4_000)}`);
}

export function lacks(text: string, part: string): void {
  assert.ok(!text.includes(part), `${JSON.stringify(part)} is in ${text.slice(0, 4_000)}`);
}

/** A turn that is handed off before its last request, whose last result is UNSEEN. */
export async function handOffInALoop(host: Fake, step: Reply = {}): Promise<void> {
  host.script(OLD, { ...step, result: "RECENT", tokens: HIGH }, { ...step, result: "UNSEEN" });
  await host.send(RULE);
}

function viaOpenRouter(detail: object): Reply["reasoning"] {
  return { openrouter: { reasoning_details: [{ type: "reasoning.text", ...detail }] } };
}

export function testScenarios(make: () => Fake & { isBroken: boolean }): void {
  const scenario = (name: string, run: (host: ReturnType<typeof make>) => Promise<void>) =>
    test(name, async (t) => run(await started(t, make())));

  scenario("a tool loop goes on from a brief and its recent steps", async (host) => {
    await handOffInALoop(host);

    has(briefIn(host.lastRequest), RULE);
    has(briefIn(host.lastRequest), "**Carry on**");
    assert.match(outsideBrief(host.lastRequest), /RECENT.*UNSEEN/);
    lacks(outsideBrief(host.lastRequest), "OLD");
    assert.deepEqual([host.requests.length, host.summaries.length], [4, 0]);
  });

  scenario("a handoff at the end of a turn waits for the user", async (host) => {
    host.script(OLD, { say: "It is done.", tokens: HIGH });
    await host.send(RULE);
    assert.equal(host.requests.length, 2);

    await host.send("What is left?");

    has(briefIn(host.lastRequest), "**Wait for the user.**");
    has(outsideBrief(host.lastRequest), "What is left?");
  });

  scenario("a reply that leaps to the wall is handed off with its result whole", async (host) => {
    const result = "UNSEEN".repeat(4_000);
    host.script(OLD, { result, tokens: PAST_THE_WALL });

    await host.send(RULE);

    has(briefIn(host.lastRequest), RULE);
    has(outsideBrief(host.lastRequest), result);
    assert.deepEqual(host.summaries, []);
  });

  scenario("a request that is too long is sent again with a brief and its turn's work", async (host) => {
    host.script(OLD, { result: "UNSEEN" }, { isTooLong: true });

    await host.send(RULE);

    has(briefIn(host.lastRequest), RULE);
    has(outsideBrief(host.lastRequest), "UNSEEN");
    assert.deepEqual([host.requests.length, host.summaries.length], [4, 0]);
  });

  scenario("the user's own compaction gives a brief, and starts no turn", async (host) => {
    host.script({ result: "BUILT" }, { refusal: "You have reached your usage limit." });
    await host.send(RULE);

    await host.compact();

    assert.deepEqual([host.requests.length, host.summaries.length], [2, 0]);
    await host.send("What is left?");
    has(briefIn(host.lastRequest), RULE);
  });

  scenario("a handoff holds over a restart and in a fork", async (host) => {
    await handOffInALoop(host);
    const prefix = host.lastRequest.replaceAll(/"(id|sessionID)":"\w+",?/g, "").slice(0, -1);

    await host.start();
    host.fork();
    await host.send("Go on.");

    has(host.lastRequest.replaceAll(/"(id|sessionID)":"\w+",?/g, ""), prefix);
  });

  scenario(
    "thinking that Anthropic signed before a handoff is dropped, and later thinking stays",
    async (host) => {
      const signed = (signature: string) => viaOpenRouter({ format: "anthropic-claude-v1", signature });
      host.script(
        OLD,
        { result: "UNSEEN", tokens: HIGH, reasoning: signed("BEFORE") },
        { result: "LATER", reasoning: signed("AFTER") },
      );

      await host.send(RULE);

      for (const request of host.requests.slice(2)) lacks(request, "BEFORE");
      assert.match(outsideBrief(host.lastRequest), /UNSEEN.*AFTER/);
    },
  );

  scenario("reasoning that Gemini needs on a kept call stays", async (host) => {
    await handOffInALoop(host, {
      reasoning: viaOpenRouter({ format: "google-gemini-v1", signature: "NEEDED" }),
    });

    assert.match(outsideBrief(host.lastRequest), /NEEDED.*RECENT/);
  });

  scenario("`/baton now` with a goal starts the work on it", async (host) => {
    await host.send(RULE);

    await host.command("now Sum up the herons");

    assert.equal(host.requests.length, 2);
    has(briefIn(host.lastRequest), "Sum up the herons");
  });

  scenario("a command is answered with no request, and its pin reaches the model", async (host) => {
    await host.send(RULE);

    has(await host.command("status"), "100k");
    await host.command("pin Never touch the okapi database.");

    assert.equal(host.requests.length, 1);
    await host.send("Go on.");
    await host.send("And on.");
    assert.equal(host.lastRequest.split("okapi database").length, 2);
  });

  scenario("recall finds what a handoff left behind", async (host) => {
    host.script({ result: "The heron mirror listens on port 48213." }, OLD, { say: "Done.", tokens: HIGH });
    await host.send(RULE);

    has(await host.recall("heron mirror"), "48213");
  });

  scenario("a failed recall is an error, and one that finds nothing is not", async (host) => {
    await host.send(RULE);

    await assert.rejects(host.recall(""), /Give a query/);
    has(await host.recall("heron mirror"), "Nothing");
  });

  scenario("each turn is on record once", async (host) => {
    host.script({ result: "BUILT" }, { say: "It builds." });
    await host.send(RULE);
    await host.send("Go on.");

    await host.close();

    for (const text of ["BUILT", "It builds.", "Go on."])
      assert.equal(host.recorded.split(text).length, 2, text);
  });

  scenario("a turn that the user stopped is not started again", async (host) => {
    host.script({ result: "BUILT" }, { isStopped: true });
    await host.send(REGRET);

    await until(async () => (await host.briefForATaker()).includes("Interrupted request"));
    await host.command("now");

    assert.equal(host.requests.length, 2);
  });

  scenario("an undone prompt reaches no taker and no successor", async (host) => {
    await host.send(RULE);
    await host.send(REGRET);
    await until(async () => (await host.briefForATaker()).includes(REGRET));

    await host.undo(REGRET);

    await until(async () => {
      const brief = await host.briefForATaker();
      return brief.includes(RULE) && !brief.includes(REGRET);
    });
    host.script({ result: "UNSEEN", tokens: PAST_THE_WALL });
    await host.send("Add a footer.");
    has(briefIn(host.lastRequest), RULE);
    lacks(host.lastRequest, REGRET);
  });

  scenario("a subagent is compacted by the host, and not recorded", async (host) => {
    host.open(host.session);
    host.script({ result: "PRIVATE", tokens: PAST_THE_WALL });

    await host.send("Count the herons.");

    has(host.lastRequest, SUMMARY);
    await host.close();
    lacks(host.recorded, "PRIVATE");
  });

  scenario("while Baton is off, the host summarises the brief and what followed it", async (host) => {
    await handOffInALoop(host);
    await host.command("off");
    host.script({ result: "LATER", tokens: PAST_THE_WALL });

    await host.send("Go on.");

    const [summarised = ""] = host.summaries;
    assert.match(outsideBrief(summarised), /UNSEEN.*LATER/);
    has(briefIn(summarised), RULE);
    assert.equal(briefIn(host.lastRequest), "");
  });

  scenario("a host whose calls fail still gets its turn, with the earlier handoff", async (host) => {
    await handOffInALoop(host);
    host.isBroken = true;

    await host.send("Go on.");

    has(briefIn(host.lastRequest), RULE);
    assert.match(outsideBrief(host.lastRequest), /UNSEEN.*Go on\./);
  });
}
