/** A model whose requests pass through Baton. The SDK's own history stays whole. */

import type { LanguageModel } from "ai";
import { MAX_TOKENS } from "../arguments.ts";
import type { PreparedRequest, Session } from "../index.ts";
import { markForBrief } from "./cache-marks.ts";
import type { CallOptions, Message, Model, Streamed, StreamPart, Usage } from "./model-types.ts";

type Request = PreparedRequest<Message>;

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
      await report(request, result.usage);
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
  return {
    first: await session.prepare(history, { instructions }),
    cut(request: Request): CallOptions {
      const brief: Message = { role: "user", content: [{ type: "text", text: request.brief ?? "" }] };
      const sent = [...system, ...request.apply(history, () => brief)];
      const mark = request.brief !== null && markForBrief(parameters, sent);
      if (mark) brief.providerOptions = mark;
      return { ...parameters, prompt: sent };
    },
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
  return new TransformStream({
    async transform(part, controller) {
      if (part.type === "finish") await report(request, part.usage);
      controller.enqueue(part);
    },
  });
}

function report(request: Request, usage: Usage): Promise<void> {
  // Providers give NaN or nothing for a count that they lack.
  const count = Math.round(usage?.inputTokens?.total ?? 0);
  return request.answered({ tokens: count > 0 && count <= MAX_TOKENS ? count : undefined });
}
