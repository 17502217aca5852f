"""An application on the OpenAI Agents SDK. One of its models is a name, the other an object."""

import asyncio
import json
from pathlib import Path

from agents import (
    Agent,
    GuardrailFunctionOutput,
    OpenAIChatCompletionsModel,
    OpenAIProvider,
    RunConfig,
    RunHooks,
    Runner,
    RunState,
    SQLiteSession,
    function_tool,
    handoff,
    output_guardrail,
    set_tracing_disabled,
)
from agents.tool_context import ToolContext
from openai import AsyncOpenAI

from app import SYSTEM_PROMPT, fetch, publish, serve
from baton_context.openai_agents import BatonRunner

set_tracing_disabled(True)


class Witness(RunHooks):
    def __init__(self):
        self.seen = set()

    async def on_llm_start(self, *_):
        self.seen.add("on_llm_start")

    async def on_agent_end(self, *_):
        self.seen.add("on_agent_end")


@output_guardrail
def block_addresses(context, agent, output):
    return GuardrailFunctionOutput(None, tripwire_triggered="@" in output)


class Application:
    def __init__(self, setup):
        self.setup = setup
        self.runner = BatonRunner(**setup.options(lambda run: run.context["user"]))
        client = AsyncOpenAI(base_url=f"{setup.url}/v1", api_key="dummy", max_retries=0)
        self.provider = OpenAIProvider(openai_client=client)
        is_chat = setup.wire == "chat"
        model = OpenAIChatCompletionsModel("scripted", client) if is_chat else "scripted"
        tools = [function_tool(fetch, strict_mode=False)]
        subagent = Agent("colleague", model=model, tools=tools)
        self.specialist = Agent("specialist", model=model, tools=tools)

        @function_tool
        async def consult(run: ToolContext, input: str) -> str:
            """Have a colleague do a task, in a run that the tool starts by itself."""
            options = {"context": run.context, "run_config": run.run_config, "max_turns": 100}
            return (await self.runner.run(subagent, input, **options)).final_output

        delegate = subagent.as_tool("delegate", "Delegate a task.", max_turns=100)
        self.agent = Agent(
            "archivist",
            instructions=SYSTEM_PROMPT + setup.instructions,
            model=model,
            tools=[*tools, delegate, consult, function_tool(publish, needs_approval=True)],
            handoffs=[handoff(self.specialist)],
            output_guardrails=[block_addresses] if setup.variant == "guarded" else [],
        )

    async def take(self, turn):
        variant = self.setup.variant
        config = RunConfig(model_provider=self.provider)
        options = {"context": {"user": turn.user}, "run_config": config, "max_turns": 100}
        options["hooks"] = witness = Witness()
        session = None
        if variant == "server":
            options["previous_response_id"] = "resp_earlier"
        elif variant == "group":
            config.group_id = turn.session
        elif turn.session is not None:
            path = Path(self.setup.folder, f"history-{turn.session}.sqlite")
            options["session"] = session = SQLiteSession(turn.session, path)
            await change(session, turn)
        runner = Runner if turn.prompt == "Without Baton." else self.runner
        streamed = []
        if turn.is_streamed:
            result = runner.run_streamed(self.agent, turn.prompt, **options)
            streamed = [getattr(event, "data", None) async for event in result.stream_events()]
        elif variant == "sync":
            result = await asyncio.to_thread(runner.run_sync, self.agent, turn.prompt, **options)
        else:
            result = await runner.run(self.agent, turn.prompt, **options)
        owner = Application(self.setup) if variant == "restored" else self
        if result.interruptions:
            state = await RunState.from_json(owner.agent, result.to_state().to_json())
            state.approve(*state.get_interruptions())
            del options["context"]
            result = await runner.run(self.agent, state, **options)
        assert result.last_agent is owner.agent or result.last_agent is owner.specialist
        assert witness.seen == {"on_llm_start", "on_agent_end"}
        saved = await session.get_items() if session else result.to_input_list()
        return result.final_output, repr(streamed), json.dumps(saved)


async def change(session, turn):
    items = await session.get_items()
    prompts = [index for index, item in enumerate(items) if item.get("role") == "user"]
    if turn.rewinds:
        del items[prompts[-1] :]
    for index in prompts if turn.edit else []:
        items[index]["content"] = items[index]["content"].replace(*turn.edit)
    await session.clear_session()
    await session.add_items(items)


serve(Application)
