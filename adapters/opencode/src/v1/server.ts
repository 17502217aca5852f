/** Baton as a plugin of the server of OpenCode 1 or Kilo. */

import { RECALL_PROPERTIES, wording } from "baton-context/driver";
import { toolResult } from "../display.ts";
import { NAME, RECALL_TOOL } from "../names.ts";
import type { Client, Hooks, HostEvent } from "./api.ts";
import { Conversation } from "./conversation.ts";
import { Instance } from "./instance.ts";
import { isTyped } from "./messages.ts";

/** The host runs the shell snippets in a command's text. This one names a word that no line has, so it stays empty. */
const EMPTY_TEMPLATE = "$99999";

export async function server({ client }: { client: Client }): Promise<Hooks> {
  const instance = new Instance(client);
  const { backend, busy, sideRequests, trigger } = instance;
  const conversations = new Map<string, Conversation>();
  const subagents = new Set<string>();
  /** For each session, the message from which the user has undone it. */
  const reverts = new Map<string, string | undefined>();

  /** Undefined for a subagent, which is left to the host. */
  async function follow(id: string): Promise<Conversation | undefined> {
    if (!conversations.has(id) && !subagents.has(id)) {
      if ((await backend.session(id)).parentID) subagents.add(id);
      else if (!conversations.has(id)) conversations.set(id, new Conversation(instance, id));
    }
    return conversations.get(id);
  }

  /** A hook that throws would end the user's run. */
  function contained<Arguments extends unknown[]>(hook: (...given: Arguments) => unknown) {
    return async (...given: Arguments): Promise<void> => {
      try {
        await hook(...given);
      } catch (error) {
        await backend.log(error);
      }
    };
  }

  async function onEvent({ type, properties }: HostEvent): Promise<void> {
    if (type === "message.part.updated") {
      conversations.get(properties.part.sessionID)?.partUpdated(properties.part);
    } else if (type === "session.status" && properties.status.type !== "idle") {
      busy.add(properties.sessionID);
      if (properties.status.type === "retry")
        await conversations.get(properties.sessionID)?.awaitsRetry(properties.status);
    } else if (type === "session.status") {
      busy.delete(properties.sessionID);
      trigger.release();
      await conversations.get(properties.sessionID)?.stopped();
    } else if (type === "session.updated") {
      const { id, revert } = properties.info;
      if (reverts.get(id) === revert?.messageID) return;
      reverts.set(id, revert?.messageID);
      await (await follow(id))?.reverted();
    } else if (type === "session.deleted") {
      const session = conversations.get(properties.info.id);
      for (const known of [conversations, subagents, busy, reverts]) known.delete(properties.info.id);
      await session?.ended();
    }
  }

  const answerCommand = contained(async (id: string, line: string) => {
    const session = (await follow(id)) ?? new Conversation(instance, id);
    await session.command(line);
  });

  return {
    config: contained((config) => {
      trigger.config = config;
      const command = { template: EMPTY_TEMPLATE, description: wording.command_description };
      config.command = { ...config.command, [NAME]: command };
    }),
    event: contained(({ event }) => onEvent(event)),
    // A headless run exits as soon as this returns.
    dispose: contained(() => Promise.all([...conversations.values()].map((session) => session.settled()))),

    tool: {
      [RECALL_TOOL]: {
        description: wording.recall_description,
        args: RECALL_PROPERTIES,
        async execute(input, { sessionID }) {
          const session = conversations.get(sessionID) ?? new Conversation(instance, sessionID);
          return toolResult(await session.recall(input));
        },
      },
    },
    // The host would make both arguments required.
    "tool.definition": contained(({ toolID }, output) => {
      if (toolID === RECALL_TOOL) output.jsonSchema = { type: "object", properties: RECALL_PROPERTIES };
    }),
    "tool.execute.before": contained(
      ({ sessionID }) => sideRequests.has(sessionID) && sideRequests.stop(sessionID),
    ),

    async "command.execute.before"({ command, sessionID, arguments: line }, { parts }) {
      if (command === NAME) {
        await answerCommand(sessionID, line);
        // Nothing else keeps the host from sending a command to the model.
        throw new Error(`/${NAME} has been answered`);
      }
      const template = parts.find(({ type }) => type === "text");
      if (template)
        template.metadata = { ...template.metadata, baton: { command: `/${command} ${line}`.trim() } };
    },
    "chat.message": contained(async ({ sessionID }, { message, parts }) => {
      if (!parts.some(isTyped)) return;
      trigger.release();
      await (await follow(sessionID))?.prompted(message, parts);
    }),
    "experimental.chat.messages.transform": contained(async (_, { messages }) => {
      trigger.release();
      const id = messages[0]?.info.sessionID;
      if (id && sideRequests.has(id)) await sideRequests.beforeRequest(id, messages);
      else if (id) await (await follow(id))?.beforeRequest(messages);
    }),

    "experimental.session.compacting": contained(async ({ sessionID }, output) => {
      if (sideRequests.has(sessionID)) await sideRequests.stop(sessionID);
      const session = await follow(sessionID);
      if (await session?.compacting()) output.prompt = wording.no_summary_needed;
    }),
    "experimental.text.complete": contained(({ sessionID }, output) =>
      conversations.get(sessionID)?.textCompleted(output),
    ),
    "experimental.compaction.autocontinue": contained(({ sessionID, overflow }, output) => {
      if (!overflow && conversations.get(sessionID)?.waitsAfterCompaction()) output.enabled = false;
    }),
  };
}
