// Turns target/baton.wasm into target/bindings/: one core module, its glue and its types.

import { transpile, writeFiles } from "@bytecodealliance/jco-transpile";

const { files } = await transpile("target/baton.wasm", {
  outDir: "target/bindings",
  // The async form holds an `import()`, which Claude Code 2.1.358 refuses.
  instantiation: "sync",
  nodejsCompat: false,
  base64Cutoff: 0,
  // Otherwise a number out of range wraps in silence.
  strict: true,
  emitTypescriptDeclarations: true,
});
await writeFiles(files);
