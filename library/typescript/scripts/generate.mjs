// Turns target/baton.wasm into target/bindings/: one core module, its glue and its types.

// jco is pinned: later versions add 200 KB of async runtime, which Claude Code would scan at every start.
import { transpile, writeFiles } from "@bytecodealliance/jco-transpile";
import { replaceEach } from "./replace.mjs";

const { files } = await transpile("target/baton.wasm", {
  outDir: "target/bindings",
  // The async form holds an `import()`, which Claude Code 2.1.358 refuses.
  instantiation: "sync",
  nodejsCompat: false,
  base64Cutoff: 0,
});

const GLUE = "target/bindings/baton.js";
let glue = Buffer.from(files[GLUE]).toString();
// jco's decoder would drop a U+FEFF from the start of each of the guest's strings.
glue = replaceEach(glue, "new TextDecoder()", 'new TextDecoder("utf-8", { ignoreBOM: true })');
// Deno would want a permission to read this variable.
glue = replaceEach(glue, "globalThis?.process?.env?.JCO_DEBUG", "false");
files[GLUE] = Buffer.from(glue);
await writeFiles(files);
