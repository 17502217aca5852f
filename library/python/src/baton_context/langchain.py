"""Baton for LangChain's `create_agent`, and for `create_deep_agent`."""

import json
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any, Literal

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.tools import ToolRuntime
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from baton_context import RECALL_TOOL, Baton, Request, Session, Store
from baton_context._arguments import Idle, Scope, check_scope, scope_name

__all__ = ["BatonMiddleware"]

_Row = dict[str, Any]
_STANDING_SOURCES = ("pinned_skill", "summarization")
_MAX_WAITING_RECALLS = 256


class BatonMiddleware(AgentMiddleware[Any, Any, Any]):
    """Keeps each request within the window, and adds the recall tool. The state stays whole.

    The session is the run's `thread_id`. `window` defaults to the one in the model's profile.
    `scope` is a name, or a function that takes the run's `Runtime` and returns a str, int, UUID
    or None.
    """

    def __init__(
        self,
        *,
        window: int | None = None,
        store: Store | None = None,
        retain: int | Literal["forever"] | None = None,
        idle: Idle = None,
        scope: Scope[Runtime[Any]] = None,
    ) -> None:
        self._baton = Baton(window=window, store=store, retain=retain, idle=idle)
        check_scope(scope)
        self._window = window
        self._scope = scope
        self._recalls = _WaitingRecalls()
        self.tools = [
            StructuredTool(
                name=RECALL_TOOL["name"],
                description=RECALL_TOOL["description"],
                args_schema=RECALL_TOOL["parameters"],
                func=self._recall,
                coroutine=self._arecall,
            )
        ]

    @property
    def name(self) -> str:
        # deepagents replaces its summariser, in its subagents too, with middleware of this name.
        return "SummarizationMiddleware"

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        prepared = self._session().prepare(
            _rows(request.messages), _instructions(request), self._window_for(request)
        )
        try:
            response = handler(_cut(request, prepared))
        except Exception as error:
            smaller = prepared.refused(error, isinstance(error, ContextOverflowError))
            if smaller is None:
                raise
            prepared = smaller
            response = handler(_cut(request, prepared))
        prepared.answered(_input_tokens(response))
        self._recalls.add(request, response)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        prepared = await self._session().aprepare(
            _rows(request.messages), _instructions(request), self._window_for(request)
        )
        try:
            response = await handler(_cut(request, prepared))
        except Exception as error:
            smaller = await prepared.arefused(error, isinstance(error, ContextOverflowError))
            if smaller is None:
                raise
            prepared = smaller
            response = await handler(_cut(request, prepared))
        await prepared.aanswered(_input_tokens(response))
        self._recalls.add(request, response)
        return response

    def _recall(self, runtime: ToolRuntime[Any, Any], **arguments: Any) -> str:
        return self._session().recall(_rows(self._recalls.take(runtime)), arguments)

    async def _arecall(self, runtime: ToolRuntime[Any, Any], **arguments: Any) -> str:
        return await self._session().arecall(_rows(self._recalls.take(runtime)), arguments)

    def _session(self) -> Session:
        run = get_config().get("configurable", {})
        # A subagent inherits the thread's id, though its history is its own. The namespace,
        # `node:task|node:task|…`, ends with this agent's node and shows whether a tool runs it.
        is_subagent = any(
            step.startswith("tools:") for step in run["checkpoint_ns"].split("|")[:-1]
        )
        if run.get("thread_id") in (None, "") or is_subagent:
            return self._baton.session(None)
        return self._baton.session(str(run["thread_id"]), scope_name(self._scope, get_runtime()))

    def _window_for(self, request: ModelRequest[Any]) -> int:
        window = self._window or (request.model.profile or {}).get("max_input_tokens")
        if window is None:
            raise ValueError(
                "The model's profile gives no context window. "
                "Pass it in tokens, as in BatonMiddleware(window=200_000)."
            )
        return window


class _WaitingRecalls:
    """The messages of each request that the model answered with a call of the recall tool.

    Outer middleware may hide or mask messages, so the state is not what the model may search.
    """

    def __init__(self) -> None:
        self._messages: OrderedDict[Hashable, Sequence[BaseMessage]] = OrderedDict()

    def add(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> None:
        for message in response.result:
            for call in message.tool_calls if isinstance(message, AIMessage) else []:
                if call["name"] == RECALL_TOOL["name"]:
                    key = self._key(call["id"], request.state.get("messages", []))
                    self._messages[key] = request.messages
        # A run may end, or go on in another process, before it makes its call.
        with suppress(KeyError):
            while len(self._messages) > _MAX_WAITING_RECALLS:
                self._messages.popitem(last=False)

    def take(self, runtime: ToolRuntime[Any, Any]) -> Sequence[BaseMessage]:
        """Gives the state's messages if another process made the request, or they were edited."""
        state: list[BaseMessage] = runtime.state["messages"]
        replies = (index for index, message in enumerate(state) if isinstance(message, AIMessage))
        before_reply = state[: max(replies, default=0)]
        return self._messages.pop(self._key(runtime.tool_call_id, before_reply), state)

    @staticmethod
    def _key(call_id: str | None, state: Sequence[BaseMessage]) -> Hashable:
        """Some providers number their calls, so an id alone could be another user's too."""
        thread = get_config().get("configurable", {}).get("thread_id")
        return str(thread), call_id, hash(tuple(message.text for message in state))


def _cut(request: ModelRequest[Any], prepared: Request) -> ModelRequest[Any]:
    return request.override(messages=prepared.apply(request.messages, HumanMessage))


def _instructions(request: ModelRequest[Any]) -> str:
    schemas = [
        tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in request.tools
    ]
    return (request.system_prompt or "") + json.dumps(schemas, default=str)


def _input_tokens(response: ModelResponse[Any]) -> int | None:
    for message in response.result:
        if isinstance(message, AIMessage) and message.usage_metadata:
            return message.usage_metadata["input_tokens"] or None
    return None


def _rows(messages: Sequence[BaseMessage]) -> list[_Row]:
    return [_row(message) for message in messages]


def _row(message: BaseMessage) -> _Row:
    """The message in a shape that the component reads."""
    if isinstance(message, ToolMessage) and _is_rejection(message):
        result = {"tool_call_id": message.tool_call_id, "status": "denied"}
        return {"role": "tool", "content": message.text.partition(" with reason: ")[2], **result}
    if isinstance(message, ToolMessage):
        result = {"tool_call_id": message.tool_call_id, "status": message.status}
        return {"role": "tool", "content": message.content, **result}
    if isinstance(message, AIMessage):
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        return {"role": "assistant", "content": message.content, "tool_calls": calls}
    if not isinstance(message, HumanMessage):
        return {"role": getattr(message, "role", "system"), "content": message.content}
    # Middleware marks what it adds under the user's role. System rows outlive a handoff.
    marks = message.additional_kwargs
    if marks.get("lc_source") in _STANDING_SOURCES:
        return {"role": "system", "content": message.content}
    if "lc_source" in marks or "read_file_tool_call_id" in marks:
        return {"role": "context", "content": message.content}
    return {"role": "user", "content": message.content}


def _is_rejection(message: ToolMessage) -> bool:
    """Whether a person refused the call, through `HumanInTheLoopMiddleware`."""
    source = message.additional_kwargs.get("lc_source")
    return source == "hitl_interrupt_decision" and message.status == "error"
