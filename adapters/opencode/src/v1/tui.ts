/** In the terminal: the gauge, at the right of the prompt. */

import { Gauges } from "../gauges.ts";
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

export async function tui(api: TerminalApi): Promise<void> {
  const [gauges, channel] = [new Gauges(), gaugeChannel()];
  channel.onmessage = (event) => {
    const { session, text } = (event as { data: Gauge }).data;
    gauges.set(session, text);
  };
  api.lifecycle.onDispose(() => channel.close());
  api.slots.register({
    slots: {
      session_prompt_right: (_, props) => gauges.element(() => props.session_id, api.theme.current.textMuted),
    },
  });
}
