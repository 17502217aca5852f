/** Opens a fresh session, which only a command may do. */

import type { Opening, Successor } from "baton-context/driver";
import { type Handlers, type Task, Unsupported } from "baton-context/driver";
import { type Block, type CommandContext, type Context, customMessage, NAME } from "./api.ts";
import { carryImages } from "./images.ts";
import { hostOf, whileIdle } from "./session.ts";
import { profile } from "./situation.ts";
import type { Interrupt, Variant } from "./variant.ts";

/** A running `/baton`. Its handles are replaced when it switches sessions, since pi's old ones then throw. */
export interface Command {
  variant: Variant;
  ctx: CommandContext;
}

/** Tasks that wait to go on inside a command, by the one-time argument of that command. */
export const awaitingCommand = new Map<string, (command: Command) => Promise<void>>();

let newestVariant: Variant;

/** pi loads its extensions anew for each session. */
export function noteLoaded(variant: Variant): void {
  newestVariant = variant;
}

/** The handlers by which an event between two requests can leave its session. */
export function leavingRun(variant: Variant, ctx: Context): Handlers {
  const interrupt = variant.interrupter?.(ctx);
  return interrupt ? leaving(variant, ctx, (task) => becomeCommand(interrupt, task)) : {};
}

/** The same for a command, while no run is under way. */
export function leavingBy(command: Command): Handlers {
  return leaving(command.variant, command.ctx, async () => command);
}

function leaving(variant: Variant, ctx: Context, commandFor: (task: Task) => Promise<Command>): Handlers {
  let images: Block[] = [];
  return {
    carryImages(request) {
      images = carryImages(variant.api, ctx.sessionManager, request);
      return images.length > 0;
    },
    async openSession(successor, task) {
      // A prompt may have been queued since `describe`.
      if (ctx.hasPendingMessages()) throw new Unsupported();
      const command = await commandFor(task);
      const { cancelled } = await command.ctx.newSession({
        parentSession: command.ctx.sessionManager.getSessionFile(),
        withSession: async (fresh) => void Object.assign(command, { variant: newestVariant, ctx: fresh }),
      });
      continueIn(command, task);
      if (cancelled) throw new Unsupported();
      return seed(command, successor, images);
    },
  };
}

/** Stops the run, which waits for the task's event, and has the host run a command that lasts as long as the task. */
function becomeCommand(interrupt: Interrupt, task: Task): Promise<Command> {
  return new Promise((resolve, reject) => {
    const ticket = crypto.randomUUID();
    awaitingCommand.set(ticket, (command) => {
      awaitingCommand.delete(ticket);
      continueIn(command, task);
      resolve(command);
      return task.ended;
    });
    interrupt(`/${NAME} ${ticket}`).catch((error) => {
      awaitingCommand.delete(ticket);
      reject(error);
    });
    task.release();
  });
}

function continueIn({ variant, ctx }: Command, task: Task): void {
  task.continueOn({ ...hostOf(variant, ctx), ...whileIdle(variant, ctx) });
}

async function seed(
  { variant: { api }, ctx }: Command,
  successor: Successor,
  images: Block[],
): Promise<Opening> {
  api.sendMessage(customMessage(successor.brief));
  if (images.length > 0) api.sendMessage(customMessage(images));
  await api.setSessionName?.(successor.title);
  // pi falls back to the model and level that it was started with. The others keep both.
  const { provider = "", model: id = "", thinking } = successor.profile;
  const model = ctx.modelRegistry.find(provider, id);
  if (model && (ctx.model?.provider !== provider || ctx.model.id !== id)) await api.setModel(model);
  if (thinking && api.getThinkingLevel() !== thinking) api.setThinkingLevel(thinking);
  const session = ctx.sessionManager.getSessionId();
  return { session, profile: profile(api, ctx), prompted: false, extra: [] };
}
