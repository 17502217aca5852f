import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import type { EngineInterface } from "claude-code";
import { replaceFile } from "../../../library/typescript/src/driver/files.ts";
import { scratch } from "../../../library/typescript/test/scratch.ts";
import { modMachine } from "../src/machine.ts";
import { files } from "./files.ts";

function filesWith(remainingMs: number) {
  const machine = modMachine({ fs: files } as EngineInterface, { budget: { ms: 40_000, remainingMs } });
  assert.ok(machine.files);
  return machine.files;
}

test("an export that the host will not write names the shell, and leaves no file", async () => {
  const { project } = scratch();
  const written = replaceFile(filesWith(40_000), `${project}/work.baton`, "x".repeat(5 << 20));
  await assert.rejects(written, /at most 4 MiB.*use_a_shell/);
  assert.deepEqual(readdirSync(project), []);
});

test("a file that would outlast the hook names the shell", async () => {
  const path = `${scratch().project}/work.baton`;
  writeFileSync(path, "0123456789");
  await assert.rejects(async () => filesWith(10_000).read(path, 5, 5), /use_a_shell/);
});

test("a file that is too large for any hook is refused at once", async () => {
  const path = `${scratch().project}/work.baton`;
  writeFileSync(path, "x".repeat(11 << 20));
  await assert.rejects(async () => filesWith(40_000).read(path, 5, 5), /use_a_shell/);
});
