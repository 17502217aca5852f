/** One conversation, and the two calls that an agent loop makes. */

import { checkOptions, checkWindow, mistake } from "./arguments.ts";
import { ask, type Caller } from "./caller.ts";
import { BatonError } from "./error.ts";
import { toJson, toLines } from "./history.ts";
import { forgetCut } from "./last-cuts.ts";
import { PreparedRequest } from "./request.ts";

/**
 * What `Baton.session` gives. It holds no state, so each request may make its own.
 *
 * A history is an array of messages of OpenAI's Chat Completions or Responses, of Anthropic's Messages, or of the
 * AI SDK. Baton never changes it.
 */
export class Session {
  readonly #caller: Caller;
  readonly #window: number | undefined;

  /** @internal */
  constructor(caller: Caller, window: number | undefined) {
    this.#caller = caller;
    this.#window = window;
  }

  /**
   * Call this before each request to the model, with the whole history. It rejects only for a bad argument.
   *
   * `instructions` is the text of all else in the request, such as the system prompt and the tools' schemas.
   * `window` overrides Baton's.
   */
  async prepare<Message extends object>(
    history: readonly Message[],
    options: { instructions?: string | undefined; window?: number | undefined } = {},
  ): Promise<PreparedRequest<Message>> {
    checkOptions(options, ["instructions", "window"]);
    const { instructions = "", window = this.#window } = options;
    checkWindow(window);
    if (typeof instructions !== "string") throw mistake("instructions", "a string", instructions);
    const lines = toLines(history);
    return PreparedRequest.prepare(this.#caller, { history: [...history], lines, instructions, window });
  }

  /**
   * Answers a call of `RECALL_TOOL`, given its arguments as an object or as the model's JSON. After a bad query or
   * a failure, the text tells the model why.
   */
  async recall(history: readonly object[], input: unknown): Promise<string> {
    const json = typeof input === "string" ? input : (toJson(input) ?? "{}");
    return (await ask(this.#caller, "recall", { arguments: json }, toLines(history))).text;
  }

  /**
   * Removes what the store holds of this session's id, whatever its scope is or was. Rejects with a `BatonError`
   * if the store fails.
   */
  async erase(): Promise<void> {
    const { sessionId } = this.#caller;
    if (sessionId === undefined) return;
    forgetCut(sessionId);
    const answer = await ask(this.#caller, "erase", {});
    if (answer.failed) throw new BatonError(answer.text);
  }
}
