// An application on the AI SDK. Each line of input is a list of turns, and a line of output their outcomes.

import { createInterface } from "node:readline";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  stepCountIs,
  streamText,
  ToolLoopAgent,
  tool,
} from "ai";
import { withBaton } from "baton-context/ai";
import { PostgresStore } from "baton-context/postgres";
import { z } from "zod";
import { buildLog } from "./build-log.mjs";

const connection = { baseURL: `${process.argv[2]}/v1`, apiKey: "dummy" };
const providers = { anthropic: createAnthropic(connection), openai: createOpenAI(connection) };
globalThis.AI_SDK_DEFAULT_PROVIDER = providers.anthropic;
globalThis.AI_SDK_LOG_WARNINGS = false;

const tools = {
  read_log: tool({
    description: "Reads a build log",
    inputSchema: z.object({ name: z.string(), lines: z.number().default(40) }),
    execute: ({ name, lines }) => buildLog(name, lines),
  }),
  deploy: tool({ inputSchema: z.object({}), execute: () => "Deployed." }),
};

/** A turn may name one of these, which changes the settings. */
const variants = {
  noTools: () => ({ tools: undefined, stopWhen: undefined }),
  oneStep: () => ({ stopWhen: undefined }),
  toolRequired: () => ({ stopWhen: undefined, toolChoice: "required" }),
  prompt: ({ messages }) => ({ messages: undefined, prompt: messages[0].content }),
  modelByName: () => ({ model: "scripted" }),
  swappedModel: () => ({ prepareStep: () => ({ model: providers.anthropic("swapped") }) }),
  swappedByName: () => ({ prepareStep: async () => ({ model: "swapped" }) }),
  activeTools: () => ({ activeTools: ["read_log"] }),
  activeToolsOfStep: () => ({ prepareStep: () => ({ activeTools: ["read_log"] }) }),
  noActiveTools: () => ({ activeTools: [] }),
  withoutFirstTurn: () => ({
    prepareStep: ({ messages }) => ({
      messages: messages.slice(messages.findLastIndex(({ role }) => role === "user")),
    }),
  }),
  prepareCall: () => ({ prepareCall: (call) => ({ ...call, tools, prepareStep: undefined }) }),
};

/** Stores the first write that holds a brief, or not, and then waits to be killed. */
function hanging(store, when) {
  for (const name of ["write", "create"]) {
    const write = store[name].bind(store);
    store[name] = async (key, text) => {
      if (!text.includes("<baton-brief")) return write(key, text);
      if (when === "after") await write(key, text);
      console.log(JSON.stringify("hanging"));
      return new Promise(() => {});
    };
  }
  return store;
}

let sharedAgent;
let sharedStore;

function start(turn, log) {
  const { messages, session, scope, window, idle, postgres, hangs, provider = "anthropic", variant } = turn;
  if (postgres) sharedStore ??= new PostgresStore(postgres, { timeoutMs: 60_000 });
  const store = hangs ? hanging(sharedStore, hangs) : sharedStore;
  const options = { session, scope, window, idle, log, store };
  const settings = {
    model: providers[provider]("scripted"),
    providerOptions: { openai: { store: false, forceReasoning: true } },
    tools,
    stopWhen: stepCountIs(60),
    maxRetries: 0,
  };
  const changes = variants[variant]?.(turn);
  const instructions = turn.instructions ?? "You read build logs.";
  if (turn.sessionOfCall) {
    const prepareCall = (call) => withBaton(call, call.options);
    sharedAgent ??= new ToolLoopAgent({ ...settings, instructions, prepareCall });
    return sharedAgent.generate({ messages, options });
  }
  if (turn.agent) {
    sharedAgent ??= new ToolLoopAgent(withBaton({ ...settings, instructions, ...changes }, options));
    return turn.stream ? sharedAgent.stream({ messages }) : sharedAgent.generate({ messages });
  }
  const call = withBaton({ ...settings, system: instructions, messages, ...changes }, options);
  return turn.stream ? streamText({ ...call, onError() {} }) : generateText(call);
}

async function run(turn) {
  const warnings = [];
  try {
    const result = await start(turn, (warning) => warnings.push(warning));
    let text = turn.stream ? "" : result.text;
    for await (const part of turn.stream ? result.fullStream : []) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") text += part.text;
    }
    const messages = (await result.responseMessages) ?? (await result.response).messages;
    return { text, messages, warnings };
  } catch (error) {
    return { error: error.message ?? JSON.stringify(error), warnings };
  }
}

/** As a route that serves `useChat`: the history goes to the browser and back as UI messages. */
async function runForBrowser(turn) {
  const warnings = [];
  const messages = await convertToModelMessages(turn.messages);
  const result = start({ ...turn, messages, stream: true }, (warning) => warnings.push(warning));
  let message;
  for await (message of readUIMessageStream({ stream: result.toUIMessageStream(), terminateOnError: true }));
  return { text: await result.text, messages: [message], warnings };
}

for await (const line of createInterface(process.stdin)) {
  const outcomes = JSON.parse(line).map((turn) => (turn.browser ? runForBrowser(turn) : run(turn)));
  console.log(JSON.stringify(await Promise.all(outcomes)));
}
