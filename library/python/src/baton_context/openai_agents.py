"""Baton for the OpenAI Agents SDK, as a runner.

The SDK's input filter can neither add a tool nor repeat a request. So the runner gives each
agent the recall tool and wraps its model. Neither has any effect outside this runner's runs.
"""

import inspect
import json
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack, cast

from agents import (
    Agent,
    FunctionTool,
    Model,
    ModelProvider,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    TResponseInputItem,
)
from agents.items import TResponseOutputItem, TResponseStreamEvent
from agents.lifecycle import RunHooksBase
from agents.run_config import RunOptions
from agents.tool_context import ToolContext

from baton_context import RECALL_TOOL, Baton, Request, Session, Store
from baton_context._arguments import Idle, Scope, check_scope, scope_name
from baton_context._guest import log

__all__ = ["BatonRunner"]

_Input = str | list[TResponseInputItem] | RunState[Any]
_Scope = Scope[RunContextWrapper[Any]]
_SERVER_STATE = ("previous_response_id", "auto_previous_response_id", "conversation_id")
_EVENTS_BEFORE_OUTPUT = ("response.created", "response.queued", "response.in_progress")
_POSITIONAL = list(inspect.signature(Model.get_response).parameters)[1:]

_equipping = threading.Lock()
_current_run: ContextVar["_Run | None"] = ContextVar("current_run", default=None)


class BatonRunner:
    """Stands in for `Runner`: keeps each request within the window, and adds the recall tool.

    The session is the id of the run's `session`, or else the `group_id` of its `run_config`.
    `scope` is a name, or a function that takes the `RunContextWrapper` and returns a str, int,
    UUID or None.
    """

    def __init__(
        self,
        *,
        window: int,
        store: Store | None = None,
        retain: int | Literal["forever"] | None = None,
        idle: Idle = None,
        scope: _Scope = None,
    ) -> None:
        self._baton = Baton(window=window, store=store, retain=retain, idle=idle)
        check_scope(scope)
        self._scope = scope

    async def run(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> RunResult:
        with self._running(starting_agent, input, options) as changed:
            return await Runner.run(starting_agent, input, **changed)

    def run_sync(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> RunResult:
        with self._running(starting_agent, input, options) as changed:
            return Runner.run_sync(starting_agent, input, **changed)

    def run_streamed(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> RunResultStreaming:
        with self._running(starting_agent, input, options) as changed:
            return Runner.run_streamed(starting_agent, input, **changed)

    @contextmanager
    def _running(
        self, agent: Agent[Any], input: _Input, options: RunOptions[Any]
    ) -> Iterator[RunOptions[Any]]:
        run = None
        if any(options.get(name) for name in _SERVER_STATE):
            log.warning("Baton is off for this run: its history is on OpenAI's server.")
        else:
            given = options.get("run_config") or {}
            config = RunConfig(**given) if isinstance(given, dict) else given
            session_id = _session_id(options.get("session"), config)
            # A tool that starts a run may well pass on its parent's session or config.
            if (parent := _current_run.get()) and parent.session_id in (session_id, None):
                session_id = None
            run = _Run(self._baton, session_id, self._scope, options.get("hooks"))
            provider = _Provider(config.model_provider)
            config = replace(config, model=_wrap(config.model), model_provider=provider)
            options = {**options, "hooks": run, "run_config": config}
            # A state goes on with the agents that it was restored onto, whichever is passed.
            if isinstance(input, RunState):
                _equip(input._starting_agent, set())
                _equip(input._current_agent, set())
            _equip(agent, set())
        token = _current_run.set(run)
        try:
            yield options
        finally:
            _current_run.reset(token)


def _session_id(session: Any, config: RunConfig) -> str | None:
    try:
        return str(session.session_id) if session is not None else config.group_id or None
    except ValueError:
        # An OpenAIConversationsSession has no id before its first use.
        return None


class _Run(RunHooks[Any]):
    """One run with its subagents. The SDK calls these hooks for none of the subagents."""

    def __init__(
        self, baton: Baton, session_id: str | None, scope: _Scope, hooks: RunHooks[Any] | None
    ) -> None:
        self._baton = baton
        self.session_id = session_id
        self._scope = scope
        self._hooks = hooks or RunHooks()
        self._own_input: list[TResponseInputItem] | None = None
        self._own_session = baton.session(None)
        self.recalls: dict[str, _Exchange] = {}
        """Where each waiting call of the recall tool came from, by the call's id."""
        for name in vars(RunHooksBase):
            if name.startswith("on_") and name not in vars(_Run):
                setattr(self, name, getattr(self._hooks, name))

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        if self.session_id is not None:
            scope = scope_name(self._scope, context)
            self._own_session = self._baton.session(self.session_id, scope=scope)
        self._own_input = input_items
        await self._hooks.on_llm_start(context, agent, system_prompt, input_items)

    def session_of(self, history: Sequence[Any]) -> Session:
        return self._own_session if history is self._own_input else self._baton.session(None)


@dataclass
class _Exchange:
    """One call of a model, with its retry. It keeps the `input` of `call` at what to send."""

    call: dict[str, Any]
    run: _Run
    session: Session
    history: Sequence[Any]
    prepared: Request

    @classmethod
    async def begin(cls, call: dict[str, Any]) -> "_Exchange | None":
        run, history = _current_run.get(), call["input"]
        if run is None or isinstance(history, str) or any(map(call.get, _SERVER_STATE)):
            return None
        session = run.session_of(history)
        prepared = await session.aprepare(history, _instructions(call))
        call["input"] = prepared.messages
        return cls(call, run, session, history, prepared)

    async def shrink(self, error: Exception) -> bool:
        """Whether there is a smaller request to try."""
        smaller = await self.prepared.arefused(error)
        if smaller is not None:
            self.prepared, self.call["input"] = smaller, smaller.messages
        return smaller is not None

    async def finish(self, output: Sequence[TResponseOutputItem], usage: Any) -> None:
        for item in output:
            if item.type == "function_call" and item.name == _RECALL.name:
                self.run.recalls[item.call_id] = self
        await self.prepared.aanswered(getattr(usage, "input_tokens", None) or None)


def _instructions(call: dict[str, Any]) -> str:
    tools = [tool for tool in call["tools"] if isinstance(tool, FunctionTool)]
    schemas = [
        *((tool.name, tool.description, tool.params_json_schema) for tool in tools),
        *((to.tool_name, to.tool_description, to.input_json_schema) for to in call["handoffs"]),
    ]
    return (call["system_instructions"] or "") + json.dumps(schemas, default=str)


@Model.register
class _Model:
    """Registered rather than derived, so that the rest of `Model` reaches the wrapped model."""

    def __init__(self, wrapped: Model) -> None:
        self._wrapped = wrapped

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_wrapped"), name)

    def _reports_dispatch(self, *, stream: bool) -> bool:
        # The SDK would wait for a report from this object, and the wrapped model makes its own.
        return False

    async def get_response(self, *positional: Any, **named: Any) -> ModelResponse:
        call = dict(zip(_POSITIONAL, positional, strict=False), **named)
        exchange = await _Exchange.begin(call)
        try:
            response = await self._wrapped.get_response(**call)
        except Exception as error:
            if not (exchange and await exchange.shrink(error)):
                raise
            response = await self._wrapped.get_response(**call)
        if exchange:
            await exchange.finish(response.output, response.usage)
        return response

    async def stream_response(
        self, *positional: Any, **named: Any
    ) -> AsyncIterator[TResponseStreamEvent]:
        call = dict(zip(_POSITIONAL, positional, strict=False), **named)
        exchange = await _Exchange.begin(call)
        may_retry = exchange is not None
        while True:
            # OpenAI may report an overflow as an event, at which the runner would give up.
            # The model raises the same error when the stream ends.
            failure = None
            try:
                stream: Any = self._wrapped.stream_response(**call)
                async with aclosing(stream):
                    async for event in stream:
                        if may_retry and event.type in ("error", "response.failed"):
                            failure = failure or event
                            continue
                        may_retry = may_retry and event.type in _EVENTS_BEFORE_OUTPUT
                        if exchange and event.type == "response.completed":
                            await exchange.finish(event.response.output, event.response.usage)
                        yield event
            except Exception as error:
                if exchange and may_retry and await exchange.shrink(error):
                    continue
                if failure is None:
                    raise
            if failure is not None:
                yield failure
            return


class _Provider(ModelProvider):
    """For the models that are given by name."""

    def __init__(self, wrapped: ModelProvider) -> None:
        self._wrapped = wrapped

    def get_model(self, model_name: str | None) -> Model:
        return cast(Model, _Model(self._wrapped.get_model(model_name)))


def _wrap(model: object) -> Any:
    if isinstance(model, _Model) or not isinstance(model, Model):
        return model
    return _Model(model)


def _equip(agent: object, seen: set[int]) -> None:
    """In place, since a result's `last_agent` and a saved `RunState` go by an agent's identity."""
    if not isinstance(agent, Agent) or id(agent) in seen:
        return
    seen.add(id(agent))
    with _equipping:
        agent.model = _wrap(agent.model)
        if not any(tool.name == _RECALL.name for tool in agent.tools):
            agent.tools = [*agent.tools, _RECALL]
    # The SDK has no public way from a tool or a `Handoff` to its agent.
    for tool in agent.tools:
        _equip(getattr(tool, "_agent_instance", None), seen)
    for handoff in agent.handoffs:
        target = getattr(handoff, "_agent_ref", None)
        _equip(target() if target else handoff, seen)


async def _recall(context: ToolContext[Any], arguments: str) -> str:
    run = _current_run.get()
    exchange = run.recalls.pop(context.tool_call_id, None) if run else None
    if exchange is None:
        return await Baton().session(None).arecall(context.turn_input, arguments)
    return await exchange.session.arecall(exchange.history, arguments)


_RECALL = FunctionTool(
    name=RECALL_TOOL["name"],
    description=RECALL_TOOL["description"],
    params_json_schema=RECALL_TOOL["parameters"],
    on_invoke_tool=_recall,
    strict_json_schema=False,
    is_enabled=lambda _context, _agent: _current_run.get() is not None,
)
