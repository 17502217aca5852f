/** A model's window, and the count at which the host compacts. */

import type { Reading } from "baton-context/driver";
import type { ModelRef } from "../profile.ts";
import type { ModelLimit } from "../usage.ts";
import type { Context } from "./api.ts";

const MARGIN = { share: 0.15, leastTokens: 16_000 };

export class Limits {
  readonly #context: Context;
  readonly #known = new Map<string, ModelLimit>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** A plugin cannot read `compaction.buffer`, so this is the host's default. Baton answers it wherever it compacts. */
  async of(model: ModelRef | undefined): Promise<Pick<Reading, "window" | "wall">> {
    const limit = model && (await this.#limit(model));
    if (!limit?.context) return {};
    const room = Math.min(limit.input || limit.context, limit.context);
    const least = room >= 2 * MARGIN.leastTokens ? MARGIN.leastTokens : 0;
    return { window: limit.context, wall: room - Math.max(Math.floor(room * MARGIN.share), least) };
  }

  async #limit(model: ModelRef): Promise<ModelLimit | undefined> {
    const key = ({ providerID, id }: ModelRef) => `${providerID}/${id}`;
    if (!this.#known.has(key(model))) {
      for (const each of (await this.#context.model.list()).data) this.#known.set(key(each), each.limit);
    }
    return this.#known.get(key(model));
  }
}
