// Builds target/packages/codex/: a marketplace with one plugin, which still lacks the `baton` program.
// That program carries this folder, so it is added afterwards, by `cargo xtask dist` or `baton install`.

import { cp, rm } from "node:fs/promises";
import { copyStamped } from "../../library/typescript/scripts/stamp.mjs";

const PACKAGE = "target/packages/codex";
const MANIFEST = `${PACKAGE}/plugin/.codex-plugin/plugin.json`;

await rm(PACKAGE, { recursive: true, force: true });
await cp("adapters/codex/marketplace", PACKAGE, { recursive: true });
await copyStamped(MANIFEST, MANIFEST);
await cp("LICENSE", `${PACKAGE}/plugin/LICENSE`);
