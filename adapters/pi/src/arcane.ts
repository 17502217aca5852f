/** Arcane 0.1.30: it has no compaction to answer, and hands off by itself only when a run ends. */

import type { Lacks, Session } from "baton-context/driver";
import type { Api, Context, Message } from "./api.ts";
import { missing, whenFit } from "./needs.ts";
import { activeOverlay } from "./overlay.ts";
import { handOffBetweenRequests } from "./requests.ts";
import { reading } from "./situation.ts";
import type { Variant } from "./variant.ts";

export interface ArcaneApi extends Api {
  pi: {
    VERSION?: string;
    settings: {
      getGroup(name: "autoHandoff"): { enabled: boolean; handoffThreshold: number };
      override(name: typeof OWN_HANDOFF, value: boolean): void;
      clearOverride(name: typeof OWN_HANDOFF): void;
    };
  };
}

type ArcaneContext = Context & { getContextUsage(): { tokens: number } | undefined };

const OWN_HANDOFF = "autoHandoff.enabled";

export class Arcane implements Variant {
  readonly name = "arcane";
  readonly lastContextEvent = "context";
  readonly version: string | undefined;
  readonly api: ArcaneApi;

  constructor(api: ArcaneApi) {
    this.version = api.pi.VERSION;
    this.api = api;
  }

  listen(): void {
    handOffBetweenRequests(this, measureWithResults);

    // After this event Arcane judges by the last reply, whose figure is void if Baton has just acted.
    let overlayAtReply: string | undefined;
    whenFit(this, "agent_end", (_, ctx) => {
      if (activeOverlay(ctx.sessionManager)?.id !== overlayAtReply)
        this.api.pi.settings.override(OWN_HANDOFF, false);
    });
    whenFit(this, "message_end", ({ message }: { message: Message }, ctx) => {
      if (message.role !== "assistant") return;
      overlayAtReply = activeOverlay(ctx.sessionManager)?.id;
      this.api.pi.settings.clearOverride(OWN_HANDOFF);
    });
  }

  wall(_: Context, window: number): number | undefined {
    const { enabled, handoffThreshold } = this.api.pi.settings.getGroup("autoHandoff");
    // It rounds to a whole percent before it compares.
    return enabled ? (window * (handoffThreshold - 0.5)) / 100 : undefined;
  }

  lacks(ctx: Context): Lacks {
    const settings = missing(this.api.pi.settings, ["getGroup", "override", "clearOverride"]);
    return { handoff: [...settings, ...missing(ctx, ["getContextUsage"])] };
  }

  isSubagent(ctx: Context): boolean {
    return ctx.sessionManager.getEntries().some(({ type }) => type === "session_init");
  }
}

/** Nothing in Arcane guards a request, so tool results that no provider has counted yet must count. */
async function measureWithResults(session: Session, variant: Variant, ctx: Context): Promise<void> {
  const { counted, ...limits } = reading(variant, ctx);
  if (!counted) return;
  await session.usage({ counted, ...limits });
  const estimated = (ctx as ArcaneContext).getContextUsage()?.tokens ?? 0;
  if (estimated > counted) await session.usage({ estimated, ...limits });
}
