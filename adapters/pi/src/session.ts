/** Binds one of the host's contexts to the driver. */

import type { NoticeKind } from "baton-context/driver";
import { Guest, type Handlers, type Host, Session } from "baton-context/driver";
import { nodeMachine } from "baton-context/driver/node";
import { type Context, customMessage, NAME, type SessionManager, WAKE_UP } from "./api.ts";
import { readRows } from "./entries.ts";
import { carryImages } from "./images.ts";
import { liveSteps } from "./live.ts";
import { addOverlay } from "./overlay.ts";
import { describe } from "./situation.ts";
import type { Variant } from "./variant.ts";

const LEVELS: Partial<Record<NoticeKind, "warning" | "error">> = { warning: "warning", failed: "error" };

const guest = new Guest();
const machine = nodeMachine();

export const preload = (): void => guest.preload(machine);

export function sessionOf(variant: Variant, ctx: Context): Session {
  return new Session(guest, ctx.sessionManager.getSessionId(), hostOf(variant, ctx));
}

/** What works in every event. */
export function hostOf(variant: Variant, ctx: Context): Host {
  const id = ctx.sessionManager.getSessionId();
  // A recording may start after its session was left. pi's context then throws, but a fork's shows the next session.
  const manager = (): SessionManager => {
    if (ctx.sessionManager.getSessionId() !== id) throw new Error("the session has been left");
    return ctx.sessionManager;
  };
  return {
    machine,
    folder: () => ctx.cwd,
    describe: () => describe(variant, ctx),
    isSaved: () => Boolean(manager().getSessionFile()),
    readTranscript: (span) => readRows(manager(), span),
    liveSteps: () => liveSteps(manager()),
    carryImages: (request) => carryImages(variant.api, manager(), request).length > 0,
    askModel: variant.askModel?.bind(variant, ctx),
    submit: (prompt) => variant.api.sendMessage(customMessage(prompt), { triggerTurn: true }),
    ...(ctx.hasUI ? onScreen(ctx) : IN_PRINT_MODE),
  };
}

function onScreen(ctx: Context): Handlers {
  return {
    showStatus: (text) => ctx.ui.setStatus(NAME, text || undefined),
    notify: ({ kind, text }) => ctx.ui.notify(text, LEVELS[kind] ?? "info"),
    reply: ({ text, failed }) => text && ctx.ui.notify(text, failed ? "error" : "info"),
    draft: (text) => ctx.ui.getEditorText() || ctx.ui.setEditorText(text),
  };
}

const IN_PRINT_MODE: Handlers = {
  notify: ({ text }) => console.error(text),
  reply: ({ text }) => text && console.log(text),
};

/** What works while no run is under way. */
export function whileIdle({ api }: Variant, ctx: Context): Handlers {
  return {
    inject: (text) => api.sendMessage(customMessage(text)),
    replaceContext(replacement) {
      addOverlay(api, ctx.sessionManager, replacement);
      const { carryOn } = replacement;
      if (carryOn) api.sendMessage(customMessage(carryOn, WAKE_UP), { triggerTurn: true });
    },
  };
}
