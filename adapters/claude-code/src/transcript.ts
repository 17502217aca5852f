/** The transcript file, which the host writes some 100 ms behind the conversation, or more on a slow disk. */

import type { Span } from "baton-context/driver";
import { type Rows, readFileRows } from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import { modFiles } from "./files.ts";
import { live } from "./live.ts";
import { tailOf } from "./tail.ts";

const PATIENCE_MS = 3000;
/** The host names a file also for a session that it will never save. */
const NO_FILE_PATIENCE_MS = 500;
const POLL_MS = 25;
const RECENT_ROWS = 16;
/** How much of the file's end is searched. It doubles at each poll, since one row can hold an image. */
const FIRST_SEARCH_BYTES = 256 << 10;
const MAX_SEARCH_BYTES = 4 << 20;

export async function transcriptPath($: EngineInterface): Promise<string> {
  return (await $.session.info()).transcriptPath;
}

/** The file's path, once the file has caught up with the agent's last reply or the wait is over. */
export async function caughtUpTranscript($: EngineInterface): Promise<string> {
  const path = await transcriptPath($);
  if (path && live.mayHaveUnwrittenRows) await awaitLastReply($, path);
  live.mayHaveUnwrittenRows = false;
  return path;
}

/** As the wait in `caughtUpTranscript`, for a recording, which may run while the next reply arrives. */
export async function awaitRows($: EngineInterface): Promise<void> {
  const path = await transcriptPath($);
  const deadline = performance.now() + NO_FILE_PATIENCE_MS;
  while (path && performance.now() < deadline) {
    if (await $.fs.exists(path)) return awaitLastReply($, path);
    await $.clock.sleep(POLL_MS);
  }
}

export async function readRows($: EngineInterface, path: string, span: Span): Promise<Rows | undefined> {
  const rows = path ? await readFileRows(modFiles($), path, span) : undefined;
  if (!live.mayBeRewound || !rows?.isLast) return rows;
  // The host writes nothing at a rewind, until the next prompt.
  const last = await $.session.messages({ last: 1 });
  return "deny" in last ? rows : { ...rows, liveRow: last[0]?.uuid ?? "" };
}

async function awaitLastReply($: EngineInterface, path: string): Promise<void> {
  const rows = await $.session.messages({ last: RECENT_ROWS });
  // Rows are written in order, so any of these vouches for all before it.
  const ids = "deny" in rows ? [] : tailOf(rows).flatMap((row) => row.uuid ?? []);
  const deadline = performance.now() + PATIENCE_MS;
  for (let poll = 0; ids.length > 0 && performance.now() < deadline; poll++) {
    const end = await readEnd($, path, Math.min(FIRST_SEARCH_BYTES * 2 ** poll, MAX_SEARCH_BYTES));
    if (ids.some((id) => end.includes(`"uuid":"${id}"`))) return;
    await $.clock.sleep(POLL_MS);
  }
}

async function readEnd($: EngineInterface, path: string, length: number): Promise<string> {
  const files = modFiles($);
  const stat = await files.stat(path);
  return stat
    ? new TextDecoder().decode(await files.read(path, Math.max(stat.size - length, 0), length))
    : "";
}
