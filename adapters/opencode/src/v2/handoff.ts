/** Makes a new context, and has the host store it. */

import type { Handlers } from "baton-context/driver";
import { holdsSignedThinking } from "../thinking.ts";
import type { CompactionRequest, Handoff, Message, Part, Request } from "./api.ts";
import { forModel, textMessage } from "./context.ts";
import { isImage, isPrompt, steps } from "./recent.ts";

/** They are changes to the host's instructions, which it writes anew after a compaction. */
function withoutSystem(messages: Message[]): Message[] {
  return messages.filter(({ role }) => role !== "system");
}

/** The handlers by which the guest reads this context and replaces it. `replace` is given the new one. */
export function replacing(
  { messages, model }: Request,
  replace: (handoff: Handoff, carryOn: string | undefined) => Promise<void>,
): Handlers {
  const live = withoutSystem(messages);
  let carried = { label: "", images: [] as Part[] };
  return {
    liveSteps: () => steps(live),
    carryImages({ count, label }) {
      const images = live.flatMap(({ role, content }) => (role === "user" ? content.filter(isImage) : []));
      if (images.length < count) return false;
      carried = { label, images: images.slice(-count) };
      return true;
    },
    replaceContext({ brief, keepLast, carryOn }) {
      const kept = live.slice(Math.max(live.length - keepLast, 0));
      const first = textMessage("user", brief);
      const hidden = carried.images.filter((image) => !kept.some(({ content }) => content.includes(image)));
      if (hidden.length > 0) first.content.push({ type: "text", text: carried.label }, ...hidden);
      return replace({ messages: storable([first, ...kept.flatMap(withoutSignedThinking)]), model }, carryOn);
    },
  };
}

function withoutSignedThinking(message: Message): Message[] {
  const content = message.content.filter(
    (part) => !(part.type === "reasoning" && holdsSignedThinking(part.providerMetadata)),
  );
  return content.length > 0 ? [{ ...message, content }] : [];
}

/** Baton's texts are messages of their own by now, so of the metadata only the mark of a prompt stays. */
function storable(messages: Message[]): Message[] {
  const bare = messages.map((message) => ({ ...message, metadata: isPrompt(message) ? {} : undefined }));
  return JSON.parse(JSON.stringify(bare));
}

/** Answers a compaction. Without the plugin, the host still sends the brief, and the kept steps as text. */
export function answer(request: CompactionRequest, handoff: Handoff): void {
  const [brief, ...kept] = handoff.messages;
  const keepID = kept.find(({ id }) => id)?.id ?? "";
  request.result = { summary: brief?.content[0]?.text ?? "", metadata: { keepID, baton: { handoff } } };
}

/**
 * A handoff inside a run. The compaction that stores it comes only after the next request, so until then it is laid
 * over each.
 */
export class Overlay {
  readonly #handoff: Handoff;
  /** The id of the last message that the handoff accounts for. */
  readonly #lastSeen: string | undefined;

  constructor(handoff: Handoff, replaced: Message[]) {
    this.#handoff = handoff;
    this.#lastSeen = replaced.findLast(({ id }) => id)?.id;
  }

  /** With the messages that have followed it. Undefined if the user has undone what it tells of. */
  upToDate({ messages, model }: Request): Handoff | undefined {
    const seen = messages.findLastIndex(({ id }) => id === this.#lastSeen);
    if (seen < 0) return undefined;
    // What has no id goes with the message before it, as a reply's results do.
    const next = messages.findIndex(({ id }, at) => at > seen && id);
    const later = next < 0 ? [] : withoutSystem(messages.slice(next));
    return { messages: [...forModel(this.#handoff, model), ...storable(later)], model };
  }
}
