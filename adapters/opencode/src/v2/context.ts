/**
 * The context as Baton has shaped it. The host would send a brief as history that holds no instructions, and recent
 * steps as shortened text. So the compaction's message stores the new context whole, and each request is given that.
 * It is forked, undone and resumed with its message.
 */

import type { ModelRef } from "../profile.ts";
import type { Handoff, Message, Part, Request } from "./api.ts";

/** Makes a message of the host's own class from its JSON, given any such message. Throws if it does not fit. */
export type Revive = (json: Message, sample: Message) => Message;

export async function hostsRevive(): Promise<Revive> {
  const { decodeUnknownSync, toCodecJson } = await import("effect/Schema");
  return (json, sample) => decodeUnknownSync(toCodecJson(sample.constructor))(json) as Message;
}

export function textMessage(role: Message["role"], text: string): Message {
  return { role, content: [{ type: "text", text }] };
}

/** The request's messages, with each handoff's context and each text that Baton added to a prompt. */
export function shaped({ messages, model }: Request, revive: Revive): Message[] {
  const wakeUp = messages.map((message) => message.metadata?.baton?.handoff).findLast(Boolean)?.wakeUp;
  const all = messages.flatMap((message) => {
    const { handoff, added = [] } = message.metadata?.baton ?? {};
    if (!handoff) return [...added.map((text) => revive(textMessage("user", text), message)), message];
    // When it summarises, the host finds its checkpoint by this id.
    const withId = (json: Message, at: number) => (at === 0 ? { ...json, id: message.id } : json);
    return forModel(handoff, model).map((json, at) => revive(withId(json, at), message));
  });
  // Mistral refuses a user's message straight after a tool result, and the model goes on without one.
  const isNeedless = (message: Message, at: number) =>
    wakeUp !== undefined && message.content[0]?.text === wakeUp && all[at - 1]?.role === "tool";
  return all.filter((message, at) => !isNeedless(message, at));
}

/** As the host does, this gives a provider's notes only to the model that they came from. */
export function forModel({ messages, model }: Handoff, wanted: ModelRef): Message[] {
  if (model.providerID === wanted.providerID && model.id === wanted.id) return messages;
  return messages.map((message) => ({ ...message, content: message.content.map(withoutProviderNotes) }));
}

function withoutProviderNotes({ providerMetadata: _, ...part }: Part): Part {
  return part;
}
