/**
 * Gives the brief to Claude Code as the answer to its own summary request, which then never leaves the
 * process. The request is known by a random mark in its instructions, so no other can get this answer.
 */

import type { ApiContentBlock, HttpResponse, On } from "claude-code";
import { live } from "./live.ts";

export function answerSummaryRequests(on: On): void {
  on("classic.PreCompact", (_, e, next) =>
    next(live.summary ? { ...e, custom_instructions: live.summary.unmarked(e.custom_instructions) } : e),
  );

  on("http.fetch", async (_, e, next) => {
    live.hasHeardARequest = true;
    const value = live.summary?.answer(e.url, e.init?.body);
    return value ? { value } : next(e);
  });

  on("session.append", { door: "compaction" }, (_, e, next) => {
    const { summary } = live;
    if (!summary || e.agentId || e.message.type !== "user") return next(e);
    const content = e.message.content.map((block) => summary.restored(block));
    return next({ ...e, message: { ...e.message, content } });
  });
}

export class Summary {
  readonly #mark = `[baton ${crypto.randomUUID()}]`;
  readonly #brief: string;
  /** The brief in a form that the host leaves alone: it cuts at these tags, and joins empty lines. */
  readonly #sent: string;

  constructor(brief: string) {
    this.#brief = brief;
    this.#sent = brief
      .replace(/<(?=\/?(?:summary|analysis))/gi, "&lt;")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  }

  /** The user's own instructions, with the mark. */
  marked(instructions: string | undefined): string {
    return (instructions ?? "") + this.#mark;
  }

  /** The instructions as the user gave them, for their own hooks. */
  unmarked(instructions: string | null): string | null {
    return instructions?.replace(this.#mark, "") || null;
  }

  /** Undefined if this is another request. */
  answer(url: string, body: unknown): HttpResponse | undefined {
    if (typeof body !== "string" || !body.includes(this.#mark)) return undefined;
    // Bedrock's stream is binary, which a mod cannot give. After an empty one, the host asks for JSON.
    if (url.endsWith("/invoke-with-response-stream"))
      return response("application/vnd.amazon.eventstream", "");
    // Bedrock and Vertex name the model in the address, and the host only wants a string back.
    const { model = "", stream } = JSON.parse(body);
    const block = { type: "text", text: `<summary>${this.#sent}</summary>` };
    const message = {
      id: `msg_${crypto.randomUUID()}`,
      type: "message",
      role: "assistant",
      model,
      content: [block],
      stop_reason: "end_turn",
      usage: { input_tokens: 0, output_tokens: 0 },
    };
    if (!stream) return response("application/json", JSON.stringify(message));
    const events = [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: block.text } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: message.stop_reason }, usage: message.usage },
      { type: "message_stop" },
    ];
    const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return response("text/event-stream", lines.join(""));
  }

  isIn(text: string): boolean {
    return text.includes(this.#sent);
  }

  /** A block of the host's summary row, with the brief as the guest wrote it. */
  restored(block: ApiContentBlock): ApiContentBlock {
    if (typeof block.text !== "string") return block;
    return { ...block, text: block.text.replace(this.#sent, () => this.#brief) };
  }
}

function response(type: string, text: string): HttpResponse {
  return { status: 200, ok: true, headers: { "content-type": type }, text };
}
