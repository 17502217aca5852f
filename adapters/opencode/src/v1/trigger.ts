/** The count at which the host compacts, and a way to hold that back for a moment. */

import type { Reading } from "baton-context/driver";
import type { ModelLimit, Tokens } from "../usage.ts";
import type { Config } from "./api.ts";

const MAX_OUTPUT = Number(process.env.OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX) || 32_000;
const MAX_RESERVED = 20_000;

/**
 * The host looks at a reply's count before any hook that it waits for, so one long step can take it from below
 * Baton's threshold to its own compaction. Turning that off until the next request lets the handoff come first.
 * It must be on again by then, or the host would let an overflow end the run.
 */
export class Trigger {
  /** The host's live settings, which all of its sessions share. */
  config: Config = {};
  #held?: { own: Config["compaction"] };

  limits(limit: ModelLimit | undefined): Pick<Reading, "window" | "wall"> {
    if (!limit?.context) return {};
    const { auto, reserved } = (this.#held ? this.#held.own : this.config.compaction) ?? {};
    if (auto === false) return { window: limit.context, wall: limit.input };
    const output = Math.min(limit.output, MAX_OUTPUT) || MAX_OUTPUT;
    const wall = limit.input
      ? limit.input - (reserved ?? Math.min(output, MAX_RESERVED))
      : limit.context - output;
    return { window: limit.context, wall };
  }

  hold(): void {
    this.#held ??= { own: this.config.compaction };
    this.config.compaction = { ...this.#held.own, auto: false };
  }

  release(): void {
    if (this.#held) this.config.compaction = this.#held.own;
    this.#held = undefined;
  }
}

/** Whether the host would compact after a reply with these figures. */
export function reaches({ total, input, output, cache }: Tokens, wall: number | undefined): boolean {
  return wall !== undefined && (total || input + output + cache.read + cache.write) >= wall;
}
