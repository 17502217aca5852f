/** `baton-context/ai`: Baton in the AI SDK, versions 6 and 7. */

import {
  dynamicTool,
  type FlexibleSchema,
  gateway,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  type PrepareStepFunction,
  type StopCondition,
  type ToolChoice,
  type ToolSet,
} from "ai";
import { checkOptions, checkWindow } from "../arguments.ts";
import { Baton, type BatonOptions, RECALL_TOOL, type Session } from "../index.ts";
import { withinWindow } from "./model.ts";
import type { AnySettings } from "./settings.ts";

const MAX_RECALLS_IN_A_ROW = 8;

export interface WithBatonOptions extends BatonOptions {
  /** The model's context window, in tokens. */
  window: number;
  /** The conversation's id. Without one, nothing is stored or shared. */
  session?: string | null | undefined;
  /** Sessions recall each other only if they name one scope, such as their user's id. */
  scope?: string | null | undefined;
}

/** What Baton reads of the settings. */
interface Call {
  prompt?: unknown;
  messages?: unknown;
  tools?: ToolSet;
  toolChoice?: ToolChoice<ToolSet>;
  activeTools?: string[];
  experimental_activeTools?: string[];
  stopWhen?: unknown;
  prepareStep?: PrepareStepFunction<ToolSet>;
  experimental_prepareStep?: PrepareStepFunction<ToolSet>;
  prepareCall?(call: Call): Call | undefined | PromiseLike<Call | undefined>;
}

/**
 * Adds Baton to the settings of `streamText`, `generateText` or a `ToolLoopAgent`. Calls of the recall tool show in
 * the result as those of a dynamic tool.
 */
export function withBaton<
  Settings extends AnySettings<NoInfer<Tools>, NoInfer<CallOptions>>,
  Tools extends ToolSet = ToolSet,
  CallOptions = never,
>(
  settings: Settings & { tools?: Tools; callOptionsSchema?: FlexibleSchema<CallOptions> },
  options: WithBatonOptions,
): NoInfer<Settings> {
  checkOptions(options, ["window", "session", "scope", "store", "retain", "idle", "log"]);
  const { session: id, scope, ...shared } = options;
  checkWindow(shared.window);
  const session = new Baton(shared).session(id, { scope });

  const call = settings as Call;
  const { prepareCall } = call;
  if (!prepareCall || hasPrompt(call)) return { ...settings, ...additions(call, session) };
  // An agent's `prepareCall` may replace any setting, so Baton comes after it.
  return {
    ...settings,
    async prepareCall(given: Call) {
      const prepared = (await prepareCall(given)) ?? given;
      return { ...prepared, ...additions(prepared, session) };
    },
  };
}

/** They hold nothing of one conversation, so an agent can serve several calls at once. */
function additions(call: Call, session: Session): Call {
  const { prepareStep = call.experimental_prepareStep, activeTools = call.experimental_activeTools } = call;
  // Version 6 gives a tool the messages from before `prepareStep`, but a brief numbers the steps of those after it.
  const replacements = new WeakMap<ModelMessage[], ModelMessage[]>();
  const recall = dynamicTool({
    description: RECALL_TOOL.description,
    inputSchema: jsonSchema(RECALL_TOOL.parameters),
    execute: (input, { messages }) => session.recall(replacements.get(messages) ?? messages, input),
  });
  // An agent's own default allows further steps.
  const limitsRecalls = !call.stopWhen && hasPrompt(call);
  return {
    tools: { ...call.tools, [RECALL_TOOL.name]: recall },
    activeTools: withRecall(activeTools),
    stopWhen: limitsRecalls ? unlessOnlyRecalling : call.stopWhen,
    async prepareStep(step) {
      const chosen = await prepareStep?.(step);
      if (chosen?.messages) replacements.set(step.messages, chosen.messages);
      const model = withinWindow(resolved(chosen?.model ?? step.model), session);
      const settings = { ...chosen, model, activeTools: withRecall(chosen?.activeTools) };
      const isLast = limitsRecalls && step.stepNumber >= MAX_RECALLS_IN_A_ROW;
      const isFreeToAnswer = (chosen?.toolChoice ?? call.toolChoice ?? "auto") === "auto";
      // The last step must answer. Recall stays in its list, since signed thinking is bound to the tools.
      return isLast && isFreeToAnswer ? { ...settings, toolChoice: "none" } : settings;
    },
  };
}

/** Tells one call's settings, such as those that `prepareCall` is given, from an agent's. */
function hasPrompt({ prompt, messages }: Call): boolean {
  return prompt !== undefined || messages !== undefined;
}

/** An empty list asks for an answer with no tool at all. */
function withRecall(names: string[] | undefined): string[] | undefined {
  return names?.length ? [...names, RECALL_TOOL.name] : names;
}

/** The SDK's default of one step would end a chat's turn at a recall, with no answer. */
const unlessOnlyRecalling: StopCondition<ToolSet> = ({ steps }) =>
  steps.length > MAX_RECALLS_IN_A_ROW ||
  !steps.at(-1)?.toolCalls.every((call) => call.toolName === RECALL_TOOL.name);

function resolved(model: LanguageModel): Exclude<LanguageModel, string> {
  return typeof model === "string"
    ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model)
    : model;
}
