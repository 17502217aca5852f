/** The calls that Baton makes to OpenCode's server. Each throws if it is refused. */

import type { Toast } from "../display.ts";
import { NAME } from "../names.ts";
import { chosenVariant } from "../profile.ts";
import type { ModelLimit } from "../usage.ts";
import type { Client, Draft, Info, Message, Part, Prompt, SessionInfo } from "./api.ts";

const STRICT = { throwOnError: true } as const;
const FIRST_PAGE = 8;

export class Backend {
  readonly #client: Client;
  readonly #limits = new Map<string, ModelLimit | undefined>();
  #version?: Promise<string | undefined>;

  constructor(client: Client) {
    this.#client = client;
  }

  get canSaveParts(): boolean {
    return typeof this.#client._client?.patch === "function";
  }

  /** Never rejects. */
  version(): Promise<string | undefined> {
    const ask = async () =>
      (await this.#client._client?.get({ url: "/global/health", ...STRICT }))?.data.version;
    this.#version ??= ask().catch(async (error) => {
      await this.log(error);
      return undefined;
    });
    return this.#version;
  }

  async session(id: string): Promise<SessionInfo> {
    return (await this.#client.session.get({ path: { id }, ...STRICT })).data;
  }

  /** The latest messages, oldest first: as many as are enough, or else all. Undone ones are left out. */
  async messages(id: string, areEnough: (messages: Message[]) => boolean): Promise<Message[]> {
    const { revert } = await this.session(id);
    for (let limit = FIRST_PAGE; ; limit *= 8) {
      const { data } = await this.#client.session.messages({ path: { id }, query: { limit }, ...STRICT });
      const standing = revert ? beforeRevert(data, revert) : data;
      if (data.length < limit) return standing ?? data;
      if (standing && areEnough(standing)) return standing;
    }
  }

  async limit({ model }: SessionInfo): Promise<ModelLimit | undefined> {
    if (!model) return undefined;
    const key = `${model.providerID}/${model.id}`;
    if (!this.#limits.has(key)) {
      const { providers } = (await this.#client.config.providers(STRICT)).data;
      this.#limits.set(key, providers.find(({ id }) => id === model.providerID)?.models[model.id]?.limit);
    }
    return this.#limits.get(key);
  }

  /** Adds a part to its message, or replaces the one with its id. */
  async savePart(part: Part): Promise<void> {
    const url = `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`;
    if (!this.#client._client) throw new Error("the host cannot store a part");
    await this.#client._client.patch({ url, body: part, ...STRICT });
  }

  /** Resolves when the agent has stopped, or at once with `noReply`. */
  async prompt(id: string, body: Prompt): Promise<void> {
    await this.#client.session.prompt({ path: { id }, body, ...STRICT });
  }

  async startTurn(id: string, body: Prompt): Promise<void> {
    await this.#client.session.promptAsync({ path: { id }, body, ...STRICT });
  }

  async create(body: object): Promise<SessionInfo> {
    return (await this.#client.session.create({ body, ...STRICT })).data;
  }

  async abort(id: string): Promise<void> {
    await this.#client.session.abort({ path: { id }, ...STRICT });
  }

  async delete(id: string): Promise<void> {
    await this.#client.session.delete({ path: { id }, ...STRICT });
  }

  /** Has a terminal show this session. */
  async select(sessionID: string): Promise<void> {
    const body = { type: "tui.session.select", properties: { sessionID } };
    await this.#client.tui.publish({ body, ...STRICT });
  }

  async toast(body: Toast): Promise<void> {
    await this.#client.tui.showToast({ body, ...STRICT });
  }

  /** Writes to the host's log. Never rejects. */
  async log(error: unknown): Promise<void> {
    const message = `${NAME}: ${error instanceof Error ? error.stack : JSON.stringify(error)}`;
    await this.#client.app
      .log({ body: { service: NAME, level: "error", message }, ...STRICT })
      // Anything printed would land in the middle of a terminal's screen.
      .catch(() => {});
  }
}

/** Undefined if the revert reaches further back than these messages. */
function beforeRevert(
  messages: Message[],
  revert: NonNullable<SessionInfo["revert"]>,
): Message[] | undefined {
  const index = messages.findIndex(({ info }) => info.id === revert.messageID);
  const first = messages[index];
  if (!first) return undefined;
  const parts = first.parts.filter(({ id }) => id < (revert.partID ?? ""));
  return [...messages.slice(0, index), ...(parts.length > 0 ? [{ ...first, parts }] : [])];
}

/** A prompt that leaves the session's agent and model as they are. The host would use its defaults. */
export function promptIn({ agent, model }: SessionInfo, ...parts: Draft[]): Prompt {
  const variant = chosenVariant(model);
  return { agent, model: model && { providerID: model.providerID, modelID: model.id }, variant, parts };
}

let lastOrder = 0n;

/** A part for the end of a message. The host orders parts by id, which starts with the time and a counter. */
export function partOf(message: Info, draft: Draft): Part {
  const now = BigInt(Date.now()) * 0x1000n + 0x800n;
  lastOrder = now > lastOrder ? now : lastOrder + 1n;
  const order = BigInt.asUintN(48, lastOrder).toString(16).padStart(12, "0");
  const id = `prt_${order}${crypto.randomUUID().replaceAll("-", "").slice(-14)}`;
  return { ...draft, id, sessionID: message.sessionID, messageID: message.id };
}

/** Text for the model that the user did not type. */
export function addedText(text: string): Draft {
  return { type: "text", text, synthetic: true };
}
