/** Runs one of the guest's tasks, and performs its effects. */

import type {
  Ability,
  Answer,
  Effect,
  Extension,
  NoticeKind,
  Outcome,
  Policy,
  Replacement,
  Successor,
} from "../../driver/component.ts";
import { Driver, type Host } from "../../driver/driver.ts";
import { type Event, field } from "../../driver/event.ts";
import { readProjectSettings } from "../../driver/files.ts";
import { findProcess, loadPolicy, repositories, storePath } from "../../driver/node.ts";
import { nodeFiles } from "../../driver/node-files.ts";
import { Recorder } from "../../driver/recorder.ts";
import { Store } from "../../driver/store.ts";
import { type Block, type CommandContext, type Context, customMessage, NAME, WAKE_UP } from "./api.ts";
import { readRows } from "./entries.ts";
import type { Fork } from "./fork.ts";
import { carryImages } from "./images.ts";
import { readRecent } from "./live.ts";
import { isFit, lacks } from "./needs.ts";
import { addOverlay } from "./overlay.ts";
import { isInTerminal, situation } from "./situation.ts";
import { seed, switchSession } from "./successor.ts";

/** What the event that started a task lets it do. */
export interface Routes {
  inject?(text: string): void;
  replace?(replacement: Replacement): void;
  reply?(answer: Answer): void;
  /** The agent is between two requests, so the session could be left. */
  mayLeave?: boolean;
}

const DONE = { tag: "done" } as const;
const UNSUPPORTED = { tag: "unsupported" } as const;
const LEVELS: Partial<Record<NoticeKind, "warning" | "error">> = { warning: "warning", failed: "error" };

const driver = new Driver();
const guest = new Recorder(driver);
const store = new Store(nodeFiles, storePath);

/** Tasks that wait for a command's context, by the one-time argument of that command. */
export const awaitingCommand = new Map<string, (ctx: CommandContext) => Promise<void>>();

export const preload = (): void => void driver.preload({ load: loadPolicy });

export const finishRecording = (ctx: Context): Promise<void> =>
  guest.finish(ctx.sessionManager.getSessionId());

/** The routes that are open while no run is under way. */
export function idleRoutes({ api }: Fork, ctx: Context): Routes {
  return {
    inject: (text) => api.sendMessage(customMessage(text)),
    replace(replacement) {
      addOverlay(api, ctx.sessionManager, replacement);
      const { carryOn } = replacement;
      if (carryOn) api.sendMessage(customMessage(carryOn, WAKE_UP), { triggerTurn: true });
    },
    mayLeave: true,
  };
}

export class Task implements Host {
  #fork: Fork;
  #ctx: Context | CommandContext;
  #routes: Routes;
  /** What goes beside the brief of a new session. */
  #images: Block[] = [];
  #ended: Promise<unknown> = Promise.resolve();
  #releaseHandler = (): void => {};

  constructor(fork: Fork, ctx: Context, routes: Routes) {
    this.#fork = fork;
    this.#ctx = ctx;
    this.#routes = routes;
  }

  /** Resolves when the host's handler may return: at the task's end, or once it has stopped the run. */
  run(event: Event): Promise<void> {
    return new Promise((resolve) => {
      this.#releaseHandler = resolve;
      const ended = guest.run(event, this).then(async (isOver) => {
        const text = !isOver && event.tag === "command" && driver.lastFailure;
        if (text) this.#reply({ text, failed: true });
        await this.#outlastRun();
      });
      // A context throws once its session has been left, which must not hold up the host.
      this.#ended = ended.then(resolve, () => resolve());
    });
  }

  /** Has the guest record what is new, unless the host does not save this session. */
  async record(isWorking: boolean, isStopped = false): Promise<void> {
    const session = this.#ctx.sessionManager;
    if (!session.getSessionFile()) return;
    await guest.record(session.getSessionId(), { isWorking, isStopped, process: String(process.pid) }, this);
  }

  load(): Promise<Policy> {
    return loadPolicy();
  }

  async perform(effect: Effect): Promise<Outcome> {
    const [fork, ctx, routes] = [this.#fork, this.#ctx, this.#routes];
    switch (effect.tag) {
      case "describe":
        return { tag: "described", val: await situation(fork, ctx, this.#abilities()) };
      case "read-key":
      case "write-key":
      case "create-key":
      case "list-keys":
      case "remove-key":
        return store.perform(effect);
      case "read-project-settings":
        return readProjectSettings(nodeFiles, ctx.cwd);
      case "read-transcript":
        return readRows(ctx.sessionManager, effect.val);
      case "read-tail":
        return readRecent(ctx.sessionManager, 0);
      case "show-status":
        ctx.ui.setStatus(NAME, effect.val.text || undefined);
        return DONE;
      case "notify":
        if (ctx.hasUI) ctx.ui.notify(effect.val.text, LEVELS[effect.val.kind] ?? "info");
        else console.error(effect.val.text);
        return DONE;
      case "reply":
        this.#reply(effect.val);
        return DONE;
      case "inject":
        routes.inject?.(effect.val.text);
        return routes.inject ? DONE : UNSUPPORTED;
      case "submit":
        fork.api.sendMessage(customMessage(effect.val.text), { triggerTurn: true });
        return DONE;
      case "draft":
        if (!ctx.ui.getEditorText()) ctx.ui.setEditorText(effect.val.text);
        return DONE;
      case "ask-model":
        if (!fork.askModel) return UNSUPPORTED;
        return { tag: "answered", val: { text: await fork.askModel(ctx, effect.val) } };
      case "replace-context":
        routes.replace?.(effect.val);
        return routes.replace ? DONE : UNSUPPORTED;
      case "open-session":
        return this.#open(effect.val);
      case "other":
        return this.#extension(effect.val);
      default:
        return UNSUPPORTED;
    }
  }

  async #extension(extension: Extension): Promise<Outcome> {
    switch (extension.name) {
      case "read-recent":
        return readRecent(this.#ctx.sessionManager, Number(field(extension, "max-bytes")));
      case "carry-images": {
        const [count, label] = [Number(field(extension, "count")), field(extension, "label")];
        this.#images = carryImages(this.#fork.api, this.#ctx.sessionManager, count, label);
        return this.#images.length > 0 ? DONE : { tag: "missing" };
      }
      case "find-process":
        return findProcess(Number(field(extension, "id")));
      case "read-repository-id":
      case "write-repository-id":
        return repositories.perform(this.#ctx.cwd, extension);
      default:
        return UNSUPPORTED;
    }
  }

  #abilities(): Ability[] {
    if (!isFit(this.#fork, this.#ctx)) return [];
    const offers: [Ability, unknown][] = [
      ["show-status", this.#ctx.hasUI],
      ["inject", this.#routes.inject],
      ["submit", this.#routes.mayLeave],
      ["draft", isInTerminal(this.#ctx)],
      ["ask-model", this.#fork.askModel && lacks(this.#fork, this.#ctx).note.length === 0],
      ["replace-context", this.#routes.replace],
      ["open-session", this.#canOpen()],
    ];
    return offers.filter(([, isOffered]) => isOffered).map(([ability]) => ability);
  }

  /** A switch drops queued prompts, and an extension cannot read them to carry them over. */
  #canOpen(): boolean {
    const ctx = this.#ctx;
    if (!this.#routes.mayLeave || ctx.hasPendingMessages()) return false;
    return "newSession" in ctx || this.#fork.interrupter?.(ctx) !== undefined;
  }

  async #open(successor: Successor): Promise<Outcome> {
    if (!this.#canOpen()) return UNSUPPORTED;
    const command = "newSession" in this.#ctx ? this.#ctx : await this.#continueAsCommand();
    const fresh = await switchSession(this.#fork, command);
    if (!fresh) return UNSUPPORTED;
    this.#moveTo(fresh.fork, fresh.ctx);
    return { tag: "opened", val: await seed(fresh.fork, fresh.ctx, successor, this.#images) };
  }

  /** Only a command may open a session, and only after the run, which waits for our handler. */
  #continueAsCommand(): Promise<CommandContext> {
    return new Promise((resolve, reject) => {
      const ticket = crypto.randomUUID();
      awaitingCommand.set(ticket, async (ctx) => {
        awaitingCommand.delete(ticket);
        this.#moveTo(this.#fork, ctx);
        resolve(ctx);
        await this.#ended;
      });
      const interrupt = this.#fork.interrupter?.(this.#ctx);
      interrupt?.(`/${NAME} ${ticket}`).catch((error) => {
        awaitingCommand.delete(ticket);
        reject(error);
      });
      this.#releaseHandler();
    });
  }

  #moveTo(fork: Fork, ctx: CommandContext): void {
    this.#fork = fork;
    this.#ctx = ctx;
    this.#routes = idleRoutes(fork, ctx);
  }

  /** Print mode exits when a command returns, even if that command has started a run. */
  async #outlastRun(): Promise<void> {
    if ("waitForIdle" in this.#ctx && !this.#ctx.hasUI) await this.#ctx.waitForIdle();
  }

  #reply(answer: Answer): void {
    const { text, failed } = answer;
    if (this.#routes.reply) this.#routes.reply(answer);
    else if (text && this.#ctx.hasUI) this.#ctx.ui.notify(text, failed ? "error" : "info");
    else if (text) console.log(text);
  }
}
