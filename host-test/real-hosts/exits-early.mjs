// Loads Baton into a host that exits before it tells of the last reply, as oh-my-pi sometimes does.

import baton from "./index.js";

const isLate = ({ type, message }) =>
  type === "agent_end" || (type === "message_end" && message.role === "assistant");

export default function exitsEarly(api) {
  const on = api.on.bind(api);
  api.on = (name, handle) => on(name, (event, ctx) => (isLate(event) ? undefined : handle(event, ctx)));
  return baton(api);
}
