/** A small host that writes the neutral transcript, with a clock that the test turns. */

import type { Message } from "../src/driver/component.ts";
import { Guest, type Host, Session } from "../src/driver/index.ts";
import { nodeMachine } from "../src/driver/node.ts";
import { scratch } from "./scratch.ts";

export const FULL = { counted: 195_000, window: 200_000, wall: 196_000 };

export class Agent {
  readonly folders = scratch();
  readonly guest = new Guest();
  readonly notices: string[] = [];
  readonly host: Host;
  readonly #rows: object[] = [{ baton: 1, cwd: this.folders.project }];
  readonly #messages: Message[] = [];
  readonly timers = new Set<() => void>();

  constructor(variables: Record<string, string> = {}) {
    this.host = {
      machine: {
        ...nodeMachine({ BATON_HOME: this.folders.store, ...variables }),
        after: (_, callback) => {
          this.timers.add(callback);
          return { cancel: () => this.timers.delete(callback) };
        },
      },
      folder: () => this.folders.project,
      describe: () => ({
        name: "agent",
        audience: "interactive",
        transcript: { name: "rows", byRow: true },
        reading: { window: FULL.window, wall: FULL.wall },
      }),
      readTranscript: ({ position, maxBytes }) => {
        let [next, text] = [Number(position), ""];
        while (next < this.#rows.length && text.length < maxBytes)
          text += `${JSON.stringify(this.#rows[next++])}\n`;
        return { bytes: Buffer.from(text), next, isLast: next === this.#rows.length };
      },
      liveSteps: () => this.#messages.toReversed().map((message) => ({ entries: [message], images: 0 })),
      notify: ({ text }) => this.notices.push(text),
    };
  }

  session(changes: Partial<Host> = {}, id = "one"): Session {
    return new Session(this.guest, id, { ...this.host, ...changes });
  }

  /** Adds a turn. */
  talk(prompt = "Fix the importer.", reply = "It is fixed."): this {
    this.#rows.push({ kind: "user", text: prompt }, { kind: "agent", text: reply });
    this.#messages.push({ role: "user", text: prompt, calls: 0, results: 0 });
    this.#messages.push({ role: "agent", text: reply, calls: 0, results: 0 });
    return this;
  }

  /** Fires the timers that are set, and says how many there were. */
  tick(): number {
    const due = [...this.timers];
    this.timers.clear();
    for (const callback of due) callback();
    return due.length;
  }
}

/** A point at which a handler waits until the test lets it go. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const state = {
    isReached: false,
    open,
    pass() {
      state.isReached = true;
      return opened;
    },
  };
  return state;
}
