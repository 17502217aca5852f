/** The part of the extension API that pi, oh-my-pi and Arcane share. Each variant adds its own. */

export type Block =
  | { type: "text"; text: string }
  | { type: "toolCall"; name: string; arguments: unknown }
  | { type: "image"; data: string }
  | { type: "thinking" | "redactedThinking" };

export interface Message {
  role: string;
  timestamp: number;
  content?: string | Block[];
  customType?: string;
  /** The protocol, provider and model that a reply came from. */
  api?: string;
  provider?: string;
  model?: string;
  /** What a compaction or an abandoned branch leaves. */
  summary?: string;
  /** A shell command that the user ran, and its output. */
  command?: string;
  output?: string;
  excludeFromContext?: boolean;
  usage?: { input: number; output: number; cacheRead: number; cacheWrite: number };
  stopReason?: "stop" | "toolUse" | "length" | "aborted" | "error";
  errorMessage?: string;
}

export type Entry = { id: string; parentId: string | null; timestamp: string } & (
  | { type: "message"; message: Message }
  | { type: "custom_message"; content: string | Block[] }
  | { type: "branch_summary"; summary: string }
  | { type: "custom"; customType: string; data: unknown }
  | { type: "compaction"; firstKeptEntryId: string }
  | { type: "context_edit"; targetId: string; replacement: Pick<Message, "content"> | null }
  | { type: "session_init" }
);

export interface SessionManager {
  getSessionId(): string;
  getSessionFile(): string | undefined;
  getHeader(): object;
  getEntries(): Entry[];
  getEntry(id: string): Entry | undefined;
  getLeafEntry(): Entry | undefined;
}

export interface Model {
  id: string;
  provider: string;
  baseUrl: string;
  contextWindow: number;
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  model: Model | undefined;
  modelRegistry: { find(provider: string, id: string): Model | undefined };
  sessionManager: SessionManager;
  ui: {
    notify(text: string, level: "info" | "warning" | "error"): void;
    setStatus(key: string, text: string | undefined): void;
    getEditorText(): string;
    setEditorText(text: string): void;
  };
  abort(): void;
  isIdle(): boolean;
  hasPendingMessages(): boolean;
}

export interface CommandContext extends Context {
  waitForIdle(): Promise<void>;
  newSession(options: {
    parentSession: string | undefined;
    /** Only pi calls this, and only there is the old context stale afterwards. */
    withSession(ctx: CommandContext): Promise<void>;
  }): Promise<{ cancelled: boolean }>;
}

export interface CustomMessage {
  customType: string;
  content: string | Block[];
  display: boolean;
}

export interface Tool<Input> {
  name: string;
  label: string;
  description: string;
  parameters: object;
  loadMode: "essential";
  execute(
    id: string,
    input: Input,
    signal: unknown,
    onUpdate: unknown,
    ctx: Context,
  ): Promise<{ content: Block[] }>;
}

export interface Api {
  on<Event>(name: string, handler: (event: Event, ctx: Context) => unknown): void;
  registerCommand(
    name: string,
    command: { description: string; handler(line: string, ctx: CommandContext): Promise<void> },
  ): void;
  registerTool<Input>(tool: Tool<Input>): void;
  appendEntry(customType: string, data: unknown): void;
  sendMessage(message: CustomMessage, options?: { triggerTurn: boolean }): void;
  setModel(model: Model): Promise<boolean>;
  getThinkingLevel(): string | undefined;
  setThinkingLevel(level: string): void;
  /** Arcane has no session names. */
  getSessionName?(): string | undefined;
  setSessionName?(name: string): unknown;
}

/** The name of Baton's command, its status and the entries that it adds to a session. */
export const NAME = "baton";
export const RECALL_TOOL = "baton_recall";
/** The type of a message that starts a run again after a handoff. */
export const WAKE_UP = `${NAME}-carry-on`;

export function customMessage(content: string | Block[], customType = NAME): CustomMessage {
  return { customType, content, display: true };
}

export function userMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text }], timestamp: Date.now() };
}
