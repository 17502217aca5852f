/** In the terminal: the gauge under the prompt, notices, and the answers to `/baton`. */

import { createEffect } from "solid-js";
import { answerToast, noticeToast, type Toast } from "../display.ts";
import { Gauges } from "../gauges.ts";
import { NAME } from "../names.ts";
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
  theme: { text: { muted: unknown } };
  ui: {
    dialog: { alert(options: { title: string; message: string }): Promise<void>; set(options: object): void };
    router: { current(): { sessionID?: string } };
    slot(claim: { append: string; render(input: { sessionID?: string }): object | null }): () => void;
    toast: { show(toast: Toast): void };
  };
}

export function setup({ client, data, theme, ui }: TerminalContext): () => Promise<void> {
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
      void ui.dialog.alert({ title: `/${NAME}`, message: answer.text });
      ui.dialog.set({ size: "xlarge" });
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
