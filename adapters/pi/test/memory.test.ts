import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { storedText, until } from "../../../library/typescript/test/scratch.ts";
import { FakeHost, readsLog, store, VARIANTS } from "./host.ts";

/** All tests share a store, so each says a word of its own. */
const newWord = () => `w${crypto.randomUUID().slice(0, 8)}`;
const isStored = (word: string) => storedText(store).includes(word);

for (const variant of VARIANTS) {
  describe(variant, () => {
    test("a command is answered with no request", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt("Fix the importer.");
      assert.match(await host.command("status"), /10k/);
      assert.equal(host.requests.length, 1);
    });

    test("a turn is recorded in the background", async () => {
      const [host, word] = [await new FakeHost(variant).start(), newWord()];
      await host.prompt("Name the branch.", { text: `It is ${word}.` });
      await until(() => isStored(word));
    });

    test("a message is recorded though no run ends", async () => {
      const [host, word] = [await new FakeHost(variant).start(), newWord()];
      const message = { role: "user", content: `Call it ${word}.`, timestamp: 1 };
      await host.emit("message_end", { message });
      host.session.append({ type: "message", message });
      await until(() => isStored(word));
    });

    test("print mode has recorded its run before it exits", async () => {
      const [host, word] = [await new FakeHost(variant).start(), newWord()];
      host.hasUI = false;
      await host.prompt("Name the branch.", { text: `It is ${word}.` });
      assert.ok(isStored(word));
    });

    test("a session that is quit at once is on record", async () => {
      const [host, word] = [await new FakeHost(variant).start(), newWord()];
      await host.prompt("Name the branch.", { text: `It is ${word}.` });
      await host.quit();
      assert.ok(isStored(word));
    });

    test("a session that the host does not save is not recorded", async () => {
      const [host, word] = [await new FakeHost(variant).start(), newWord()];
      host.session.isSaved = false;
      await host.prompt(`Call it ${word}.`);
      await host.quit();
      assert.ok(!isStored(word));
    });

    test("the agent recalls by words and by turn, and is told of a bad call", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt("The port is 8417.");
      assert.match(await host.recall({ query: "port" }), /8417/);
      assert.match(await host.recall({ turn: 1 }), /8417/);
      await assert.rejects(host.recall({}));
    });

    test("what the user rewinds is gone from recall", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt("The port is 8417.");
      const { leaf } = host.session;
      await host.prompt("No, the port is 9528.");
      assert.match(await host.recall({ query: "port" }), /9528/);
      await host.rewindTo(leaf);
      const found = await host.recall({ query: "port" });
      assert.match(found, /8417/);
      assert.doesNotMatch(found, /9528/);
    });

    test("a fork hands off with what came before it, and its parent lacks what came after", async () => {
      const host = await new FakeHost(variant).start({ BATON_KEEP: "off" });
      await host.prompt("The port is 8417.");
      const parent = host.session;
      await host.forkSession();
      await host.prompt("The user is called ops.");
      await host.command("now go on");
      assert.match(host.lastRequest, /<baton-brief .*8417.*called ops/);
      host.session = parent;
      await (await host.start()).command("now go on");
      assert.match(host.lastRequest, /<baton-brief .*8417/);
      assert.doesNotMatch(host.lastRequest, /called ops/);
    });

    test("a parked handoff is taken by another session", async () => {
      const host = await new FakeHost(variant).start();
      await host.prompt("The port is 8417.");
      await host.command("write");
      await host.rewindTo(null);
      await host.forkSession();
      await host.command("take");
      await host.prompt("Where were we?");
      assert.match(host.lastRequest, /<baton-brief /);
    });
  });
}

test("oh-my-pi: a recording that was put off takes nothing from the session that follows", async (t) => {
  const [host, word] = [await new FakeHost("oh-my-pi").start(), newWord()];
  const left = await new FakeHost("oh-my-pi").start();
  left.session = host.session;
  t.mock.timers.enable({ apis: ["setTimeout"] });
  await host.emit("message_end", { message: {} });
  await host.forkSession();
  host.session.append({ type: "message", message: { role: "user", content: `Call it ${word}.` } });
  t.mock.timers.runAll();
  await setImmediate();
  // This waits for any recording of the session that was left.
  await left.quit();
  assert.ok(!isStored(word));
});

test("pi: a run that the user stopped is not carried on, though no row shows the stop", async () => {
  const host = await new FakeHost("pi").start();
  await host.prompt("Find the slow step.", readsLog(1), { ...readsLog(2), isStopped: true });
  await host.command("now");
  assert.equal(host.requests.length, 2);
  await host.prompt("Where were we?");
  assert.match(host.lastRequest, /Interrupted request/);
});
