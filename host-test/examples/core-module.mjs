// Runs `/baton help` on the core module with no generated glue: node core-module.mjs baton.core.wasm
// The offsets are those that the canonical ABI gives the types of wit/baton.wit.

import { readFileSync } from "node:fs";

const POLICY = "baton:handoff/policy@1.0.0";
const STEP = { task: 0, hasEffect: 8, effectCase: 16, payload: 24 };
const EFFECT_REPLY = 11;
const STYLE_TEXT = 0;
/** An `outcome` is too large to pass as arguments, so `resume` takes a pointer to its parameters. */
const RESUME_PARAMETERS = { task: 0, outcomeCase: 8, bytes: 224, alignment: 8 };
const OUTCOME_DONE = 0;

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
const { memory, cabi_realloc: reallocate } = instance.exports;
// A call may grow the memory, which detaches every earlier view of it.
const view = () => new DataView(memory.buffer);
const word = (address) => view().getUint32(address, true);

/** Returns the pointer and the length. The guest frees what it is given. */
function lowerString(text) {
  const bytes = new TextEncoder().encode(text);
  const pointer = reallocate(0, 0, 1, bytes.length);
  new Uint8Array(memory.buffer).set(bytes, pointer);
  return [pointer, bytes.length];
}

function liftString(address) {
  return new TextDecoder().decode(new Uint8Array(memory.buffer, word(address), word(address + 4)));
}

function call(name, ...parameters) {
  const step = instance.exports[`${POLICY}#${name}`](...parameters);
  const hasEffect = view().getUint8(step + STEP.hasEffect) === 1;
  const isReply = hasEffect && view().getUint8(step + STEP.effectCase) === EFFECT_REPLY;
  const reply = isReply ? liftString(step + STEP.payload) : undefined;
  const task = word(step + STEP.task);
  instance.exports[`cabi_post_${POLICY}#${name}`](step);
  return { task, hasEffect, reply };
}

function resumeWithDone(task) {
  const parameters = reallocate(0, 0, RESUME_PARAMETERS.alignment, RESUME_PARAMETERS.bytes);
  view().setUint32(parameters + RESUME_PARAMETERS.task, task, true);
  view().setUint8(parameters + RESUME_PARAMETERS.outcomeCase, OUTCOME_DONE);
  return call("resume", parameters);
}

const stamp = [...lowerString("session-1"), BigInt(Date.now()), ...lowerString(crypto.randomUUID())];
const noPairs = [reallocate(0, 0, 4, 0), 0];
const { task, reply } = call("on-command", ...stamp, ...lowerString("help"), STYLE_TEXT, ...noPairs);
console.log(reply);
if (resumeWithDone(task).hasEffect) throw new Error("the task did not end with its reply");
