/** The part of OpenCode 2's plugin API that Baton uses, as of 2.2.5. */

import type { ModelRef } from "../profile.ts";
import type { ProviderNotes } from "../thinking.ts";
import type { ModelLimit } from "../usage.ts";

/** A part of a message, in the form in which it is sent to a model. */
export interface Part {
  type: string;
  text?: string;
  /** Of a call, the tool and its arguments. */
  name?: string;
  input?: unknown;
  result?: { type: string; value: unknown };
  /** An instance of a class of the host's. As JSON, it has its type under `source`. */
  media?: { mediaType?: string };
  providerMetadata?: ProviderNotes;
}

/** A message in that form. The host checks its class, and those of its parts. */
export interface Message {
  id?: string;
  role: "system" | "user" | "assistant" | "tool";
  content: Part[];
  /** That of the stored message. A prompt always has it, and text that the host added has none. */
  metadata?: { baton?: Marks };
}

/** What Baton notes on a stored message. The host never sends it to a model. */
export interface Marks {
  /** On a prompt: Baton's texts, which go before it. */
  added?: string[];
  /** On a compaction that Baton answered. */
  handoff?: Handoff;
}

export interface Handoff {
  /** The new context: the brief, any images, and the steps that were kept. */
  messages: Message[];
  /** The model for which the kept steps hold their provider's notes. */
  model: ModelRef;
  /** The text with which Baton had the host go on. */
  wakeUp?: string;
}

export interface SessionInfo {
  id: string;
  /** Only a subagent's session has one. */
  parentID?: string;
  title?: string;
  location: Location;
  model?: ModelRef;
  metadata?: { baton?: SessionMarks };
  /** The user has undone this message and all later ones. They are deleted at the next prompt. */
  revert?: { messageID: string };
}

export interface SessionMarks {
  /** Baton's texts that wait for the next prompt. */
  waiting?: string[];
  /** The `BATON_` variables of the latest command that opened the session. */
  variables?: Record<string, string>;
}

export interface Location {
  directory: string;
}

export interface Request {
  sessionID: string;
  model: ModelRef;
  messages: Message[];
}

export interface CompactionRequest extends Request {
  /** With this, the host asks no model for a summary. */
  result?: { summary: string; metadata: { keepID: string; baton: Marks } };
}

export interface PromptRequest {
  sessionID: string;
  prompt: { text: string };
  metadata?: { baton?: Marks };
}

export interface SessionHooks {
  prompt: PromptRequest;
  context: Request;
  generate: Request;
  compaction: CompactionRequest;
  /** The agent has finished. It is not called after a failure or an interruption. */
  "experimental.idle": { sessionID: string };
}

export interface HostError {
  message: string;
  status?: number;
}

export const EVENTS = [
  "session.execution.started",
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
  "session.tool.called",
  "session.revert.staged",
  "session.revert.cleared",
  "session.shell.ended",
  "session.deleted",
] as const;

export interface HostEvent {
  type: (typeof EVENTS)[number];
  data: { sessionID: string; error?: HostError; reason?: string };
}

export interface Tool {
  name: string;
  description: string;
  input: object;
  /** A tool that is left in code mode can be called only from a script. */
  options: { codemode: false };
  execute(input: Record<string, unknown>, context: { sessionID: string }): Promise<{ content: string }>;
}

export interface Command {
  name: string;
  description: string;
  execute(invocation: { sessionID: string; prompt: { text: string } }): Promise<void>;
}

export interface ShellLaunch {
  command: string;
  env: Record<string, string | undefined>;
}

type Transform<Item> = (edit: (editor: { add(item: Item): void }) => void) => Promise<unknown>;
type Call<Input = object, Output = unknown> = (input: Input & { sessionID: string }) => Promise<Output>;

export interface Context {
  app: { version: string; channel: string };
  location: Location;
  command: { transform: Transform<Command> };
  event: { subscribe(options: { types: typeof EVENTS }): AsyncIterable<HostEvent> };
  model: { list(): Promise<{ data: (ModelRef & { limit: ModelLimit })[] }> };
  rpc: {
    register(
      definition: object,
      methods: Record<string, (input: never) => Promise<unknown>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>;
  };
  session: {
    hook<Name extends keyof SessionHooks>(
      name: Name,
      hook: (input: SessionHooks[Name]) => Promise<void>,
    ): Promise<unknown>;
    get: Call<object, SessionInfo>;
    /** Replaces all of the metadata. */
    update: Call<{ metadata: object }>;
    prompt: Call<{ text: string }>;
    /** Starts a turn with text that the user did not type. */
    synthetic: Call<{ text: string }>;
    /** The compaction waits for the end of the step that is under way. */
    compact: Call;
    generate: Call<{ prompt: string }, { text: string }>;
  };
  shell: { hook(name: "create.before", hook: (launch: ShellLaunch) => void): Promise<unknown> };
  tool: { transform: Transform<Tool>; list(): Promise<Pick<Tool, "name" | "execute">[]> };
}
