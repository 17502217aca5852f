/** The effects that depend on the moment, in the groups in which an event offers them. */

import type { Replacement } from "baton-context/driver";
import { type Awaitable, type Handlers, Unsupported } from "baton-context/driver";
import { profileOf } from "../profile.ts";
import type { CarriedImages, Draft, Message, SessionInfo } from "./api.ts";
import { addedText, promptIn } from "./backend.ts";
import { findImages } from "./images.ts";
import type { Instance } from "./instance.ts";
import { addOverlay, liveMessages, nextRequest, storedContext } from "./overlay.ts";
import { steps } from "./recent.ts";
import { isHeadless } from "./screen.ts";

/** Gives the context, in order of time. */
type Context = () => Awaitable<Message[]>;

export function contextHandlers(
  { backend, sideRequests }: Instance,
  session: string,
  context: Context,
): Handlers {
  return {
    liveSteps: async () => steps(liveMessages(await context())),
    askModel: async (question) =>
      sideRequests.ask(await backend.session(session), nextRequest(await context()), question),
  };
}

/** `context` must give the same messages each time, since `keep-last` counts in those that the guest was shown. */
export function replacing(
  instance: Instance,
  session: string,
  context: Context,
  afterwards?: (replacement: Replacement) => unknown,
): Handlers {
  let images: CarriedImages | undefined;
  return {
    ...contextHandlers(instance, session, context),
    async carryImages({ count, label, opensSession }) {
      // In a new session, an image could be stored only as a prompt of the user's.
      if (opensSession) throw new Unsupported();
      images = await findImages(instance.backend, session, count, label);
      return images !== undefined;
    },
    async replaceContext(replacement) {
      await addOverlay(instance.backend, await context(), replacement, images);
      await afterwards?.(replacement);
    },
  };
}

/** With no run under way. A headless one exits once it is idle, so it can start no turn. */
export function atRest(instance: Instance, session: string): Handlers {
  const { backend } = instance;
  let context: Promise<Message[]> | undefined;
  const fetchOnce = () => {
    context ??= storedContext(backend, session);
    return context;
  };
  async function wakeUp({ carryOn }: Replacement): Promise<void> {
    if (!carryOn || isHeadless) return;
    await startTurn(instance, session, { ...addedText(carryOn), metadata: { baton: { isWakeUp: true } } });
  }
  return {
    ...replacing(instance, session, fetchOnce, wakeUp),
    inject: async (text) =>
      backend.prompt(session, {
        ...promptIn(await backend.session(session), addedText(text)),
        noReply: true,
      }),
    submit: isHeadless ? undefined : (text) => startTurn(instance, session, { type: "text", text }),
  };
}

/** Adds a move to a new session to `others`. A prompt that is submitted after the move goes there. */
export function withOpening(instance: Instance, session: string, others: Handlers): Handlers {
  const { backend, busy } = instance;
  let successor: SessionInfo | undefined;
  return {
    ...others,
    // The old run is stopped last, so that it goes on if anything fails.
    async openSession({ title, brief }) {
      const parent = await backend.session(session);
      // A `parentID` would make it a subagent's.
      const metadata = { baton: { parent: session } };
      const { id } = await backend.create({ title, metadata, permission: parent.permission });
      await backend.prompt(id, { ...promptIn(parent, addedText(brief)), noReply: true });
      successor = await backend.session(id);
      await backend.select(id);
      if (busy.has(session)) await backend.abort(session);
      return { session: id, profile: profileOf(successor.model), prompted: false, extra: [] };
    },
    submit(text, task) {
      if (successor) return startTurn(instance, successor.id, { type: "text", text });
      if (!others.submit) throw new Unsupported();
      return others.submit(text, task);
    },
  };
}

async function startTurn({ backend, busy }: Instance, session: string, part: Draft): Promise<void> {
  await backend.startTurn(session, promptIn(await backend.session(session), part));
  // The host says so only once the run has begun.
  busy.add(session);
}
