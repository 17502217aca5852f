/** The sessions whose next compaction the guest has said that it would answer. */

import { attempt } from "./attempt.ts";
import type { Host } from "./host.ts";

export class Claims {
  /** By session, the host that was told of the claim. */
  readonly #hosts = new Map<string, Host>();

  /** The same host, whose claims for this session are noted here. */
  noting(session: string, host: Host): Host {
    const { claimCompaction } = host;
    if (!claimCompaction) return host;
    return {
      ...host,
      claimCompaction: (claim) => {
        if (claim.isClaimed) this.#hosts.set(session, host);
        else this.#hosts.delete(session);
        return claimCompaction(claim);
      },
    };
  }

  /** Tells the host that the claim is over. Never rejects. */
  async drop(session: string): Promise<void> {
    const host = this.#hosts.get(session);
    if (!host) return;
    this.#hosts.delete(session);
    await attempt(host.machine, "give up the compaction", () => host.claimCompaction?.({ isClaimed: false }));
  }

  async dropAll(): Promise<void> {
    await Promise.all([...this.#hosts.keys()].map((session) => this.drop(session)));
  }
}
