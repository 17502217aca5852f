// Writes the types of target/bindings/ from the WIT alone, so that a type check needs no component.

import { generateHostTypes, writeFiles } from "@bytecodealliance/jco-transpile";

await writeFiles(
  await generateHostTypes("wit/baton.wit", { outDir: "target/bindings", instantiation: "sync" }),
);
