// Must pass a strict type check. It is never run.

import {
  generateText,
  type LanguageModel,
  type ModelMessage,
  Output,
  stepCountIs,
  streamText,
  ToolLoopAgent,
  tool,
} from "ai";
import { withBaton } from "baton-context/ai";
import { z } from "zod";

declare const model: LanguageModel;
declare const messages: ModelMessage[];
const options = { session: "chat", window: 200_000 };
const tools = {
  weather: tool({ inputSchema: z.object({ city: z.string() }), execute: async () => ({ degrees: 20 }) }),
};

const streamed = streamText(withBaton({ model, tools, messages }, options));
for (const { toolName, input, output } of await streamed.staticToolResults) {
  [toolName, input.city, output.degrees] satisfies ["weather", string, number];
  // @ts-expect-error: the type is the tool's, and not `any`.
  output.wind;
}

const generated = await generateText(
  withBaton(
    {
      model: "maker/model",
      tools,
      messages: [{ role: "user", content: "Hello" }],
      activeTools: ["weather"],
      toolChoice: "auto",
      output: Output.object({ schema: z.object({ advice: z.string() }) }),
      prepareStep: ({ stepNumber }) => (stepNumber > 3 ? { model, toolChoice: "none" } : undefined),
      onStepFinish: ({ text, usage }) => console.log(text.length, usage.inputTokens),
    },
    options,
  ),
);
generated.output.advice satisfies string;
generated.staticToolCalls[0]?.input.city satisfies string | undefined;

const watched = streamText(
  withBaton(
    {
      model,
      messages,
      tools: { add: tool({ inputSchema: z.object({ a: z.number() }), execute: ({ a }) => a + 1 }) },
      stopWhen: [stepCountIs(5), ({ steps }) => steps.length > 3],
      providerOptions: { anthropic: { thinking: { type: "enabled" } } },
      onChunk: ({ chunk }) => console.log(chunk.type),
      onError: ({ error }) => console.log(error),
      onFinish: ({ staticToolResults }) => console.log(staticToolResults[0]?.output.toFixed()),
    },
    options,
  ),
);
(await watched.staticToolResults)[0]?.output satisfies number | undefined;

const plain = await generateText(
  withBaton({ model, prompt: "Hello", onFinish: ({ text }) => console.log(text) }, options),
);
plain.text satisfies string;

const stepping = new ToolLoopAgent(
  withBaton(
    {
      model,
      tools,
      prepareStep: ({ steps }) => (steps.length > 3 ? { activeTools: ["weather"] } : {}),
      prepareCall: (call) => ({ ...call, temperature: 0 }),
    },
    options,
  ),
);
(await stepping.generate({ messages })).staticToolResults[0]?.output.degrees satisfies number | undefined;

const agent = new ToolLoopAgent(withBaton({ model, tools, instructions: "Be brief." }, options));
(await agent.generate({ messages })).staticToolResults[0]?.output.degrees satisfies number | undefined;

const shared = new ToolLoopAgent({
  model,
  tools,
  output: Output.object({ schema: z.object({ advice: z.string() }) }),
  callOptionsSchema: z.object({ chatId: z.string() }),
  prepareCall: (call) => withBaton(call, { session: call.options.chatId, window: 200_000 }),
});
await shared.generate({ messages, options: { chatId: "chat" } });

// @ts-expect-error: the window is missing.
withBaton({ model, messages }, { session: "chat" });
