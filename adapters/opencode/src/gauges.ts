/** Each session's gauge, as the terminal draws it. */

import { createElement, insert, setProp } from "@opentui/solid";
import { createSignal } from "solid-js";

export class Gauges {
  readonly #signal = createSignal<Record<string, string>>({});

  set(session: string, text: string): void {
    const [, update] = this.#signal;
    update((all) => ({ ...all, [session]: text }));
  }

  /** An element that follows the session on the screen, and that session's gauge. */
  element(session: () => string, colour: unknown): object {
    const [all] = this.#signal;
    const element = createElement("text");
    setProp(element, "fg", colour);
    insert(element, () => all()[session()] ?? "");
    return element;
  }
}
