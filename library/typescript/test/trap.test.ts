import assert from "node:assert/strict";
import { test } from "node:test";
import { Baton, BatonError } from "../src/index.ts";
import { MemoryStore, RULE, toolLoop, WINDOW } from "./conversations.ts";

/** So many of the next tasks trap. */
let traps = 0;

// The process has one instance, so this comes before its first use.
const { Instance } = WebAssembly;
WebAssembly.Instance = class {
  readonly exports: WebAssembly.Exports;

  constructor(module: WebAssembly.Module) {
    this.exports = { ...new Instance(module).exports };
    const name = "baton:handoff/policy@1.0.0#on-turn";
    const onTurn = this.exports[name] as (...values: unknown[]) => unknown;
    this.exports[name] = (...values: unknown[]) => {
      if (traps === 0) return onTurn(...values);
      traps--;
      throw new WebAssembly.RuntimeError("unreachable");
    };
  }
};

function setUp(id: string | null) {
  traps = 0;
  const warnings: string[] = [];
  const baton = new Baton({ window: WINDOW, store: new MemoryStore(), log: (text) => warnings.push(text) });
  return { baton, session: baton.session(id), warnings };
}

test("each trap is logged, and a new instance hands off", async () => {
  const { session, warnings } = setUp("once");
  for (const steps of [30, 31]) {
    traps = 1;
    assert.ok((await session.prepare(toolLoop(steps))).brief?.includes(RULE));
  }
  assert.deepEqual(warnings, Array(2).fill("Baton stopped working (unreachable)."));
});

for (const id of ["always", null]) {
  test(`while the guest traps, the last cut serves a history that it still fits (id ${id})`, async () => {
    const { session, warnings } = setUp(id);
    const { messages } = await session.prepare(toolLoop(30));
    traps = Infinity;

    const request = await session.prepare(toolLoop(31));
    assert.deepEqual([request.messages.slice(0, -2), request.tokens], [messages, null]);
    assert.match(warnings.at(-1) ?? "", /Sending the last brief/);

    const edited = toolLoop(31, { word: "parcel" });
    assert.deepEqual((await session.prepare(edited)).messages, edited);
    assert.match(warnings.at(-1) ?? "", /Sending the history/);
  });
}

test("while the guest traps, only erase and expire reject", async () => {
  const { baton, session } = setUp("calls");
  const request = await session.prepare(toolLoop(30));
  traps = Infinity;
  await request.answered({ tokens: 2_000 });
  assert.equal(await request.refused("prompt is too long"), null);
  assert.match(await session.recall(toolLoop(30), { query: "ticket" }), /Baton stopped working/);
  await assert.rejects(baton.expire(), BatonError);
  await assert.rejects(session.erase(), BatonError);
  assert.equal((await session.prepare(toolLoop(30))).brief, null);
});
