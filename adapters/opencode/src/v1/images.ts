/** The images of the open request, which an overlay puts beside its brief. */

import type { CarriedImages, Cut, Message, Part } from "./api.ts";
import type { Backend } from "./backend.ts";
import { createdAt, isUsers, latestCompaction } from "./messages.ts";

/** Undefined if there are fewer than `count`, or if the host's requests no longer reach back to them. */
export async function findImages(
  backend: Backend,
  session: string,
  count: number,
  label: string,
): Promise<CarriedImages | undefined> {
  const messages = await backend.messages(session, (all) => all.flatMap(imagesIn).length >= count);
  const first = messages.flatMap((message) => imagesIn(message).map(() => createdAt(message))).at(-count);
  const compacted = latestCompaction(messages)?.info.time.created ?? 0;
  return first !== undefined && first > compacted ? { label, count, from: first } : undefined;
}

/** Those that the cut would otherwise hide. */
export function hiddenImages({ images, keepFrom }: Cut, messages: Message[]): Part[] {
  if (!images) return [];
  const hidden = messages.filter((each) => createdAt(each) >= images.from && createdAt(each) < keepFrom);
  return hidden.flatMap(imagesIn).slice(-images.count);
}

function imagesIn(message: Message): Part[] {
  return isUsers(message) ? message.parts.filter(({ mime }) => mime?.startsWith("image/")) : [];
}
