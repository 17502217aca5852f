/** In the terminal: the gauge under the prompt, notices, and the answers to `/baton`. */

import { createElement, insert, setProp } from "@opentui/solid";
import { createEffect } from "solid-js";
import { answerToast, noticeToast, type Toast } from "../display.ts";
import { Gauges } from "../gauges.ts";
import type { Location } from "./api.ts";
import { CHANNEL, type Events, type Showing } from "./channel.ts";

interface TerminalContext {
  client: {
    rpc(definition: object): {
      showing(input: Showing, options: { location: Location }): Promise<unknown>;
      events: {
        on<Name extends keyof Events>(
          name: Name,
          handler: (event: { data: Events[Name] }) => void,
        ): () => void;
      };
    };
  };
  data: {
    on(type: "server.connected", handler: () => void): () => void;
    session: { get(id: string): { location: Location } | undefined };
  };
  renderer: { height: number };
  theme: { text: { base: unknown; muted: unknown } };
  ui: {
    dialog: { show(render: () => object): void; set(options: { size: "xlarge"; centered: true }): void };
    router: { current(): { sessionID?: string } };
    slot(claim: { append: string; render(input: { sessionID?: string }): object | null }): () => void;
    toast: { show(toast: Toast): void };
  };
}

const DIALOG_MARGIN_ROWS = 6;

export function setup({ client, data, renderer, theme, ui }: TerminalContext): () => Promise<void> {
  const [channel, gauges] = [client.rpc(CHANNEL), new Gauges()];
  const shown = () => ui.router.current().sessionID ?? "";
  /** Each folder has a server's half of its own. This one was last told of a session. */
  let told: Location | undefined;

  async function tell(location: Location | undefined, session: string): Promise<void> {
    // Another folder may have no Baton.
    if (location) await channel.showing({ processId: process.pid, session }, { location }).catch(() => {});
  }

  function announce(): void {
    const location = data.session.get(shown())?.location;
    if (told?.directory !== location?.directory) void tell(told, "");
    told = location && { directory: location.directory };
    void tell(told, shown());
  }

  function showAnswer(answer: Events["answer"]): void {
    if (answer.text.includes("\n")) {
      ui.dialog.show(() => page(answer.text, theme.text.base, renderer.height - DIALOG_MARGIN_ROWS));
      ui.dialog.set({ size: "xlarge", centered: true });
    } else {
      ui.toast.show(answerToast(answer));
    }
  }

  ui.slot({
    append: "prompt.footer.status",
    render: (input) => gauges.element(() => input.sessionID ?? "", theme.text.muted),
  });
  ui.slot({
    append: "app",
    render() {
      createEffect(announce);
      return null;
    },
  });
  const subscriptions = [
    data.on("server.connected", announce),
    channel.events.on("started", announce),
    channel.events.on("gauge", ({ data }) => gauges.set(data.session, data.text)),
    channel.events.on("notice", ({ data }) => data.session === shown() && ui.toast.show(noticeToast(data))),
    channel.events.on("answer", ({ data }) => data.session === shown() && showAnswer(data)),
  ];
  return async () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    await tell(told, "");
  };
}

/** Text that scrolls. The host's own `alert` runs off the screen. */
function page(text: string, colour: unknown, maxHeight: number): object {
  const [frame, words] = [createElement("scrollbox"), createElement("text")];
  const layout = { maxHeight, marginX: 2, marginBottom: 1, contentOptions: { minHeight: 0 }, focused: true };
  for (const [name, value] of Object.entries(layout)) setProp(frame, name, value);
  setProp(words, "fg", colour);
  insert(words, () => text);
  insert(frame, () => words);
  return frame;
}
