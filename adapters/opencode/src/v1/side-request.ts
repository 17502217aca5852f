/**
 * `ask-model`. A plugin can reach a model only through a session, so a hidden one is opened for the question,
 * and its one request is given the conversation. Tools and system prompt are the same, so the prompt cache serves.
 */

import { type Question, wording } from "baton-context/driver";
import { NAME } from "../names.ts";
import type { Message, SessionInfo } from "./api.ts";
import { addedText, type Backend, partOf, promptIn } from "./backend.ts";
import { isUsers, toolParts } from "./messages.ts";

export class SideRequests {
  readonly #backend: Backend;
  /** By hidden session, the conversation to put before its question, until that has been sent. */
  readonly #open = new Map<string, Message[] | undefined>();

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  async ask(parent: SessionInfo, context: Message[], { prompt, timeoutMs }: Question): Promise<string> {
    const backend = this.#backend;
    const { id } = await backend.create({ parentID: parent.id, title: NAME, permission: parent.permission });
    this.#open.set(id, [...context, ...pauseAfter(context.at(-1))]);
    const timer = setTimeout(() => backend.abort(id).catch((error) => backend.log(error)), timeoutMs);
    try {
      await backend.prompt(id, promptIn(parent, addedText(prompt)));
      const reply = (await backend.messages(id, () => false)).find((message) => !isUsers(message));
      const error = reply?.info.error;
      if (error) throw new Error(error.data?.message ?? error.name);
      return (reply?.parts ?? []).flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
    } finally {
      clearTimeout(timer);
      await backend.delete(id).catch((error) => backend.log(error));
      this.#open.delete(id);
    }
  }

  has(session: string): boolean {
    return this.#open.has(session);
  }

  async beforeRequest(session: string, messages: Message[]): Promise<void> {
    const context = this.#open.get(session);
    if (!context) return this.stop(session);
    this.#open.set(session, undefined);
    messages.unshift(...context);
  }

  /** Ends the hidden session's run. It never resolves, so the call or the compaction that waits for it never starts. */
  stop(session: string): Promise<never> {
    this.#backend.abort(session).catch((error) => this.#backend.log(error));
    return new Promise(() => {});
  }
}

/** Mistral wants the agent to speak between a tool result and the user. */
function pauseAfter(last: Message | undefined): Message[] {
  if (!last || toolParts(last).length === 0) return [];
  return [{ info: last.info, parts: [partOf(last.info, addedText(wording.reply_before_side_request))] }];
}
