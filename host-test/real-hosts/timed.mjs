// Loads Baton, and prints how long it holds up each request of a tool loop.

import baton from "./index.js";

export default function timed(api) {
  const events = "getSettings" in api ? ["turn_end", "context"] : ["context"];
  let spent = 0;
  const on = (name, handler) =>
    api.on(name, async (event, ctx) => {
      const began = performance.now();
      const result = await handler(event, ctx);
      if (events.includes(name)) spent += performance.now() - began;
      return result;
    });
  const loaded = baton(new Proxy(api, { get: (_, name) => (name === "on" ? on : api[name]) }));
  api.on("context", () => {
    console.error(`spent ${spent}`);
    spent = 0;
  });
  return loaded;
}
