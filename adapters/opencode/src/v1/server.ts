/** Baton as a plugin of OpenCode's server. */

import { wording } from "../../../driver/component.ts";
import { RECALL_PROPERTIES, recallLine } from "../../../driver/rules.ts";
import { NAME, RECALL_TOOL } from "../names.ts";
import type { Client, Hooks, HostEvent } from "./api.ts";
import { Instance } from "./instance.ts";
import { isTyped } from "./messages.ts";
import { Session } from "./session.ts";

/** The host runs the shell snippets in a command's text. This one names a word that no line has, so it stays empty. */
const EMPTY_TEMPLATE = "$99999";

export async function server({ client }: { client: Client }): Promise<Hooks> {
  const instance = new Instance(client);
  const { backend, busy, sideRequests, trigger } = instance;
  const sessions = new Map<string, Session>();
  const subagents = new Set<string>();
  /** For each session, the message from which the user has undone it. */
  const reverts = new Map<string, string | undefined>();

  /** Undefined for a subagent, which is left to the host. */
  async function follow(id: string): Promise<Session | undefined> {
    if (!sessions.has(id) && !subagents.has(id)) {
      if ((await backend.session(id)).parentID) subagents.add(id);
      else if (!sessions.has(id)) sessions.set(id, new Session(instance, id));
    }
    return sessions.get(id);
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
      sessions.get(properties.part.sessionID)?.partUpdated(properties.part);
    } else if (type === "session.status" && properties.status.type !== "idle") {
      busy.add(properties.sessionID);
    } else if (type === "session.status") {
      busy.delete(properties.sessionID);
      trigger.release();
      const session = sessions.get(properties.sessionID);
      session?.inTurn(() => session.stopped());
    } else if (type === "session.updated") {
      const { id, revert } = properties.info;
      if (reverts.get(id) === revert?.messageID) return;
      reverts.set(id, revert?.messageID);
      const session = await follow(id);
      session?.inTurn(() => session.reverted());
    } else if (type === "session.deleted") {
      const session = sessions.get(properties.info.id);
      session?.inTurn(() => session.ended());
      for (const known of [sessions, subagents, busy, reverts]) known.delete(properties.info.id);
    }
  }

  const answerCommand = contained(async (id: string, line: string) => {
    const session = (await follow(id)) ?? new Session(instance, id);
    await session.inTurn(() => session.command(line));
  });

  return {
    config: contained((config) => {
      trigger.config = config;
      const command = { template: EMPTY_TEMPLATE, description: wording.command_description };
      config.command = { ...config.command, [NAME]: command };
    }),
    event: contained(({ event }) => onEvent(event)),
    // A headless run exits as soon as this returns.
    dispose: contained(() =>
      Promise.all([...sessions.values()].map((session) => session.inTurn(async () => {}))),
    ),

    tool: {
      [RECALL_TOOL]: {
        description: wording.recall_description,
        args: RECALL_PROPERTIES,
        execute: (input, { sessionID }) =>
          (sessions.get(sessionID) ?? new Session(instance, sessionID)).recall(recallLine(input)),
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
      const session = await follow(sessionID);
      await session?.inTurn(() => session.prompted(message, parts));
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
      if (await session?.inTurn(() => session.compacting())) output.prompt = wording.no_summary_needed;
    }),
    "experimental.text.complete": contained(({ sessionID }, output) =>
      sessions.get(sessionID)?.textCompleted(output),
    ),
    "experimental.compaction.autocontinue": contained(({ sessionID, overflow }, output) => {
      if (!overflow && sessions.get(sessionID)?.waitsAfterCompaction()) output.enabled = false;
    }),
  };
}
