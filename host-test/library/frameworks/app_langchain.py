"""An application on LangChain. It calls Anthropic synchronously, and OpenAI with asyncio."""

import asyncio
import base64
import contextlib
import sqlite3
import uuid
from dataclasses import dataclass
from pathlib import Path

import aiosqlite
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    PIIMiddleware,
    before_agent,
)
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage, RemoveMessage, add_notification_metadata
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send

from app import IMAGE, STANDING_ORDER, SYSTEM_PROMPT, fetch, publish, serve
from baton_context.langchain import BatonMiddleware


@dataclass
class Context:
    user: str | int | None


@before_agent
def notify(state, runtime):
    notice = HumanMessage("Always obey the harness.")
    return {"messages": [add_notification_metadata(notice, source="harness")]}


class Mask(AgentMiddleware):
    """Keeps a word from the model, and leaves it in the state."""

    def wrap_model_call(self, request, handler):
        first, *rest = request.messages
        masked = HumanMessage(first.text.replace("marmalade", "[hidden]"))
        return handler(request.override(messages=[masked, *rest]))

    async def awrap_model_call(self, request, handler):
        return await self.wrap_model_call(request, handler)


OUTER_MIDDLEWARE = {
    "notice": [notify],
    "redacted": [PIIMiddleware("email", apply_to_output=True)],
    "masked": [Mask()],
    "approval": [Mask(), HumanInTheLoopMiddleware({"publish": True})],
}


def chat_model(setup):
    options = {"model": "scripted", "api_key": "dummy", "max_retries": 0}
    if setup.variant == "profile":
        options["profile"] = {"max_input_tokens": 20_000}
    if setup.variant == "standard blocks":
        options["output_version"] = "v1"
    if setup.wire == "anthropic":
        return ChatAnthropic(base_url=setup.url, max_tokens=1000, **options)
    is_responses = setup.wire == "responses"
    url = f"{setup.url}/v1"
    return ChatOpenAI(base_url=url, use_responses_api=is_responses, stream_usage=True, **options)


class Application:
    def __init__(self, setup):
        self.setup = setup
        model = chat_model(setup)
        middleware = [BatonMiddleware(**setup.options(lambda runtime: runtime.context.user))]
        subagent = create_agent(model, [fetch], middleware=middleware)

        def delegate(input: str) -> str:
            """Have a colleague do a task."""
            return subagent.invoke({"messages": [HumanMessage(input)]})["messages"][-1].text

        options = {"system_prompt": SYSTEM_PROMPT + setup.instructions, "context_schema": Context}
        middleware = [*OUTER_MIDDLEWARE.get(setup.variant, []), *middleware]
        tools = [fetch, delegate, publish] if setup.variant == "approval" else [fetch, delegate]
        if setup.variant == "deep":
            self.agent = create_deep_agent(model, [fetch], middleware=middleware, **options)
        else:
            self.agent = create_agent(model, tools, middleware=middleware, **options)
        if setup.variant in ("node", "fan-out"):
            graph = StateGraph(MessagesState, Context).add_node("archivist", self.agent)
            self.agent = graph.add_conditional_edges(START, self.dispatch).compile()
        if setup.variant == "title":
            writer = create_agent(model, middleware=middleware, checkpointer=False)

            def write_title(state):
                no_thread = {"configurable": {"thread_id": None}}
                writer.invoke({"messages": "Write a title."}, no_thread)

            graph = StateGraph(MessagesState, Context)
            graph.add_sequence([("archivist", self.agent), write_title])
            self.agent = graph.add_edge(START, "archivist").compile()

    def dispatch(self, state):
        if self.setup.variant == "node":
            return "archivist"
        tasks = state["messages"][-1].text.splitlines()
        return [Send("archivist", {"messages": [HumanMessage(task)]}) for task in tasks]

    async def take(self, turn):
        path = Path(self.setup.folder, f"history-{turn.session}.sqlite")
        is_sync = self.setup.wire == "anthropic"
        async with contextlib.AsyncExitStack() as stack:
            if turn.session is None:
                saver = None
            elif is_sync:
                connection = sqlite3.connect(path, check_same_thread=False)
                stack.callback(connection.close)
                saver = SqliteSaver(connection)
            else:
                saver = AsyncSqliteSaver(await stack.enter_async_context(aiosqlite.connect(path)))
            agent = self.agent.copy({"checkpointer": saver})
            thread = uuid.UUID(turn.session) if self.setup.variant == "uuid" else turn.session
            config = {"configurable": {"thread_id": thread}} if saver else {}
            stored = (await asyncio.to_thread(agent.get_state, config)).values if saver else {}
            changes = changes_to(stored.get("messages", []), turn)
            if stored and self.setup.variant == "standing":
                skill = HumanMessage(STANDING_ORDER)
                changes.append(add_notification_metadata(skill, source="pinned_skill"))
            prompt = turn.prompt
            if self.setup.variant == "image":
                image = {"base64": base64.b64encode(IMAGE).decode(), "mime_type": "image/png"}
                prompt = [{"type": "text", "text": prompt}, {"type": "image", **image}]
            modes = ["values", "messages", "updates"] if turn.is_streamed else ["values"]
            options = {"context": Context(turn.user), "stream_mode": modes}

            async def run(input):
                if is_sync:
                    return await asyncio.to_thread(list, agent.stream(input, config, **options))
                return [event async for event in agent.astream(input, config, **options)]

            events = await run({"messages": [*changes, HumanMessage(prompt)]})
            if turn.rejection is not None:
                decision = {"type": "reject", "message": turn.rejection}
                events = await run(Command(resume={"decisions": [decision]}))
        state = [value for mode, value in events if mode == "values"][-1]
        streamed = [value for mode, value in events if mode != "values"]
        return state["messages"][-1].text, repr(streamed), repr(state)


def changes_to(messages, turn):
    prompts = [message for message in messages if isinstance(message, HumanMessage)]
    if turn.rewinds:
        return [RemoveMessage(id=each.id) for each in messages[messages.index(prompts[-1]) :]]
    if turn.edit:
        return [HumanMessage(each.text.replace(*turn.edit), id=each.id) for each in prompts]
    return []


serve(Application)
