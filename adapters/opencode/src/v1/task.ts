/** Performs the effects of one of the guest's tasks. */

import {
  type Ability,
  type Answer,
  type Effect,
  type Extension,
  type NoticeKind,
  type Outcome,
  type Policy,
  type Replacement,
  type Successor,
  wording,
} from "../../../driver/component.ts";
import type { Host } from "../../../driver/driver.ts";
import { field } from "../../../driver/event.ts";
import { readProjectSettings } from "../../../driver/files.ts";
import { findProcess, loadPolicy, repositories, storePath } from "../../../driver/node.ts";
import { nodeFiles } from "../../../driver/node-files.ts";
import { Store } from "../../../driver/store.ts";
import type { CarriedImages, Message, SessionInfo } from "./api.ts";
import { addedText, promptIn } from "./backend.ts";
import { findImages } from "./images.ts";
import type { Instance } from "./instance.ts";
import { addOverlay, contextStart, liveMessages, nextRequest } from "./overlay.ts";
import { readRecent } from "./recent.ts";
import type { Rows } from "./rows.ts";
import { type Gauge, isHeadless } from "./screen.ts";
import { profile, situation } from "./situation.ts";

/** What the event that started a task lets it do. */
export interface Routes {
  /** The context in order of time, where the event has it at hand. */
  messages?: Message[];
  inject?(text: string): Promise<void> | void;
  /** With this, the context can be replaced. It is called once that is done. */
  afterReplacing?(replacement: Replacement): Promise<void> | void;
  reply?(answer: Answer): Promise<void> | void;
  /** The host is compacting, so its later requests will lack all but the last messages. */
  isCompacting?: boolean;
  maySubmit?: boolean;
  mayOpen?: boolean;
}

const DONE = { tag: "done" } as const;
const UNSUPPORTED = { tag: "unsupported" } as const;
const VARIANTS: Partial<Record<NoticeKind, "success" | "warning" | "error">> = {
  finished: "success",
  warning: "warning",
  failed: "error",
};

const store = new Store(nodeFiles, storePath);

export class Task implements Host {
  readonly #instance: Instance;
  readonly #session: string;
  readonly #rows: Rows;
  readonly #routes: Routes;
  #messages?: Message[];
  #images?: CarriedImages;
  #successor?: SessionInfo;

  constructor(instance: Instance, session: string, rows: Rows, routes: Routes = {}) {
    this.#instance = instance;
    this.#session = session;
    this.#rows = rows;
    this.#routes = routes;
    this.#messages = routes.messages;
  }

  load(): Promise<Policy> {
    return loadPolicy();
  }

  async perform(effect: Effect): Promise<Outcome> {
    const [{ backend, busy, gauges, sideRequests }, routes] = [this.#instance, this.#routes];
    switch (effect.tag) {
      case "describe":
        return {
          tag: "described",
          val: await situation(this.#instance, await this.#info(), this.#abilities()),
        };
      case "read-key":
      case "write-key":
      case "create-key":
      case "list-keys":
      case "remove-key":
        return store.perform(effect);
      case "read-project-settings":
        return readProjectSettings(nodeFiles, (await this.#info()).directory);
      case "read-transcript":
        return this.#rows.read(effect.val);
      case "read-tail":
        return readRecent(liveMessages(await this.#context()), 0);
      case "show-status": {
        const text = effect.val.text && wording.gauge.replace("{text}", () => effect.val.text);
        gauges?.postMessage({ session: this.#session, text } satisfies Gauge);
        return gauges ? DONE : UNSUPPORTED;
      }
      case "notify":
        if (isHeadless) console.error(effect.val.text);
        else await backend.toast(effect.val.text, VARIANTS[effect.val.kind] ?? "info");
        return DONE;
      case "reply":
        await routes.reply?.(effect.val);
        return DONE;
      case "inject":
        await routes.inject?.(effect.val.text);
        return routes.inject ? DONE : UNSUPPORTED;
      case "submit": {
        if (!routes.maySubmit && !this.#successor) return UNSUPPORTED;
        const target = this.#successor ?? (await this.#info());
        await backend.startTurn(target.id, promptIn(target, { type: "text", text: effect.val.text }));
        // The host says so only once the run has begun.
        busy.add(target.id);
        return DONE;
      }
      case "ask-model": {
        const text = await sideRequests.ask(
          await this.#info(),
          nextRequest(await this.#context()),
          effect.val,
        );
        return { tag: "answered", val: { text } };
      }
      case "replace-context":
        if (!routes.afterReplacing) return UNSUPPORTED;
        await addOverlay(backend, await this.#context(), effect.val, this.#images);
        await routes.afterReplacing(effect.val);
        return DONE;
      case "open-session":
        return routes.mayOpen ? this.#open(effect.val) : UNSUPPORTED;
      case "other":
        return this.#extension(effect.val);
      default:
        return UNSUPPORTED;
    }
  }

  async #extension(extension: Extension): Promise<Outcome> {
    switch (extension.name) {
      case "read-recent":
        return readRecent(liveMessages(await this.#context()), Number(field(extension, "max-bytes")));
      case "carry-images": {
        // In a new session, an image could be stored only as a prompt of the user's.
        if (this.#routes.isCompacting || field(extension, "opens-session") === "true") return UNSUPPORTED;
        const [count, label] = [Number(field(extension, "count")), field(extension, "label")];
        this.#images = await findImages(this.#instance.backend, this.#session, count, label);
        return this.#images ? DONE : { tag: "missing" };
      }
      case "find-process":
        return findProcess(Number(field(extension, "id")));
      case "read-repository-id":
      case "write-repository-id":
        return repositories.perform((await this.#info()).directory, extension);
      case "claim-compaction":
        this.#instance.claimed[field(extension, "is-claimed") === "true" ? "add" : "delete"](this.#session);
        return DONE;
      default:
        return UNSUPPORTED;
    }
  }

  #abilities(): Ability[] {
    const offers: [Ability, unknown][] = [
      ["show-status", this.#instance.gauges],
      ["inject", this.#routes.inject],
      ["submit", this.#routes.maySubmit || this.#routes.mayOpen],
      ["ask-model", true],
      ["replace-context", this.#routes.afterReplacing],
      ["open-session", this.#routes.mayOpen],
    ];
    return offers.filter(([, isOffered]) => isOffered).map(([ability]) => ability);
  }

  #info(): Promise<SessionInfo> {
    return this.#instance.backend.session(this.#session);
  }

  /** Fetched once, so that `keep-last` counts in the messages that the guest was shown. */
  async #context(): Promise<Message[]> {
    this.#messages ??= await this.#instance.backend.messages(
      this.#session,
      (all) => contextStart(all) !== undefined,
    );
    return this.#messages;
  }

  /** The old run is stopped last, so that it goes on if anything fails. */
  async #open({ title, brief }: Successor): Promise<Outcome> {
    const [{ backend, busy }, parent] = [this.#instance, await this.#info()];
    // A `parentID` would make it a subagent's.
    const metadata = { baton: { parent: parent.id } };
    const { id } = await backend.create({ title, metadata, permission: parent.permission });
    await backend.prompt(id, { ...promptIn(parent, addedText(brief)), noReply: true });
    this.#successor = await backend.session(id);
    await backend.select(id);
    if (busy.has(parent.id)) await backend.abort(parent.id);
    return {
      tag: "opened",
      val: { session: id, profile: profile(this.#successor), prompted: false, extra: [] },
    };
  }
}
