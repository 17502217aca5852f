/** Baton as a plugin of OpenCode 2's server. */

import { Guest, RECALL_PROPERTIES, wording } from "baton-context/driver";
import { nodeMachine } from "baton-context/driver/node";
import { toolResult } from "../display.ts";
import { NAME, RECALL_TOOL } from "../names.ts";
import { type Context, EVENTS, type HostEvent, type Request } from "./api.ts";
import { Callers } from "./callers.ts";
import { hostsRevive, shaped } from "./context.ts";
import { Conversation } from "./conversation.ts";
import { openHistory } from "./database.ts";
import type { Instance, Runtime } from "./instance.ts";
import { Limits } from "./limits.ts";
import { connectTerminals } from "./terminals.ts";

type Cleanup = () => Promise<void>;

export async function setup(context: Context): Promise<Cleanup> {
  const history = await contained(() => openHistory(context.app.channel));
  return attach(context, {
    history,
    revive: await hostsRevive(),
    isService: process.argv.includes("--service"),
  });
}

export async function attach(context: Context, runtime: Runtime): Promise<Cleanup> {
  const [guest, callers, limits] = [new Guest(), new Callers(context), new Limits(context)];
  guest.preload(nodeMachine());
  const terminals = await connectTerminals(context);
  const instance: Instance = { ...runtime, context, guest, callers, limits, terminals };
  const conversations = new Map<string, Conversation>();

  /** Undefined for a subagent, which is left to the host, and for a session in another folder. */
  async function follow(sessionID: string): Promise<Conversation | undefined> {
    const { parentID, location } = await context.session.get({ sessionID });
    if (parentID || location.directory !== context.location.directory) return undefined;
    if (!conversations.has(sessionID)) conversations.set(sessionID, new Conversation(instance, sessionID));
    return conversations.get(sessionID);
  }

  /** For a command or a call, which a subagent gets an answer to as well. */
  async function conversationFor(sessionID: string): Promise<Conversation> {
    return (await follow(sessionID)) ?? new Conversation(instance, sessionID);
  }

  /** An earlier handoff stands whether or not the guest works, also in a subagent that has a copy of it. */
  function withContext<Given extends Request, Result>(
    request: Given,
    hook: (followed: Conversation) => Result,
  ) {
    return contained(async () => {
      request.messages = shaped(request, runtime.revive);
      const conversation = await follow(request.sessionID);
      return conversation && hook(conversation);
    });
  }

  async function onEvent({ type, data }: HostEvent): Promise<void> {
    if (type === "session.deleted") {
      const conversation = conversations.get(data.sessionID);
      conversations.delete(data.sessionID);
      return conversation?.ended();
    }
    // Nothing may be awaited before a run's start or end is noted, or a later hook could overtake it.
    const known = conversations.get(data.sessionID);
    switch (type) {
      case "session.execution.started":
        return known?.started();
      case "session.tool.called":
        return known?.calledTool();
      case "session.execution.succeeded":
        return known?.runEnded({});
      case "session.execution.failed":
        return known?.runEnded({ isCutOff: true, error: data.error });
      case "session.execution.interrupted":
        return known?.runEnded({ isCutOff: true, isStopped: data.reason === "user" });
      case "session.revert.staged":
      case "session.revert.cleared":
      case "session.shell.ended":
        return (await follow(data.sessionID))?.changedByUser();
    }
  }

  const { session } = context;
  await context.shell.hook("create.before", (launch) => callers.beforeShell(launch));
  await session.hook("prompt", (prompt) =>
    contained(async () => (await follow(prompt.sessionID))?.prompted(prompt)),
  );
  await session.hook("context", (request) => withContext(request, (each) => each.beforeRequest(request)));
  await session.hook("generate", (request) =>
    withContext(request, (each) => each.beforeSideRequest(request)),
  );
  await session.hook("compaction", async (request) => {
    const mayGoOn = await withContext(request, (each) => each.compacting(request));
    // No run waits for a summary in the background. The host drops it, and asks again when it does compact.
    if (mayGoOn === false) throw new Error("Baton will answer this compaction when it is due");
  });
  await session.hook("experimental.idle", ({ sessionID }) =>
    contained(async () => (await follow(sessionID))?.finished()),
  );

  await context.tool.transform((tools) =>
    tools.add({
      name: RECALL_TOOL,
      description: wording.recall_description,
      input: { type: "object", properties: RECALL_PROPERTIES },
      options: { codemode: false },
      execute: async (input, { sessionID }) => ({
        content: toolResult(await (await conversationFor(sessionID)).recall(input)),
      }),
    }),
  );
  await context.command.transform((commands) =>
    commands.add({
      name: NAME,
      description: wording.command_description,
      async execute({ sessionID, prompt }) {
        const answer = await (await conversationFor(sessionID)).command(prompt.text);
        if (!answer?.text) return;
        // Other clients show a command's text only as its failure. The host's own `/goal` answers that way too.
        if (!terminals.isShowing(sessionID)) throw new Error(answer.text);
        await terminals.send("answer", { session: sessionID, ...answer });
      },
    }),
  );

  const handling = new Set<Promise<unknown>>();
  void contained(async () => {
    for await (const event of context.event.subscribe({ types: EVENTS })) {
      const handled: Promise<unknown> = contained(() => onEvent(event)).then(() => handling.delete(handled));
      handling.add(handled);
    }
  });
  return async () => {
    await Promise.all(handling);
    await Promise.all(
      [...conversations.values()].map((conversation) => contained(() => conversation.ended())),
    );
    runtime.history?.close();
  };
}

/** A hook that throws would end the user's run. */
async function contained<Result>(work: () => Promise<Result>): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (error) {
    console.error(`${NAME}:`, error);
    return undefined;
  }
}
