/**
 * Replaces the context, which the host has no way to do. A hidden part on the user's latest message holds the
 * brief and the cut, and filters every request from then on. So it is forked, undone and resumed with its turn.
 */

import type { Replacement } from "baton-context/driver";
import { holdsSignedThinking } from "../thinking.ts";
import type { CarriedImages, Cut, Info, Message, Part } from "./api.ts";
import { addedText, type Backend, partOf } from "./backend.ts";
import { hiddenImages } from "./images.ts";
import {
  compactionPart,
  conversation,
  createdAt,
  isSummary,
  isUsers,
  latestCompaction,
  toolParts,
} from "./messages.ts";
import { firstOfLast } from "./recent.ts";

export interface Overlay extends Cut {
  brief: string;
  /** The message that holds it. */
  holder: Info;
}

// Every function here takes messages in order of time.

/** The latest overlay, unless the host has compacted since, or what it tells of has been undone. */
export function activeOverlay(messages: Message[]): Overlay | undefined {
  const times = new Set(messages.map(createdAt));
  const compacted = latestCompaction(messages)?.info.time.created ?? 0;
  return messages
    .flatMap(({ info, parts }) =>
      parts.flatMap(({ text = "", metadata }) =>
        metadata?.baton?.cut ? [{ ...metadata.baton.cut, brief: text, holder: info }] : [],
      ),
    )
    .filter(({ lastSeen }) => times.has(lastSeen) && lastSeen >= compacted)
    .toSorted((a, b) => a.lastSeen - b.lastSeen)
    .at(-1);
}

/** The time from which messages are in the context. Undefined if that may be earlier than these. */
function contextStart(messages: Message[]): number | undefined {
  const [overlay, compaction] = [activeOverlay(messages), latestCompaction(messages)];
  if (overlay)
    return messages.some((each) => createdAt(each) <= overlay.keepFrom) ? overlay.keepFrom : undefined;
  const id = compaction && (compactionPart(compaction)?.tail_start_id ?? compaction.info.id);
  return messages.find(({ info }) => info.id === id)?.info.time.created;
}

/** The stored messages, from the start of the context or before. */
export function storedContext(backend: Backend, session: string): Promise<Message[]> {
  return backend.messages(session, (all) => contextStart(all) !== undefined);
}

/** The conversation that the next request holds, without any brief or summary before it. */
export function liveMessages(messages: Message[]): Message[] {
  const start = contextStart(messages) ?? 0;
  return conversation(messages).filter((message) => createdAt(message) >= start);
}

/** Performs `replace-context`, on the host's copy and on `messages`. */
export async function addOverlay(
  backend: Backend,
  messages: Message[],
  replacement: Replacement,
  images: CarriedImages | undefined,
): Promise<void> {
  const [holder, last] = [messages.findLast(isUsers), messages.at(-1)];
  if (!holder || !last) throw new Error("the session has no prompt");
  const firstKept = firstOfLast(liveMessages(messages), replacement.keepLast);
  const cut = {
    keepFrom: firstKept ? createdAt(firstKept) : createdAt(last) + 1,
    lastSeen: createdAt(last),
    images,
  };
  const part = partOf(holder.info, {
    ...addedText(replacement.brief),
    ignored: true,
    metadata: { baton: { cut } },
  });
  await backend.savePart(part);
  holder.parts.push(part);
}

/** What the model would be sent now, given all messages from `contextStart` on. */
export function nextRequest(messages: Message[]): Message[] {
  const [overlay, compaction] = [activeOverlay(messages), latestCompaction(messages)];
  if (overlay) return overlaid(overlay, messages);
  const summary = messages.filter((each) => isSummary(each) && each.info.parentID === compaction?.info.id);
  return [...(compaction ? [compaction, ...summary] : []), ...liveMessages(messages)];
}

/** The brief, and those of `messages` that it keeps. */
export function overlaid(overlay: Overlay, messages: Message[], reminders: Part[] = []): Message[] {
  const kept = conversation(messages).filter((message) => createdAt(message) >= overlay.keepFrom);
  const hidden = reminders.filter(({ messageID }) => !kept.some(({ info }) => info.id === messageID));
  const images = hiddenImages(overlay, messages);
  const texts = [overlay.brief, ...(overlay.images && images.length > 0 ? [overlay.images.label] : [])];
  const parts = [...texts.map((text) => partOf(overlay.holder, addedText(text))), ...images, ...hidden];
  return [
    { info: overlay.holder, parts },
    ...kept
      .filter((message, at) => !isIdleWakeUp(message, kept[at - 1]))
      .map((message) => (createdAt(message) <= overlay.lastSeen ? withoutSignedThinking(message) : message)),
  ];
}

/** The host notes a reply's thinking on its calls too. */
function withoutSignedThinking(message: Message): Message {
  if (!message.parts.some(({ metadata }) => holdsSignedThinking(metadata))) return message;
  const parts = message.parts.filter(({ type }) => type !== "reasoning");
  return { ...message, parts: parts.map((part) => ({ ...part, metadata: undefined })) };
}

/** Mistral refuses a user's message straight after a tool result, and the model goes on without one. */
function isIdleWakeUp({ parts }: Message, previous: Message | undefined): boolean {
  const isWakeUp = parts.some(({ metadata }) => metadata?.baton?.isWakeUp);
  return isWakeUp && previous !== undefined && toolParts(previous).length > 0;
}

/** What the host has just added to a request's last prompt, such as the rules of plan mode. */
export function remindersIn(request: Message[]): Part[] {
  const parts = request.findLast(isUsers)?.parts ?? [];
  return parts.filter(({ synthetic, text }) => synthetic && text?.startsWith("<system-reminder>"));
}

/**
 * A compaction that Baton answered keeps a tail of the host's choosing, and none of an overflowed turn.
 * This adds what the overlay keeps beyond that, and has the host keep it from now on.
 */
export async function withKeptMessages(backend: Backend, messages: Message[]): Promise<Message[]> {
  const [overlay, compaction, first] = [activeOverlay(messages), latestCompaction(messages), messages[0]];
  const part = compaction && compactionPart(compaction);
  if (!overlay || !part || !first || createdAt(first) <= overlay.keepFrom) return messages;
  const stored = await backend.messages(part.sessionID, (all) =>
    all.some((each) => createdAt(each) <= overlay.keepFrom),
  );
  const lost = stored.filter(
    (each) => createdAt(each) >= overlay.keepFrom && createdAt(each) < createdAt(first),
  );
  if (lost[0]) await backend.savePart({ ...part, tail_start_id: lost[0].info.id });
  return [...lost, ...messages];
}
