/** The types of a model's interface, which `ai` does not export. */

import type { wrapLanguageModel } from "ai";

export type Model = ReturnType<typeof wrapLanguageModel>;
export type CallOptions = Parameters<Model["doGenerate"]>[0];
export type Message = CallOptions["prompt"][number];
export type Usage = Awaited<ReturnType<Model["doGenerate"]>>["usage"];
export type Streamed = Awaited<ReturnType<Model["doStream"]>>;
export type StreamPart = Streamed["stream"] extends ReadableStream<infer Part> ? Part : never;
