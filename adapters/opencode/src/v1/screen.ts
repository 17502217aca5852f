/** Which of OpenCode's faces this process has, and the way from the server's thread to the terminal's. */

import { BroadcastChannel, isMainThread } from "node:worker_threads";

export interface Gauge {
  session: string;
  text: string;
}

/** Only the terminal UI runs its server in a worker. */
export const isInTerminal = !isMainThread;

/** `opencode run` shows no toast. */
export const isHeadless = isMainThread && process.argv.includes("run") && !process.argv.includes("--mini");

export function gaugeChannel(): BroadcastChannel {
  const channel = new BroadcastChannel("baton-gauge");
  channel.unref();
  return channel;
}
