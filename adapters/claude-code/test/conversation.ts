/** One session of the fake host: its live context, and its transcript file. */

import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import type { ApiContentBlock, SessionMessage } from "claude-code";

/** A row as a mod sees it, with the blocks that the model gets for it. */
export interface Row extends SessionMessage {
  content: ApiContentBlock[];
}

export const textBlock = (text: string): ApiContentBlock => ({ type: "text", text });

export function rowOf(role: Row["role"], text: string, hidden: ApiContentBlock[] = []): Row {
  return { role, text, toolUses: [], content: [textBlock(text), ...hidden] };
}

export class Conversation {
  readonly id = randomUUID();
  readonly path: string;
  rows: Row[] = [];
  #leaf: string | null = null;

  constructor(folder: string) {
    this.path = `${folder}/${this.id}.jsonl`;
  }

  add(row: Row, fields: object = {}): void {
    const hasCall = row.toolUses.length > 0;
    const message = { role: row.role, content: row.content, stop_reason: hasCall ? "tool_use" : "end_turn" };
    const uuid = this.#write({ type: row.role, message, ...fields });
    this.rows.push({ ...row, uuid, handle: uuid });
  }

  addStep(command: string, output: string, images: ApiContentBlock[]): void {
    const [id, input] = [randomUUID(), { command }];
    const call = { type: "tool_use", id, name: "Bash", input };
    this.add({ role: "assistant", text: "", toolUses: [{ tool: "Bash", input }], content: [call] });
    const result = { type: "tool_result", tool_use_id: id, content: [textBlock(output), ...images] };
    this.add({ role: "user", text: "", toolUses: [], toolResults: [{ text: output }], content: [result] });
  }

  /** A message that has a handle stays whole, and any other is built from its text. */
  replace(messages: readonly SessionMessage[]): void {
    const earlier = this.rows;
    this.rows = [];
    this.#write({
      type: "system",
      subtype: "compact_boundary",
      logicalParentUuid: this.#leaf,
      parentUuid: null,
    });
    for (const { role, text, handle } of messages) {
      const kept = earlier.find((row) => handle && row.handle === handle);
      this.add(kept ?? rowOf(role, text), kept ? { copyOf: kept.uuid } : { isCompactSummary: true });
    }
  }

  /** Goes back to before a prompt, and writes nothing. */
  rewindTo(prompt: string): void {
    this.rows.length = this.rows.findIndex(({ text }) => text === prompt);
    this.#leaf = this.rows.at(-1)?.uuid ?? null;
  }

  #write(fields: object): string {
    const uuid = randomUUID();
    const row = { parentUuid: this.#leaf, uuid, sessionId: this.id, timestamp: new Date(), ...fields };
    appendFileSync(this.path, `${JSON.stringify(row)}\n`);
    this.#leaf = uuid;
    return uuid;
  }
}
