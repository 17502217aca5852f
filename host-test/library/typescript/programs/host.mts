// A coding agent's adapter, which must pass a strict type check and run.

import { Guest, Session } from "baton-context/driver";
import { nodeMachine } from "baton-context/driver/node";

const session = new Session(new Guest(), "chat", {
  machine: nodeMachine(),
  folder: () => ".",
  // @ts-expect-error: the component's types are shipped, and are not `any`.
  describe: () => ({ name: "my-agent", audience: "script", transcript: undefined as number | undefined }),
});
await session.command("help", { reply: ({ text }) => console.log(text) });
