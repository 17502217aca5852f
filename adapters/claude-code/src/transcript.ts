/** The transcript file, which the host writes some 100 ms behind the conversation, or more on a slow disk. */

import { type Rows, readFileRows, type Span } from "baton-context/driver";
import type { EngineInterface } from "claude-code";
import { type Hook, requireTime, requireTimeSince } from "./budget.ts";
import { modFiles } from "./files.ts";
import { live } from "./live.ts";
import { logForDebugging } from "./log.ts";
import { tailOf } from "./tail.ts";

const PATIENCE_MS = 3000;
/** The host names a file also for a session that it will never save. */
const NO_FILE_PATIENCE_MS = 500;
const POLL_MS = 10;
const RECENT_ROWS = 16;
const USUAL_LAG_MS = 200;
/** How much of the file's end is searched: at first, and once the usual lag has passed, since a row can hold an image. */
const FIRST_SEARCH_BYTES = 256 << 10;
const MAX_SEARCH_BYTES = 4 << 20;
/** Only a task that reads the file to its end asks for this much at a time. */
const READ_AHEAD_BYTES = 1 << 20;
/** The share of a hook's time that a read of the transcript must leave. The store is still read after it. */
const TRANSCRIPT_RESERVE = 1 / 4;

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

/** Reads rows for one task. In a long reading, the host fetches each chunk while the guest works on the one before. */
export function rowReader(
  $: EngineInterface,
  hook?: Hook,
): (path: string, span: Span) => Promise<Rows | undefined> {
  const files = modFiles($);
  let readingAheadSince: number | undefined;
  let ahead: { path: string; span: Span; rows: Promise<Rows | undefined> } | undefined;

  const readAhead = (path: string, span: Span): void => {
    readingAheadSince ??= performance.now();
    const rows = readFileRows(files, path, span).catch((error) => {
      logForDebugging($, `could not read ahead in the transcript: ${error}`);
      return undefined;
    });
    ahead = { path, span, rows };
  };

  /** The last chunk is read again, since the file may have grown meanwhile. */
  const takeAhead = async (path: string, span: Span): Promise<Rows | undefined> => {
    const early = ahead;
    ahead = undefined;
    if (early && readingAheadSince !== undefined)
      requireTimeSince(readingAheadSince, hook, TRANSCRIPT_RESERVE);
    if (
      early?.path !== path ||
      early.span.position !== span.position ||
      early.span.maxBytes !== span.maxBytes
    ) {
      return undefined;
    }
    const rows = await early.rows;
    return rows?.isLast ? undefined : rows;
  };

  return async (path, span) => {
    requireTime(hook, TRANSCRIPT_RESERVE);
    if (!path) return undefined;
    const rows = (await takeAhead(path, span)) ?? (await readFileRows(files, path, span));
    if (rows?.isLast) return withLiveRow($, rows);
    if (rows && span.maxBytes >= READ_AHEAD_BYTES) readAhead(path, { ...span, position: BigInt(rows.next) });
    return rows;
  };
}

/** The host writes nothing at a rewind, until the next prompt. */
async function withLiveRow($: EngineInterface, rows: Rows): Promise<Rows> {
  if (!live.mayBeRewound) return rows;
  const last = await $.session.messages({ last: 1 });
  return "deny" in last ? rows : { ...rows, liveRow: last[0]?.uuid ?? "" };
}

async function awaitLastReply($: EngineInterface, path: string): Promise<void> {
  const rows = await $.session.messages({ last: RECENT_ROWS });
  // Rows are written in order, so any of these vouches for all before it.
  const ids = "deny" in rows ? [] : tailOf(rows).flatMap((row) => row.uuid ?? []);
  const files = modFiles($);
  const began = performance.now();
  let searched = { size: 0, length: 0 };
  while (ids.length > 0 && performance.now() < began + PATIENCE_MS) {
    const size = (await files.stat(path))?.size ?? 0;
    const isOverdue = performance.now() > began + USUAL_LAG_MS;
    const length = Math.min(size, isOverdue ? MAX_SEARCH_BYTES : FIRST_SEARCH_BYTES);
    if (size > 0 && (size !== searched.size || length !== searched.length)) {
      const end = new TextDecoder().decode(await files.read(path, size - length, length));
      if (ids.some((id) => end.includes(`"uuid":"${id}"`))) return;
      searched = { size, length };
    }
    await $.clock.sleep(POLL_MS);
  }
}
