/** Replaces each `pattern` in a tool's output. Throws if there is none, as when the tool has changed. */
export function replaceEach(text, pattern, replacement) {
  if (!text.includes(pattern)) throw new Error(`the generated text no longer holds ${pattern}`);
  return text.replaceAll(pattern, replacement);
}
