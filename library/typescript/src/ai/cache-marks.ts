/** A provider caches a request up to each mark, so the brief takes over the mark of what it replaces. */

import type { CallOptions, Message } from "./model-types.ts";

type ProviderOptions = NonNullable<Message["providerOptions"]>;

/** A call, a tool, a message, or any part of a message. */
interface Markable {
  providerOptions?: ProviderOptions;
  content?: unknown;
  output?: { type: string; value?: unknown };
}

/** Anthropic's two spellings, which gateways share, and Bedrock's. */
const MARK_NAMES = ["cacheControl", "cache_control", "cachePoint"];
/** Past this, a provider refuses the request or ignores the latest marks, which save the most. */
const MAX_MARKS = 4;

/** The latest mark of the messages that `sent` leaves out of the call, if there is room for it. */
export function markForBrief(call: CallOptions, sent: readonly Message[]): ProviderOptions | undefined {
  const kept = new Set(sent);
  const others = [call, ...(call.tools ?? []), ...sent] as Markable[];
  if (others.flatMap(marksIn).length >= MAX_MARKS) return undefined;
  const latest = call.prompt.findLast((message) => !kept.has(message) && marksIn(message).length > 0);
  return latest && marksIn(latest).at(-1);
}

/** In the order of the request: a message's own mark stands at its end. */
function marksIn({ providerOptions = {}, content, output }: Markable): ProviderOptions[] {
  const parts = output?.type === "content" ? output.value : content;
  const inner: Markable[] = [...(Array.isArray(parts) ? parts : []), ...(output ? [output as Markable] : [])];
  const own = onlyMarks(providerOptions);
  return [...inner.flatMap(marksIn), ...(Object.keys(own).length > 0 ? [own] : [])];
}

/** The other options, such as an item's id or a signature, belong to their message alone. */
function onlyMarks(providerOptions: ProviderOptions): ProviderOptions {
  const marks: ProviderOptions = {};
  for (const [provider, options] of Object.entries(providerOptions)) {
    const name = MARK_NAMES.find((name) => options?.[name]);
    if (name) marks[provider] = { [name]: options[name] };
  }
  return marks;
}
