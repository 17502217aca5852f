/**
 * The part of Claude Code's mod API that Baton uses, as of 2.1.358. The host publishes no types, but
 * writes them beside a mod that it loads, and a real-host test checks the mod against those.
 */
declare module "claude-code" {
  export interface SessionMessage {
    role: "user" | "assistant";
    text: string;
    toolUses: { tool: string; input: Record<string, unknown> }[];
    toolResults?: { text: string }[];
    uuid?: string;
    handle?: string;
  }

  export interface HttpResponse {
    status: number;
    ok: boolean;
    headers: Record<string, string>;
    text: string;
  }

  export type SessionCompactResult =
    { messages: readonly SessionMessage[]; skip?: undefined } | { skip: string; messages?: undefined };

  interface ContextUsage {
    tokens?: number;
    window: number;
    breakdown?: { autocompactSource: string; autoCompactThreshold?: number; isAutoCompactEnabled: boolean };
  }

  interface FileStat {
    kind: "file" | "dir" | "other";
    size: number;
    isLink: boolean;
    realPath?: string;
  }

  export interface ApiContentBlock {
    type: string;
    [field: string]: unknown;
  }

  type ForkResult = { isAnswered: true; text: string } | { isAnswered: false; reason: string };

  export interface EngineInterface {
    clock: {
      after(ms: number, callback: () => void): { cancel(): void };
      sleep(ms: number): Promise<void>;
    };
    command: {
      register(spec: { name: string; description: string; argumentHint: string }): Promise<unknown>;
      run(args: { command: string; args?: string }): Promise<unknown>;
    };
    env: {
      get(name: string): Promise<string | undefined>;
      set(name: string, value: string | undefined): Promise<{ deny?: string }>;
    };
    fs: {
      copy(from: string, to: string): Promise<void>;
      exists(path: string): Promise<boolean>;
      list(path: string): Promise<{ name: string }[]>;
      read(path: string, range: { as: "bytes"; offset: number; length: number }): Promise<{ base64: string }>;
      remove(path: string): Promise<void>;
      rename(from: string, to: string): Promise<void>;
      stat(path: string, options?: { resolve: true }): Promise<FileStat>;
      write(path: string, text: string, condition: { ifVersion: 0 }): Promise<{ isSet: boolean }>;
    };
    mcp: {
      call(
        server: string,
        tool: string,
        args: object,
      ): Promise<{ isError: boolean; content: { text?: string }[] }>;
    };
    model: {
      fork(request: { prompt: string }, options: { signal: AbortSignal }): Promise<ForkResult>;
    };
    prompt: {
      fill(args: { text: string }): Promise<{ isFilled: boolean }>;
      read(): Promise<{ text: string }>;
      submit(args: { text: string }): Promise<{ drop?: string }>;
    };
    session: {
      append(args: { message: { type: "user"; content: ApiContentBlock[] } }): Promise<{ deny?: string }>;
      id(): Promise<string>;
      info(): Promise<{ transcriptPath: string; state?: { status: "busy" | "waiting" | "idle" } }>;
      load(args: { messages: SessionMessage[] }): Promise<{ skip?: string }>;
      messages(): Promise<SessionMessage[]>;
      messages(args: { as: "api" }): Promise<{ role: "user" | "assistant"; content: ApiContentBlock[] }[]>;
      messages(args: { last: number }): Promise<SessionMessage[] | { deny: string }>;
      model(): Promise<string>;
      root(): Promise<string>;
      surfaces(): Promise<readonly string[]>;
      usage(args?: { breakdown: "summary" }): Promise<{ context: ContextUsage }>;
      version(): Promise<{ version: string }>;
    };
    tool: {
      list(): Promise<{ name: string }[]>;
      register(spec: { name: string; description: string; [trait: string]: unknown }): Promise<unknown>;
    };
    turn: { abort(args: { turnId: string }): Promise<void> };
    ui: {
      invalidate(event: "ui.render"): void;
      log(text: string, options?: { to: "debug" }): void;
      status(text: string | undefined): void;
    };
    wasm: { compile(path: string): Promise<WebAssembly.Module> };
  }

  /** Each event's input, and what its hook answers. */
  interface Events {
    "classic.PreCompact": [{ custom_instructions: string | null }, object];
    "classic.SessionStart": [{ session_title?: string }, object];
    "classic.UserPromptSubmit": [{ session_title?: string }, object];
    "command.run": [
      { args: string },
      { text?: string; context?: string[]; isTextDisplayOnly?: true; exitCode?: number },
    ];
    "http.fetch": [{ url: string; init?: { body?: unknown } }, { value: HttpResponse }];
    "prompt.submit": [{ origin: { kind: string }; turnId?: string; context?: readonly string[] }, object];
    "session.*": [{ messages?: readonly SessionMessage[] }, object];
    "session.append": [{ agentId?: string; message: { type: string; content: ApiContentBlock[] } }, object];
    "session.compact": [
      {
        trigger: "manual" | "auto" | "plugin" | "precompute";
        agentId?: string;
        instructions?: string;
        messages: readonly SessionMessage[];
      },
      SessionCompactResult,
    ];
    "session.end": [{ sessionId: string }, object];
    "session.start": [{ isInteractive: boolean }, object];
    "tool.call": [Record<string, unknown>, { result: string } | { deny: string }];
    "turn.complete": [{ agentId?: string; reason: "answer" | "aborted" | "refusal" | "error" }, object];
    "turn.start": [{ agentId?: string; turnId: string }, object];
  }

  interface Metered {
    readonly event: string;
    readonly budget: { ms: number; remainingMs: number };
    readonly signal: AbortSignal;
  }

  type Hook<Input, Answer> = ($: EngineInterface, e: Input, next: ((e: Input) => Answer) & Metered) => Answer;

  type HookOf<Name extends keyof Events> = Hook<Events[Name][0], Promise<Events[Name][1]>>;

  export interface ModelUsage {
    input_tokens: number;
    output_tokens: number;
    cache_read_input_tokens: number;
    cache_creation_input_tokens: number;
  }

  type StepResult = { usage: ModelUsage | null };

  /** What the host is about to draw, by component. */
  interface Drawn {
    StatusLine: { text: string | null };
    UserMessage: { text: string; isExpanded: boolean };
  }

  export interface On {
    <Component extends keyof Drawn>(
      name: "ui.render",
      matcher: { component: Component },
      hook: Hook<{ props: Drawn[Component] }, Promise<object>>,
    ): void;
    <Name extends keyof Events>(name: Name, hook: HookOf<Name>): void;
    <Name extends keyof Events>(name: Name, matcher: object, hook: HookOf<Name>): void;
    (
      name: "turn.step",
      hook: Hook<{ agentId?: string; index: number; model: string }, AsyncGenerator<unknown, StepResult>>,
    ): void;
  }
}
