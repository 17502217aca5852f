/** Histories, and a store in memory that can fail. */

import type { Store } from "../src/index.ts";

export const WINDOW = 8_000;
export const RULE = "Never touch the vendor folder.";

export interface Message {
  role: string;
  content?: unknown;
  [field: string]: unknown;
}

/** A tool loop in the shape of Chat Completions. Each step is some 500 tokens, too many for a brief to quote. */
export function toolLoop(steps: number, { rule = RULE, word = "ticket" } = {}): Message[] {
  const history: Message[] = [
    { role: "system", content: "You read build logs." },
    { role: "user", content: `${rule} Now read the logs.` },
  ];
  for (let step = 1; step <= steps; step++) {
    const id = `call-${step}`;
    const call = { id, type: "function", function: { name: "read_log", arguments: `{"log":${step}}` } };
    const lines = Array.from(
      { length: 35 },
      (_, line) => `Filed as ${word}-${step}-${line}: compiled with nothing to report.`,
    );
    history.push({ role: "assistant", tool_calls: [call] });
    history.push({ role: "tool", tool_call_id: id, content: lines.join("\n") });
  }
  return history;
}

export class MemoryStore implements Store {
  readonly texts = new Map<string, string>();
  isDown = false;

  async read(key: string) {
    const text = this.#reach().get(key);
    return text === undefined ? undefined : new TextEncoder().encode(text);
  }

  async write(key: string, text: string) {
    this.#reach().set(key, text);
  }

  async create(key: string, text: string) {
    if (this.#reach().has(key)) return false;
    this.texts.set(key, text);
    return true;
  }

  async list(key: string) {
    const names = this.#below(key).map((found) => found.slice(key.length + 1).replace(/\/.*/, ""));
    return names.length > 0 ? [...new Set(names)] : undefined;
  }

  async remove(key: string) {
    for (const found of [key, ...this.#below(key)]) this.texts.delete(found);
  }

  holds(text: string): boolean {
    return [...this.texts.values()].some((stored) => stored.includes(text));
  }

  #below(key: string): string[] {
    return [...this.#reach().keys()].filter((found) => found.startsWith(`${key}/`));
  }

  #reach(): Map<string, string> {
    if (this.isDown) throw new Error("the disk is on fire");
    return this.texts;
  }
}
