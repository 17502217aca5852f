/** The half of the plugin that runs in the terminal: the gauge, at the right of the prompt. */

import { createElement, insert, setProp } from "@opentui/solid";
import { createSignal } from "solid-js";
import { NAME } from "./api.ts";
import { type Gauge, gaugeChannel } from "./screen.ts";

interface TerminalApi {
  lifecycle: { onDispose(dispose: () => void): void };
  theme: { current: { textMuted: unknown } };
  slots: {
    register(plugin: {
      slots: { session_prompt_right(context: unknown, props: { session_id: string }): object };
    }): void;
  };
}

async function tui(api: TerminalApi): Promise<void> {
  const [gauges, setGauges] = createSignal<Record<string, string>>({});
  const channel = gaugeChannel();
  channel.onmessage = (event) => {
    const { session, text } = (event as { data: Gauge }).data;
    setGauges((all) => ({ ...all, [session]: text }));
  };
  api.lifecycle.onDispose(() => channel.close());
  api.slots.register({
    slots: {
      session_prompt_right(_, props) {
        const element = createElement("text");
        setProp(element, "fg", api.theme.current.textMuted);
        insert(element, () => gauges()[props.session_id] ?? "");
        return element;
      },
    },
  });
}

export default { id: NAME, tui };
