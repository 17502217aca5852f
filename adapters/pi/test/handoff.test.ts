import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FakeHost, FULL, NOTE, readsLog, textOf, VARIANTS } from "./host.ts";

const TASK = "Find the slow step. Never push to main.";
const BRIEF = /<baton-brief .*Never push to main/;
const TOO_LONG = "prompt is too long: 210000 tokens > 200000 maximum";
const NEW_SESSION = { BATON_TARGET: "new-session" };

const someWork = () => [1, 2, 3, 4, 5, 6].map((number) => readsLog(number));
const fillingUp = () => [...someWork(), readsLog(7, FULL)];

function assertStartsFromBrief(host: FakeHost): void {
  assert.match(textOf(host.requests.at(-1)?.slice(0, 1)), BRIEF);
  assert.equal(host.lastRequest.split("<baton-brief ").length, 2);
  assert.doesNotMatch(host.lastRequest, /log 1 line 200/);
}

for (const variant of VARIANTS) {
  describe(variant, () => {
    test("a tool loop is handed off, and goes on with the result that the model has not seen", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...fillingUp());
      assert.equal(host.requests.length, 8);
      assertStartsFromBrief(host);
      assert.match(textOf(host.requests.at(-1)?.slice(-1)), /log 7 line 200/);
      assert.doesNotMatch(host.lastRequest, /Signed thought/);
    });

    test("a handoff after a final answer waits for the user, and holds in a new process", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...someWork(), { tokens: FULL });
      assert.equal(host.requests.length, 7);
      await host.quit();
      await (await host.start()).prompt("What is left?");
      assertStartsFromBrief(host);
    });

    test("a session with room is left alone, and shows its gauge", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...someWork());
      assert.doesNotMatch(host.lastRequest, /<baton-brief/);
      assert.match(host.lastRequest, /Signed thought/);
      assert.match(host.status ?? "", /10k/);
    });

    test("`now` with a goal hands off and starts on it", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...someWork());
      await host.command("now tidy the changelog");
      assert.equal(host.requests.length, 8);
      assertStartsFromBrief(host);
      assert.match(host.lastRequest, /tidy the changelog/);
    });

    test("a prompt that is refused as too long is sent again behind a brief", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...someWork());
      await host.prompt("Which step was slowest?", { error: TOO_LONG });
      assert.equal(host.requests.length, 9);
      assertStartsFromBrief(host);
      assert.match(textOf(host.requests.at(-1)?.slice(1)), /Which step was slowest/);
    });

    test("the images of the open request follow the brief", async () => {
      const host = await new FakeHost(variant).start();
      const image = { type: "image" as const, data: "iVBORw0KGgo" };
      await host.prompt([{ type: "text", text: TASK }, image], ...fillingUp());
      assertStartsFromBrief(host);
      assert.match(textOf(host.requests.at(-1)?.slice(1, 2)), /iVBORw0KGgo/);
    });

    test("`now` opens a new session, which is linked to the old one", async () => {
      const host = await new FakeHost(variant).start(NEW_SESSION);
      await host.prompt(TASK, ...someWork());
      const parent = host.session;
      await host.command("now tidy the changelog");
      assert.equal(host.session.parentSession, parent.getSessionFile());
      assert.equal(host.requests.length, 8);
      assertStartsFromBrief(host);
    });

    test("a new session that another extension cancels gives a handoff in place", async () => {
      const host = await new FakeHost(variant).start(NEW_SESSION);
      host.refusesNewSession = true;
      await host.prompt(TASK, ...fillingUp());
      assert.equal(host.session.parentSession, undefined);
      assertStartsFromBrief(host);
    });

    test("a queued prompt keeps the handoff in place", async () => {
      const host = await new FakeHost(variant).start(NEW_SESSION);
      host.hasQueuedPrompt = true;
      await host.prompt(TASK, ...fillingUp());
      assert.equal(host.session.parentSession, undefined);
      assertStartsFromBrief(host);
    });

    test("a host that lacks a call is left alone, and the user is told which", async () => {
      const host = new FakeHost(variant);
      host.lacking = ["appendEntry"];
      await (await host.start()).prompt(TASK, ...fillingUp());
      assert.doesNotMatch(host.lastRequest, /<baton-brief/);
      assert.equal(host.shown.filter((text) => text.includes("appendEntry")).length, 1);
    });
  });
}

for (const variant of ["pi", "oh-my-pi"] as const) {
  describe(`${variant}, unlike Arcane`, () => {
    test("a tool loop moves to a new session, and goes on there", async () => {
      const host = await new FakeHost(variant).start(NEW_SESSION);
      const parent = host.session;
      parent.name = "Build logs";
      await host.prompt(TASK, ...fillingUp());
      assert.equal(host.session.parentSession, parent.getSessionFile());
      assert.match(host.session.name ?? "", /^Build logs.*2/);
      assert.equal(host.requests.length, 8);
      assertStartsFromBrief(host);
      assert.match(host.lastRequest, /log 7 line 200/);
    });

    for (const reason of ["manual", "threshold", "overflow"]) {
      test(`a compaction (${reason}) is answered with a brief`, async () => {
        const host = await new FakeHost(variant).start();
        await host.prompt(TASK, ...someWork());
        assert.equal(await host.compact(reason), "baton");
        await host.prompt("Go on.");
        assertStartsFromBrief(host);
      });
    }

    test("the host compacts by itself while Baton is off", async () => {
      const host = await new FakeHost(variant).start({ BATON_ENABLED: "off" });
      await host.prompt(TASK, ...fillingUp());
      assert.equal(await host.compact("threshold"), "host");
    });

    test("a pin follows the host's own summary", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt(TASK, ...someWork());
      await host.command("pin Deploy only on Tuesdays.");
      await host.prompt("Go on.");
      host.session.append({ type: "compaction", summary: "Another's.", firstKeptEntryId: host.session.leaf });
      await host.emit("session_compact", {});
      await host.prompt("And now?");
      assert.match(textOf(host.requests.at(-1)?.slice(1, 2)), /Deploy only on Tuesdays/);
    });

    test("the model's note is asked for after a pause, and is in the brief", async () => {
      const host = await new FakeHost(variant).start({ BATON_NOTE: "on" });
      await host.prompt(TASK, ...fillingUp());
      const [roles, ...others] = host.sideRequests.map((request) => request.map(({ role }) => role).join());
      assert.match(roles ?? "", /toolResult,assistant(,user)+$/);
      assert.deepEqual(others, []);
      assert.ok(host.lastRequest.includes(NOTE));
    });
  });
}

test("pi: a PowerShell command is in the working state, and its result follows the brief", async () => {
  const host = await new FakeHost("pi").start();
  const call = { name: "powershell", arguments: { command: "dotnet test" }, output: "41 passed" };
  await host.prompt(TASK, ...someWork(), { call, tokens: FULL });
  assert.match(textOf(host.requests.at(-1)?.slice(0, 1)), /## Working state[^#]*dotnet test/);
  assert.match(textOf(host.requests.at(-1)?.slice(-2)), /"powershell".*41 passed/);
});

describe("oh-my-pi alone", () => {
  test("a subagent is left to the host", async () => {
    const host = await new FakeHost("oh-my-pi").start();
    host.agentKind = "task";
    await host.prompt(TASK, ...fillingUp());
    assert.doesNotMatch(host.lastRequest, /<baton-brief/);
    assert.equal(await host.compact("threshold"), "host");
  });

  test("a compaction that only hidden messages cause stores the brief that is there", async () => {
    const host = await new FakeHost("oh-my-pi").start();
    await host.prompt(TASK, ...fillingUp());
    const brief = textOf(host.requests.at(-1)?.slice(0, 1)).match(/<baton-brief [^>]*>/)?.[0];
    assert.equal(await host.compact("threshold"), "baton");
    await host.prompt("Go on.");
    assertStartsFromBrief(host);
    assert.ok(brief && host.lastRequest.includes(brief));
  });

  test("an overflow is handed off before the host shakes results out, and only once", async () => {
    const host = await new FakeHost("oh-my-pi").start();
    await host.prompt(TASK, ...someWork());
    await host.emit("auto_compaction_start", { reason: "overflow", action: "shake" });
    const overlay = host.session.getLeafEntry();
    assert.equal(await host.compact("overflow"), "baton");
    assert.ok(overlay?.type === "custom");
    assert.equal(host.session.messages()[0]?.summary, (overlay.data as { brief: string }).brief);
  });

  test("print mode, which exits when a run is stopped, is handed off in place", async () => {
    const host = await new FakeHost("oh-my-pi").start(NEW_SESSION);
    host.hasUI = false;
    await host.prompt(TASK, ...fillingUp());
    assert.equal(host.session.parentSession, undefined);
    assertStartsFromBrief(host);
  });
});

describe("Arcane alone", () => {
  test("its own handoff is held back after Baton's, until the next reply", async () => {
    const host = await new FakeHost("arcane").start();
    await host.prompt(TASK, ...someWork(), { tokens: FULL });
    assert.equal(host.isOwnHandoffOn, false);
    await host.prompt("Thank you.");
    assert.equal(host.isOwnHandoffOn, true);
  });

  test("a result that no provider has counted brings the handoff", async () => {
    const host = await new FakeHost("arcane").start();
    await host.prompt(TASK, ...someWork(), readsLog(7, FULL - 3000));
    assertStartsFromBrief(host);
  });
});
