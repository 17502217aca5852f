/** One request to the model: what to send, and what came of it. */

import { checkNumber, checkOptions, MAX_TOKENS } from "./arguments.ts";
import { ask, type Caller, type Fields, warn } from "./caller.ts";
import { type Cut, findCut, rememberCut } from "./last-cuts.ts";
import { describeRefusal } from "./refusal.ts";

/** A request as the application would send it without Baton. */
interface Draft<Message> {
  history: Message[];
  lines: string[];
  instructions: string;
  window: number;
}

/** The guest's reply to `prepare`. */
interface Reply {
  brief: string | null;
  lead: number[];
  keep_from: number;
  tokens: number;
  handed_off: boolean;
  ticket: string;
}

/** What `Session.prepare` gives. */
export class PreparedRequest<Message> {
  /** What stands for the earlier messages. Null while the whole history is sent. */
  readonly brief: string | null;
  /** An estimate of the request's size. Null if Baton failed. */
  readonly tokens: number | null;
  /** Whether the brief is new with this request. */
  readonly handedOff: boolean;
  readonly #caller: Caller;
  readonly #draft: Draft<Message>;
  readonly #cut: Cut | undefined;
  readonly #ticket: string | undefined;
  #mayRetry = true;

  /** @internal */
  static async prepare<Message>(caller: Caller, draft: Draft<Message>, refusal: Fields = {}) {
    const { window, instructions, lines } = draft;
    const answer = await ask(caller, "prepare", { window, instructions, ...refusal }, lines);
    if (answer.hasStopped) {
      const cut = await findCut(caller, lines);
      warn(caller, `${answer.text} Sending ${cut ? "the last brief" : "the history"}.`);
      return new PreparedRequest(caller, draft, cut);
    }
    // The guest finds what only it can, such as an item of the history that is no message.
    if (answer.failed) throw new TypeError(answer.text);
    const reply: Reply = JSON.parse(answer.text);
    const { brief, lead, keep_from: keepFrom } = reply;
    const cut = brief === null ? undefined : { brief, lead, keepFrom };
    await rememberCut(caller, lines, cut);
    return new PreparedRequest(caller, draft, cut, reply);
  }

  private constructor(caller: Caller, draft: Draft<Message>, cut: Cut | undefined, reply?: Reply) {
    this.brief = cut?.brief ?? null;
    this.tokens = reply?.tokens ?? null;
    this.handedOff = reply?.handed_off ?? false;
    this.#caller = caller;
    this.#draft = draft;
    this.#cut = cut;
    this.#ticket = reply?.ticket;
  }

  /** What to send: the history's own messages, and the brief as a user's message. */
  get messages(): (Message | { role: "user"; content: string })[] {
    return this.apply(this.#draft.history, (content) => ({ role: "user" as const, content }));
  }

  /** Makes the same cut in a framework's own messages, one for each message of the history. */
  apply<Original, User = Original>(
    originals: readonly Original[],
    makeUser: (brief: string) => User,
  ): (Original | User)[] {
    const { length } = this.#draft.history;
    if (originals.length !== length) {
      throw new RangeError(`the history has ${length} messages, and originals ${originals.length}`);
    }
    if (!this.#cut) return [...originals];
    const { brief, lead, keepFrom } = this.#cut;
    return [
      ...lead.map((index) => originals[index] as Original),
      makeUser(brief),
      ...originals.slice(keepFrom),
    ];
  }

  /** Optional. `tokens` is the provider's count of the input, with its cached tokens, and corrects Baton's estimates. */
  async answered(options: { tokens?: number | null | undefined } = {}): Promise<void> {
    checkOptions(options, ["tokens"]);
    const tokens = options.tokens ?? undefined;
    if (tokens !== undefined) checkNumber("tokens", tokens, 0, MAX_TOKENS);
    if (this.#ticket === undefined) return;
    const answer = await ask(this.#caller, "answered", { ticket: this.#ticket, tokens });
    if (answer.failed) warn(this.#caller, answer.text);
  }

  /**
   * A smaller request to send instead, if the provider's error was an overflow. Null means that the error stands.
   * The smaller request is not retried in its turn.
   */
  async refused(
    error: unknown,
    options: { isOverflow?: boolean } = {},
  ): Promise<PreparedRequest<Message> | null> {
    checkOptions(options, ["isOverflow"]);
    if (!this.#mayRetry) return null;
    this.#mayRetry = false;
    const refusal = { ...describeRefusal(error), "is-overflow": options.isOverflow ? true : undefined };
    const smaller = await PreparedRequest.prepare(this.#caller, this.#draft, refusal);
    smaller.#mayRetry = false;
    return smaller.handedOff ? smaller : null;
  }
}
