// The names that the manual's examples leave to the application. The history is past a window of 200,000 tokens.

import { createOpenAI } from "@ai-sdk/openai";
import { tool } from "ai";
import { z } from "zod";

const [url, databaseUrl, task] = process.argv.slice(2);
const log = "The module was compiled with nothing to report.\n".repeat(400);
const messages = [{ role: "user", content: task }];
for (let turn = 0; turn < 50; turn++) {
  messages.push({ role: "assistant", content: log }, { role: "user", content: "Go on." });
}

Object.assign(globalThis, {
  chatId: "chat-1",
  userId: "ada",
  databaseUrl,

  model: createOpenAI({ baseURL: `${url}/v1`, apiKey: "dummy" }).chat("scripted"),
  tools: { read_log: tool({ inputSchema: z.object({}), execute: () => log }) },
  messages,

  history: messages,
  functions: [{ type: "function", function: { name: "read_log", parameters: { type: "object" } } }],
  runTool: () => log,
  async complete(messages, tools) {
    const body = JSON.stringify({ model: "scripted", messages, tools });
    const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body });
    return (await response.json()).choices[0].message;
  },
});
