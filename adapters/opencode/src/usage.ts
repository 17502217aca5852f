/** A reply's figures, which both versions store alike. */

import { countTokens } from "baton-context/driver";

export interface Tokens {
  /** Only in version 1. */
  total?: number;
  input: number;
  output: number;
  reasoning: number;
  cache: { read: number; write: number };
}

export interface ModelLimit {
  context: number;
  input?: number;
  output: number;
}

export function counted({ input, output, reasoning, cache }: Tokens): number | undefined {
  return countTokens({ input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning });
}
