/** `ask-model` on pi. The request repeats the conversation's own, so that the prompt cache serves it. */

import { type Question, wording } from "baton-context/driver";
import { type Api, type Context, type Message, type Model, userMessage } from "./api.ts";
import { blocksOf, isConversation, textOf } from "./live.ts";
import { outgoing, withoutBoundThinking } from "./outgoing.ts";
import { activeOverlay, applyOverlay } from "./overlay.ts";

export type RequestContext = Context & {
  model: Model;
  signal: AbortSignal | undefined;
  sessionManager: { buildSessionProjection(): { messages: Message[] } };
  modelRegistry: {
    streamSimple(model: Model, request: object, options: object): { result(): Promise<Message> };
  };
};

/** A context before and after pi has put summaries and the like in words. No API of pi's does that. */
export interface Conversion {
  contextMessages: Message[];
  llmMessages: Message[];
}

const PROVIDER_ROLES = ["system", "user", "assistant", "toolResult"];

export async function askModel(
  api: Api,
  ctx: RequestContext,
  { prompt, timeoutMs }: Question,
  conversion: Conversion | undefined,
): Promise<string> {
  const messages = forProvider(nextRequest(ctx.sessionManager), conversion);
  if (messages.findLast(isConversation)?.role === "toolResult") messages.push(pause(ctx.model));
  messages.push(userMessage(prompt));
  const level = api.getThinkingLevel();
  const options = {
    signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(ctx.signal ? [ctx.signal] : [])]),
    // Anthropic's cache depends on the level of thinking, and OpenAI's on the session's id.
    reasoning: level === "off" ? undefined : level,
    sessionId: ctx.sessionManager.getSessionId(),
  };
  const reply = await ctx.modelRegistry.streamSimple(ctx.model, { messages }, options).result();
  if (reply.errorMessage) throw new Error(reply.errorMessage);
  return textOf({ ...reply, content: blocksOf(reply).filter(({ type }) => type === "text") });
}

/** pi keeps its system prompt and its tools among the messages. */
function nextRequest(session: RequestContext["sessionManager"]): Message[] {
  const { messages } = session.buildSessionProjection();
  const system = activeOverlay(session) ? messages.filter(({ role }) => role === "system") : [];
  return outgoing(session, [...system, ...applyOverlay(session, messages)]).filter(isSent);
}

function forProvider(messages: Message[], conversion: Conversion | undefined): Message[] {
  const sources = conversion?.contextMessages.filter(isSent) ?? [];
  let isExact = true;
  return messages.map((message) => {
    if (PROVIDER_ROLES.includes(message.role)) return isExact ? message : withoutBoundThinking(message);
    const text = textOf(message);
    const index = sources.findIndex((source) => source.role === message.role && textOf(source) === text);
    const converted = conversion?.llmMessages[index];
    isExact &&= converted !== undefined;
    return converted ?? userMessage(text);
  });
}

function isSent({ excludeFromContext }: Message): boolean {
  return !excludeFromContext;
}

/** Mistral wants the agent to speak between a tool result and the user. */
export function pause({ provider, id }: Model): Message {
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return {
    ...userMessage(wording.reply_before_side_request),
    role: "assistant",
    provider,
    model: id,
    stopReason: "stop",
    usage,
  };
}
