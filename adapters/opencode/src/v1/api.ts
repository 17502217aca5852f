/** The part of OpenCode 1's plugin API that Baton uses, as of 1.19.5. */

import type { ModelRef } from "../profile.ts";
import type { ModelLimit, Tokens } from "../usage.ts";

export interface ModelChoice {
  providerID: string;
  modelID: string;
}

export interface Info {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  time: { created: number; completed?: number };
  /** Of a reply, the user's message that it answers. */
  parentID?: string;
  /** `true` on the reply that is the host's summary. On a user's message it holds diffs. */
  summary?: unknown;
  finish?: string;
  tokens?: Tokens;
  error?: { name: string; data?: { message?: string; statusCode?: number } };
}

/** Where a handoff cut the context. Both figures are messages' creation times, which a fork keeps. */
export interface Cut {
  keepFrom: number;
  lastSeen: number;
  images?: CarriedImages;
}

/** The last `count` images of the prompts from that time on go beside the brief. */
export interface CarriedImages {
  label: string;
  count: number;
  from: number;
}

/** What Baton notes on a part. The host stores it, and never sends it to a model. */
export interface Marks {
  /** The part's text is a brief. */
  cut?: Cut;
  /** The part only serves to start a run. */
  isWakeUp?: true;
  /** What the user typed, if the part is a command's expanded template. */
  command?: string;
}

/** A part before the host has given it a place. */
export interface Draft {
  type: string;
  text?: string;
  /** The user did not type it, and is not shown it. */
  synthetic?: boolean;
  /** The model is not sent it. */
  ignored?: boolean;
  /** On a reply's parts, it holds the provider's notes. */
  metadata?: { baton?: Marks; compaction_continue?: boolean };
}

export interface Part extends Draft {
  id: string;
  sessionID: string;
  messageID: string;
  tool?: string;
  state?: { status: string; input: unknown; output?: string; error?: string; attachments?: Part[] };
  mime?: string;
  tokens?: Tokens;
  auto?: boolean;
  overflow?: boolean;
  tail_start_id?: string;
}

export interface Message {
  info: Info;
  parts: Part[];
}

export interface SessionInfo {
  id: string;
  /** Only a subagent's session has one. */
  parentID?: string;
  directory: string;
  title: string;
  agent?: string;
  model?: ModelRef;
  permission?: unknown[];
  /** The user has undone this message and all later ones. They are deleted at the next prompt. */
  revert?: { messageID: string; partID?: string };
}

export interface Prompt {
  agent?: string;
  model?: ModelChoice;
  variant?: string;
  noReply?: true;
  parts: Draft[];
}

export interface Config {
  command?: Record<string, { template: string; description: string }>;
  compaction?: { auto?: boolean; reserved?: number };
}

/** With the type `retry`, it has the provider's error and the time of the next attempt. */
export interface Status {
  type: string;
  message?: string;
  next?: number;
}

export type HostEvent =
  | { type: "session.status"; properties: { sessionID: string; status: Status } }
  | { type: "session.updated" | "session.deleted"; properties: { info: SessionInfo } }
  | { type: "message.part.updated"; properties: { part: Part } };

type Call<Data = unknown> = (options: {
  url?: string;
  path?: { id: string };
  query?: object;
  body?: object;
  throwOnError: true;
}) => Promise<{ data: Data }>;

export interface Client {
  /** The client has no method that writes a part, or that gives the host's version. */
  _client?: { get: Call<{ version: string }>; patch: Call };
  app: { log: Call };
  config: { providers: Call<{ providers: { id: string; models: Record<string, { limit: ModelLimit }> }[] }> };
  session: {
    abort: Call;
    create: Call<SessionInfo>;
    delete: Call;
    get: Call<SessionInfo>;
    messages: Call<Message[]>;
    prompt: Call;
    promptAsync: Call;
  };
  tui: { publish: Call; showToast: Call };
}

type Hook<Input, Output> = (input: Input & { sessionID: string }, output: Output) => Promise<void>;

export interface Hooks {
  config(config: Config): Promise<void>;
  /** The host does not wait for it. */
  event(input: { event: HostEvent }): Promise<void>;
  dispose(): Promise<void>;
  tool: Record<
    string,
    {
      description: string;
      args: object;
      execute(args: Record<string, unknown>, context: { sessionID: string }): Promise<string>;
    }
  >;
  "tool.definition"(input: { toolID: string }, output: { jsonSchema?: object }): Promise<void>;
  "tool.execute.before": Hook<object, object>;
  "command.execute.before": Hook<{ command: string; arguments: string }, { parts: Draft[] }>;
  "chat.message": Hook<object, { message: Info; parts: Part[] }>;
  "experimental.chat.messages.transform"(input: object, output: { messages: Message[] }): Promise<void>;
  "experimental.session.compacting": Hook<object, { prompt?: string }>;
  "experimental.text.complete": Hook<object, { text: string }>;
  "experimental.compaction.autocontinue": Hook<{ overflow: boolean }, { enabled: boolean }>;
}
