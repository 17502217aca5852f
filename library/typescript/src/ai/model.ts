/** A model whose requests pass through Baton. The SDK's own history stays whole. */

import type { LanguageModel, wrapLanguageModel } from "ai";
import { MAX_TOKENS } from "../arguments.ts";
import type { PreparedRequest, Session } from "../index.ts";

type Model = ReturnType<typeof wrapLanguageModel>;
type CallOptions = Parameters<Model["doGenerate"]>[0];
type Request = PreparedRequest<CallOptions["prompt"][number]>;
type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
type Streamed = Awaited<ReturnType<Model["doStream"]>>;
type StreamPart = Streamed["stream"] extends ReadableStream<infer Part> ? Part : never;

const BEFORE_CONTENT = ["stream-start", "response-metadata", "raw"];

export function withinWindow(anyModel: Exclude<LanguageModel, string>, session: Session): LanguageModel {
  // The versions of the interface agree in all that is read here. `wrapLanguageModel` would mislabel an older one.
  const model = anyModel as Model;
  const { specificationVersion, provider, modelId, supportedUrls } = model;
  return {
    specificationVersion,
    provider,
    modelId,
    supportedUrls,

    async doGenerate(parameters) {
      const { first, cut } = await prepare(session, parameters);
      const { request, result } = await send(first, (request) => model.doGenerate(cut(request)));
      await report(request, result.usage, result.content);
      return result;
    },

    async doStream(parameters) {
      const { first, cut } = await prepare(session, parameters);
      return stream(first, (request) => model.doStream(cut(request)));
    },
  };
}

async function prepare(session: Session, parameters: CallOptions) {
  const { prompt, tools, responseFormat } = parameters;
  // The recall tool's history has no system prompt, so this one has none either.
  const start = Math.max(
    0,
    prompt.findIndex((message) => message.role !== "system"),
  );
  const [system, history] = [prompt.slice(0, start), prompt.slice(start)];
  const instructions = JSON.stringify([system, tools, responseFormat]);
  const asUser = (text: string) => ({ role: "user" as const, content: [{ type: "text" as const, text }] });
  return {
    first: await session.prepare(history, { instructions }),
    cut: (request: Request) => ({ ...parameters, prompt: [...system, ...request.apply(history, asUser)] }),
  };
}

/** Sends a smaller request if the first overflows. */
async function send<Result>(
  request: Request,
  call: (request: Request) => PromiseLike<Result>,
): Promise<{ request: Request; result: Result }> {
  try {
    return { request, result: await call(request) };
  } catch (error) {
    const smaller = await request.refused(error);
    if (!smaller) throw error;
    return send(smaller, call);
  }
}

async function stream(first: Request, call: (request: Request) => PromiseLike<Streamed>): Promise<Streamed> {
  const { request, result } = await send(first, call);
  // Some providers accept the request, and report the overflow in the stream.
  const [probe, parts] = result.stream.tee();
  const opening = await firstContent(probe);
  const smaller = opening?.type === "error" && (await request.refused(opening.error));
  if (!smaller) return { ...result, stream: parts.pipeThrough(reporting(request)) };
  discard(parts);
  return stream(smaller, call);
}

async function firstContent(probe: ReadableStream<StreamPart>): Promise<StreamPart | undefined> {
  const reader = probe.getReader();
  try {
    let part: StreamPart | undefined;
    do part = (await reader.read()).value;
    while (part && BEFORE_CONTENT.includes(part.type));
    return part;
  } catch {
    // The SDK meets the same failure in its own branch of the stream.
    return undefined;
  } finally {
    discard(reader);
  }
}

/** Does not wait, since one branch's `cancel` settles only when the other has ended. */
function discard(branch: { cancel(): Promise<void> }): void {
  branch.cancel().catch(() => undefined);
}

function reporting(request: Request): TransformStream<StreamPart, StreamPart> {
  const content: Generated["content"] = [];
  return new TransformStream({
    async transform(part, controller) {
      if (part.type === "text-start") content.push({ type: "text", text: "" });
      const latest = content.findLast((earlier) => earlier.type === "text");
      if (part.type === "text-delta" && latest) latest.text += part.delta;
      if (part.type === "tool-call") content.push(part);
      if (part.type === "finish") await report(request, part.usage, content);
      controller.enqueue(part);
    },
  });
}

function report(request: Request, usage: Generated["usage"], content: Generated["content"]): Promise<void> {
  const texts = content.filter((part) => part.type === "text");
  // A reply that calls a tool comes back, whole, in the next request's history.
  const goesOn = content.some((part) => part.type === "tool-call" && !part.providerExecuted);
  const reply = texts.length > 0 && !goesOn ? [{ role: "assistant", content: texts }] : [];
  // Providers give NaN or nothing for a count that they lack.
  const count = Math.round(usage?.inputTokens?.total ?? 0);
  return request.answered({ tokens: count > 0 && count <= MAX_TOKENS ? count : undefined, reply });
}
