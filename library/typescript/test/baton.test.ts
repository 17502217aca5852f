import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { test } from "node:test";
import { Baton, BatonError, type BatonOptions, FolderStore } from "../src/index.ts";
import { MemoryStore, RULE, toolLoop, WINDOW } from "./conversations.ts";
import { scratch, storedText } from "./scratch.ts";

const DAY_MS = 86_400_000;

function setUp(options: BatonOptions = {}) {
  const [store, warnings] = [new MemoryStore(), [] as string[]];
  const baton = new Baton({ window: WINDOW, store, log: (warning) => warnings.push(warning), ...options });
  return { baton, store, warnings };
}

test("a short history is sent as it is", async () => {
  const history = toolLoop(2);
  const request = await setUp().baton.session("short").prepare(history);
  assert.deepEqual([request.messages, request.brief, request.handedOff], [history, null, false]);
});

test("a long history is cut once, keeps its rule and system prompt, and is left whole", async () => {
  const { baton, warnings } = setUp();
  const history = toolLoop(30);
  const first = await baton.session("long").prepare(history);
  assert.ok(first.handedOff && first.brief?.includes(RULE));
  assert.ok(first.tokens && first.tokens < WINDOW);
  assert.deepEqual(first.messages.slice(0, 2), [history[0], { role: "user", content: first.brief }]);
  assert.deepEqual(history, toolLoop(30));

  const next = await baton.session("long").prepare(toolLoop(31));
  assert.deepEqual([next.handedOff, next.messages.slice(0, -2)], [false, first.messages]);
  assert.deepEqual(warnings, []);
});

test("the cut applies to a framework's own messages", async () => {
  const history = toolLoop(30);
  const request = await setUp().baton.session("own").prepare(history);
  const cut = request.apply([...history.keys()], () => "brief");
  assert.deepEqual([cut.slice(0, 2), cut.length], [[0, "brief"], request.messages.length]);
  assert.throws(() => request.apply([1], String), /the history has 62 messages, and originals 1/);
});

test("instructions count towards the window, and a request may have its own window", async () => {
  const { baton } = setUp();
  const handsOff = async (options: object) =>
    (await baton.session(null).prepare(toolLoop(8), options)).handedOff;
  const instructions = "Be brief. ".repeat(1_500);
  assert.equal(await handsOff({}), false);
  assert.equal(await handsOff({ instructions, window: 200_000 }), false);
  assert.equal(await handsOff({ instructions }), true);
});

test("the provider's count corrects the estimate", async () => {
  const session = setUp().baton.session("counted");
  const request = await session.prepare(toolLoop(8));
  await request.answered({ tokens: WINDOW - 100 });
  assert.ok((await session.prepare(toolLoop(9))).handedOff);
});

test("an overflow gives one smaller request, in each client's form of error", async () => {
  const message = "prompt is too long: 9000 tokens > 8000 maximum";
  const errors = [message, Object.assign(new Error(message), { status: 400 }), { error: { message } }];
  for (const error of errors) {
    const request = await setUp().baton.session(crypto.randomUUID()).prepare(toolLoop(8));
    const smaller = await request.refused(error);
    assert.ok(smaller?.brief?.includes(RULE));
    assert.deepEqual([await smaller?.refused(error), await request.refused(error)], [null, null]);
  }
});

test("any other error stands, unless the framework calls it an overflow", async () => {
  const prepare = () => setUp().baton.session(crypto.randomUUID()).prepare(toolLoop(8));
  for (const error of [new Error("Invalid API key"), undefined, null, {}]) {
    assert.equal(await (await prepare()).refused(error), null);
  }
  assert.ok(await (await prepare()).refused(new Error("No."), { isOverflow: true }));
});

test("recall finds a dropped result, and tells the model what is wrong with a bad call", async () => {
  const session = setUp().baton.session("recall");
  const history = toolLoop(30);
  assert.doesNotMatch(JSON.stringify((await session.prepare(history)).messages), /Filed as ticket-3-17:/);
  assert.match(await session.recall(history, { query: "ticket-3-17" }), /Filed as ticket-3-17:/);
  assert.match(await session.recall(history, '{"step": 3}'), /Filed as ticket-3-17:/);
  for (const input of ["{", undefined, { step: 999 }]) {
    assert.match(await session.recall(history, input), /^(?!.*Filed as).+/s);
  }
});

test("only sessions of one scope recall each other", async () => {
  const { baton } = setUp();
  const told = { role: "assistant", content: "The walrus is in room 8417." };
  await baton
    .session("first", { scope: "ada" })
    .prepare([...toolLoop(2), told, { role: "user", content: "Thanks." }]);
  const recall = (id: string | null, scope?: string) =>
    baton.session(id, { scope }).recall(toolLoop(0), { query: "walrus room" });
  assert.match(await recall("second", "ada"), /8417/);
  for (const text of [await recall("second", "bob"), await recall("second"), await recall(null)]) {
    assert.doesNotMatch(text, /8417/);
  }
});

test("a session with no id hands off and stores nothing", async () => {
  const { baton, store } = setUp();
  const request = await baton.session(undefined).prepare(toolLoop(30));
  await request.answered({ tokens: 2_000 });
  assert.ok(request.brief?.includes(RULE));
  assert.deepEqual([...store.texts], []);
});

test("erasing a session under any scope removes its words and leaves another's", async () => {
  const { baton, store } = setUp();
  await baton.session("erased", { scope: "ada" }).prepare(toolLoop(30, { rule: "Feed the walrus." }));
  await baton.session("kept", { scope: "ada" }).prepare(toolLoop(30));
  assert.ok(store.holds("walrus"));
  await baton.session("erased", { scope: "bob" }).erase();
  assert.deepEqual([store.holds("walrus"), store.holds(RULE)], [false, true]);
});

test("an answer that comes after an erase brings nothing back", async () => {
  const { baton, store } = setUp();
  const session = baton.session("in flight", { scope: "ada" });
  const request = await session.prepare(toolLoop(30));
  await session.erase();
  await request.answered({ tokens: 2_000 });
  assert.ok(!store.holds(RULE));
});

test("a session that moves to another scope leaves the first", async () => {
  const { baton } = setUp();
  const recall = (scope: string) => baton.session("other", { scope }).recall([], { query: "walrus room" });
  for (const scope of ["ada", "bob"]) {
    await baton.session("moved", { scope }).prepare(toolLoop(2, { rule: "The walrus is in room 8417." }));
    assert.match(await recall(scope), /8417/);
  }
  assert.doesNotMatch(await recall("ada"), /8417/);
});

test("with idle, a large session's prompt after an hour goes out with a brief", async ({ mock }) => {
  const report = { role: "assistant", content: "A parcel is on its way. ".repeat(20_000) };
  const history = [{ role: "user", content: RULE }, report, { role: "user", content: "Go on." }];
  const next = [...history, { role: "assistant", content: "Done." }, { role: "user", content: "I am back." }];
  let now = Date.now();
  mock.method(Date, "now", () => now);
  for (const idle of [true, false, undefined]) {
    const { baton, warnings } = setUp({ window: 1_000_000, idle });
    await baton.session(`idle ${idle}`).prepare(history);
    now += DAY_MS / 24;
    const request = await baton.session(`idle ${idle}`).prepare(next);
    assert.deepEqual([request.handedOff, warnings.length], [idle === true, idle === undefined ? 1 : 0]);
  }
});

test("a session expires when it has been idle for longer than it is retained", async ({ mock }) => {
  const { baton, store } = setUp({ retain: 2 });
  await baton.session("idle").prepare(toolLoop(30));
  assert.equal(await baton.expire(), 0);
  const later = Date.now() + 5 * DAY_MS;
  mock.method(Date, "now", () => later);
  assert.deepEqual([await baton.expire(), store.holds(RULE)], [1, false]);
});

test("a store that fails is logged, and fails only erase and expire", async () => {
  const { baton, store, warnings } = setUp();
  store.isDown = true;
  const session = baton.session("down", { scope: "ada" });
  const request = await session.prepare(toolLoop(30));
  await request.answered({ tokens: 2_000 });
  assert.ok(request.brief?.includes(RULE));
  assert.match(await session.recall(toolLoop(30), { query: "ticket-3-17" }), /Filed as ticket-3-17:/);
  assert.match(warnings.join(), /the disk is on fire/);
  const isCause = (error: unknown) => error instanceof BatonError && /on fire/.test(error.message);
  await assert.rejects(session.erase(), isCause);
  await assert.rejects(baton.expire(), isCause);
});

test("warnings go to the console by default, and a log that throws fails nothing", async ({ mock }) => {
  const warn = mock.method(console, "warn", () => assert.fail("the console is closed"));
  const { baton, store } = setUp({ log: undefined });
  store.isDown = true;
  assert.ok((await baton.session("console").prepare(toolLoop(30))).handedOff);
  assert.match(String(warn.mock.calls[0]?.arguments), /the disk is on fire/);
});

test("the store is a folder of the library's own, unless another is given", async () => {
  const folder = scratch().store;
  await new Baton({ window: WINDOW, store: new FolderStore(folder) }).session("given").prepare(toolLoop(30));
  assert.ok(storedText(folder, /./).includes(RULE) && !existsSync(`${homedir()}/.baton-context`));
  await new Baton({ window: WINDOW }).session("default").prepare(toolLoop(30));
  assert.ok(storedText(`${homedir()}/.baton-context`, /./).includes(RULE));
});

test("an image's bytes, a BigInt and half an emoji do not stop a request", async () => {
  const image = (image: Uint8Array) => ({ type: "image", image });
  const content = [
    { type: "text", text: "Look \ud83d" },
    image(Buffer.alloc(1e6)),
    image(new Uint8Array(1e6)),
  ];
  const request = await setUp()
    .baton.session(null)
    .prepare([{ role: "user", content, id: 7n }]);
  assert.ok(request.brief === null && request.tokens && request.tokens < WINDOW);
});

test("a bad argument is named at once", async () => {
  const { baton } = setUp();
  const session = baton.session("bad");
  const circular: Record<string, unknown> = { role: "user" };
  circular.self = circular;
  const mistakes: [() => unknown, RegExp][] = [
    [() => new Baton(200_000 as never), /the options must be an object, not 200000/],
    [() => new Baton({ windows: 1 } as never), /there is no option windows, only window, store/],
    [() => new Baton({ window: 200 }), /window, in tokens, must be from 1000 to 4294967295, not 200/],
    [() => new Baton({ window: "200k" as never }), /must be a whole number, not "200k"/],
    [() => new Baton({ store: "./store" as never }), /store must be a FolderStore/],
    [() => new Baton({ retain: 0 }), /retain, unless it is "forever", must be from 1/],
    [() => new Baton({ idle: 3_600_000 as never }), /idle has no unit: it must be "off", "on", or a time/],
    [() => new Baton({ idle: "90" }), /idle has no unit/],
    [() => new Baton({ idle: "soon" }), /idle must be .*, not "soon"/],
    [() => new Baton({ idle: "0.5s" }), /a second or more/],
    [() => new Baton({ log: console as never }), /log must be a function/],
    [() => new FolderStore(""), /path must be a string that is not empty/],
    [() => baton.session(""), /a session's id must be a string that is not empty/],
    [() => baton.session(7 as never), /a session's id must be a string that is not empty, not 7/],
    [() => baton.session("\ud83d"), /a session's id must be valid Unicode/],
    [() => baton.session("a", "ada" as never), /the options must be an object, not "ada"/],
    [() => baton.session("a", { scope: "" }), /scope must be a string that is not empty/],
    [() => new Baton().session("a").prepare([]), /window is missing/],
    [() => session.prepare("Hello" as never), /history must be an array of messages/],
    [() => session.prepare(["Hello"] as never), /history\[0\] must be a message, not "Hello"/],
    [() => session.prepare([{ text: "Hello" }]), /message/],
    [() => session.prepare([circular]), /history\[0\] cannot be written as JSON/],
    [() => session.prepare([], { instructions: [] as never }), /instructions must be a string/],
    [async () => (await session.prepare(toolLoop(1))).answered({ tokens: -1 }), /tokens must be from 0/],
    [async () => (await session.prepare(toolLoop(1))).answered({ reply: [] } as never), /reply/],
  ];
  for (const [mistake, message] of mistakes) await assert.rejects(async () => mistake(), message);
});
