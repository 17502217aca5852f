/**
 * Anthropic signs a thought together with all that came before it, and refuses it behind a brief. Where the host talks
 * to Anthropic itself, it asks for such a thought to be dropped. Through a gateway such as OpenRouter it cannot.
 */

/** By provider, what the host notes on a part in order to send it back. */
export type ProviderNotes = Record<string, unknown>;

interface Detail {
  format?: string | null;
  signature?: string | null;
}

/** Gemini's and OpenAI's reasoning passes through the same list in other formats, and must stay with its call. */
export function holdsSignedThinking(notes: ProviderNotes | undefined): boolean {
  const isAnthropics = ({ format, signature }: Detail) =>
    format && format !== "unknown" ? format.startsWith("anthropic") : Boolean(signature);
  return Object.values(notes ?? {}).some((note) => detailsIn(note).some(isAnthropics));
}

/** Version 1 and version 2 spell the list's name differently. */
function detailsIn(note: unknown): Detail[] {
  const { reasoning_details, reasoningDetails } = (note ?? {}) as Record<string, unknown>;
  const details = reasoning_details ?? reasoningDetails;
  return Array.isArray(details) ? details : [];
}
