// Stands in for the plugin's server.js, and writes down how long it keeps each request waiting.

import { appendFileSync } from "node:fs";
import plugin from "./server.js";

const HOOK = "experimental.chat.messages.transform";

function timed(hook) {
  return async (...given) => {
    const start = performance.now();
    await hook(...given);
    appendFileSync(new URL("times", import.meta.url), `${performance.now() - start}\n`);
  };
}

export default {
  id: plugin.id,
  async server(input) {
    const hooks = await plugin.server(input);
    return { ...hooks, [HOOK]: timed(hooks[HOOK]) };
  },
  setup(context) {
    const hook = (name, given) => context.session.hook(name, name === "context" ? timed(given) : given);
    return plugin.setup({ ...context, session: { ...context.session, hook } });
  },
};
