/** What an adapter supplies to a `Session`. */

import type { Store } from "../store.ts";
import type {
  Answer,
  Audience,
  Notice,
  Opening,
  Policy,
  Profile,
  Question,
  Reading,
  Replacement,
  Span,
  Successor,
  Transcript,
} from "./component.ts";
import type { HostFacts, ImageRequest } from "./extensions.ts";
import type { Files, Rows } from "./files.ts";
import type { Step } from "./recent.ts";

export type Awaitable<T> = T | Promise<T>;

/** What the host runs on. `nodeMachine` gives the usual one. */
export interface Machine {
  /** Makes an instance of the guest. Called for the first task, and for the first after a trap. */
  load(): Promise<Policy>;
  store(): Awaitable<Store>;
  after(delayMs: number, callback: () => void): { cancel(): void };
  /** Without these, a session has no `.baton.json` and no repository, and cannot export or take a file. */
  files?: Files;
  home?(): Awaitable<string | undefined>;
  /** The environment's variables. Only those that start with `BATON_` reach the guest. */
  environment?(): Awaitable<Readonly<Record<string, string | undefined>>>;
  /** With this and `isAlive`, Baton tells a session that still runs from one that was killed. */
  processId?(): Awaitable<number | undefined>;
  isAlive?(processId: number): Awaitable<boolean>;
  /** Notes, for debugging, a failure that the user need not be told of. */
  log?(text: string): void;
}

/** A host, as one session sees it. It is spread, so it must be a plain object. */
export interface Host extends Handlers {
  machine: Machine;
  /** The session's working folder. */
  folder(): Awaitable<string>;
  describe(task: Task): Awaitable<Description>;
  /** Asked before each recording, and may wait until the host has written its rows. True by default. */
  isSaved?(): Awaitable<boolean>;
}

/** What only the host knows of a `situation`, as things stand now. */
export interface Description extends HostFacts {
  audience: Audience;
  title?: string;
  transcript?: Transcript;
  profile?: Profile;
  reading?: Reading;
  injectLimit?: number;
  recallTool?: string;
  /** True for each handler that is supplied, but would not work at this moment. */
  unavailable?: { [Name in keyof Handlers]?: boolean };
}

/**
 * One handler for each effect that the host performs; `wit/baton.wit` says what each must do. The handlers that are
 * there are the host's abilities. If one throws, its effect has `failed`, unless it throws `Unsupported`.
 */
export interface Handlers {
  /** Undefined if there are no rows yet. */
  readTranscript?(span: Span, task: Task): Awaitable<Rows | undefined>;
  /**
   * The live context, newest first, for `read-tail` and `read-recent`. The session takes steps back to the agent's
   * last message, and further while they fit in `maxBytes`, which is 0 for `read-tail`.
   */
  liveSteps?(maxBytes: number, task: Task): Awaitable<Iterable<Step>>;
  notify?(notice: Notice, task: Task): unknown;
  reply?(answer: Answer, task: Task): unknown;
  showStatus?(text: string, task: Task): unknown;
  inject?(text: string, task: Task): unknown;
  submit?(prompt: string, task: Task): unknown;
  draft?(text: string, task: Task): unknown;
  askModel?(question: Question, task: Task): Awaitable<string>;
  replaceContext?(replacement: Replacement, task: Task): unknown;
  requestCompaction?(task: Task): unknown;
  /** Undefined puts back the host's own trigger. Returns the nearest count that the host allows. */
  moveTrigger?(tokens: number | undefined, task: Task): Awaitable<number | undefined>;
  openSession?(successor: Successor, task: Task): Awaitable<Opening | "proposed">;
  /** False if those images cannot follow the brief. */
  carryImages?(request: ImageRequest, task: Task): Awaitable<boolean>;
  /** Also called with `isClaimed: false` when the session ends or the guest stops. */
  claimCompaction?(claim: { isClaimed: boolean }): unknown;
}

/** The guest's work on one event. */
export interface Task {
  /**
   * Lets the event's call return, and the session's next event start, while this task goes on. A handler must do
   * this before it waits for anything that the host does only after its hook, or that sends another event.
   */
  release(): void;
  readonly isReleased: boolean;
  /** Resolves at the task's end, released or not. */
  readonly ended: Promise<void>;
  /** Performs the task's remaining effects on this host, as after a move to another session. */
  continueOn(host: Host): void;
}

/** Thrown by a handler that finds that the host cannot do this, or not now. The guest takes its next best route. */
export class Unsupported extends Error {}
