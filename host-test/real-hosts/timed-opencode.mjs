// Stands in for the plugin's server.js, and prints how long it keeps each request waiting.

import plugin from "./server.js";

const HOOK = "experimental.chat.messages.transform";

export default {
  id: plugin.id,
  async server(input) {
    const hooks = await plugin.server(input);
    const timed = async (...given) => {
      const start = performance.now();
      await hooks[HOOK](...given);
      console.error(`spent ${performance.now() - start}`);
    };
    return { ...hooks, [HOOK]: timed };
  },
};
