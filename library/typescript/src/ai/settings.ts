// biome-ignore-all lint/suspicious/noExplicitAny: the second parameter is the output in version 6, and a context in 7.

import type { generateText, LanguageModel, streamText, ToolLoopAgentSettings, ToolSet } from "ai";

type Generating<Tools extends ToolSet> = Parameters<typeof generateText<Tools, any>>[0];
type Streaming<Tools extends ToolSet> = Parameters<typeof streamText<Tools, any>>[0];

/**
 * Gives types to the callbacks and literals that are written inside `withBaton(…)`, where the SDK's own inference
 * does not reach. Its second case lets any other settings pass, since the SDK checks them afterwards.
 */
export type AnySettings<Tools extends ToolSet, CallOptions> =
  | (Omit<Generating<Tools>, "output" | "experimental_output" | "tools" | "toolsContext"> &
      Omit<Streaming<Tools>, keyof Generating<Tools>> &
      Pick<ToolLoopAgentSettings<CallOptions, Tools, any>, "prepareCall">)
  | { model: LanguageModel };
