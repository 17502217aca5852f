"""Baton for Pydantic AI, as a capability."""

import copy
import json
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal, Self

from pydantic_ai import FunctionToolset, RetryModelRequest, RunContext, Tool, ToolDenied, messages
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import ModelContextWindowExceededError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelRequestPart, ModelResponse
from pydantic_ai.models import ModelRequestContext

from baton_context import RECALL_TOOL, Baton, Request, Session, Store
from baton_context._arguments import Idle, Scope, check_scope, scope_name
from baton_context._guest import log

__all__ = ["BatonCapability"]

_Row = dict[str, Any]
_Piece = tuple[ModelMessage, ModelRequestPart | ModelResponse]
"""A response, or one part of a request, after the message that it is from."""

_is_inside_tool = ContextVar("is_inside_tool", default=False)


class BatonCapability(AbstractCapability[Any]):
    """Keeps each request within the window, and adds the recall tool. The history stays whole.

    The session is the run's `conversation_id`. `window` defaults to the model's own. `scope` is
    a name, or a function that takes the `RunContext` and returns a str, int, UUID or None.
    """

    def __init__(
        self,
        *,
        window: int | None = None,
        store: Store | None = None,
        retain: int | Literal["forever"] | None = None,
        idle: Idle = None,
        scope: Scope[RunContext[Any]] = None,
    ) -> None:
        self._baton = Baton(window=window, store=store, retain=retain, idle=idle)
        check_scope(scope)
        self._window = window
        self._scope = scope
        self._is_subagent = False
        self._history: list[_Row] | None = None
        self._prepared: Request | None = None
        self._smaller: Request | None = None

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        run = copy.copy(self)
        run._is_subagent = _is_inside_tool.get()
        return run

    def get_toolset(self) -> FunctionToolset[Any]:
        async def recall(ctx: RunContext[Any], /, **arguments: Any) -> str:
            # Another capability may keep some of the run's messages from the model. A resumed run
            # has made no request yet.
            history = self._history or _rows(_pieces(ctx.messages))
            return await self._session(ctx).arecall(history, arguments)

        name, description = RECALL_TOOL["name"], RECALL_TOOL["description"]
        tool = Tool.from_schema(recall, name, description, RECALL_TOOL["parameters"], True)
        return FunctionToolset([tool])

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
        **_: Any,
    ) -> Any:
        # An agent that a tool runs may be given its parent's history, and with it the id.
        token = _is_inside_tool.set(True)
        try:
            return await handler(args)
        finally:
            _is_inside_tool.reset(token)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if "openai_conversation_id" in (request_context.model_settings or {}):
            log.warning("Baton is off for this request: its history is on OpenAI's server.")
            return request_context
        window = self._window or request_context.model.context_window
        if window is None:
            raise UserError(
                "The model's profile gives no context window. "
                "Pass it in tokens, as in BatonCapability(window=200_000)."
            )
        pieces = _pieces(request_context.messages)
        self._history = _rows(pieces)
        self._prepared = self._smaller or await self._session(ctx).aprepare(
            self._history, _instructions(request_context), window
        )
        self._smaller = None
        if self._prepared.brief is not None:
            request_context.messages = _messages(self._prepared.apply(pieces, _user_piece))
        return request_context

    async def on_model_request_error(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, error: Exception
    ) -> ModelResponse:
        if self._prepared is not None:
            is_overflow = isinstance(error, ModelContextWindowExceededError)
            self._smaller = await self._prepared.arefused(error, is_overflow)
        if self._smaller is None:
            raise error
        raise RetryModelRequest

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        if self._prepared is not None:
            await self._prepared.aanswered(response.usage.input_tokens or None)
        return response

    def _session(self, ctx: RunContext[Any]) -> Session:
        if self._is_subagent or not ctx.conversation_id:
            return self._baton.session(None)
        return self._baton.session(ctx.conversation_id, scope_name(self._scope, ctx))


def _instructions(request_context: ModelRequestContext) -> str:
    parameters = request_context.model_request_parameters
    tools = [*parameters.function_tools, *parameters.output_tools]
    schemas = [(tool.name, tool.description, tool.parameters_json_schema) for tool in tools]
    parts = parameters.instruction_parts or []
    return "".join(part.content for part in parts) + json.dumps(schemas, default=str)


def _pieces(history: Sequence[ModelMessage]) -> list[_Piece]:
    """One request can hold a system prompt, results and a prompt, which a cut may part."""
    return [
        (message, piece)
        for message in history
        for piece in (message.parts if isinstance(message, ModelRequest) else [message])
    ]


def _user_piece(text: str) -> _Piece:
    request = ModelRequest.user_text_prompt(text)
    return request, request.parts[0]


def _messages(pieces: Sequence[_Piece]) -> list[ModelMessage]:
    joined = []
    for _, group in groupby(pieces, key=lambda piece: id(piece[0])):
        (message, *_), parts = zip(*group, strict=True)
        is_whole = isinstance(message, ModelResponse) or len(parts) == len(message.parts)
        joined.append(message if is_whole else replace(message, parts=list(parts)))
    return joined


def _rows(pieces: Sequence[_Piece]) -> list[_Row]:
    return [_row(piece) for _, piece in pieces]


def _row(piece: ModelRequestPart | ModelResponse) -> _Row:
    """The piece in a shape that the component reads."""
    match piece:
        case ModelResponse():
            return {"role": "assistant", "content": [_block(part) for part in piece.parts]}
        case messages.ToolReturnPart(outcome="denied"):
            reason = "" if piece.content == ToolDenied().message else _returned(piece)
            result = {"tool_call_id": piece.tool_call_id, "status": "denied"}
            return {"role": "tool", "content": reason, **result}
        case messages.ToolReturnPart():
            status = "success" if piece.outcome == "success" else "error"
            result = {"tool_call_id": piece.tool_call_id, "status": status}
            return {"role": "tool", "content": _returned(piece), **result}
        case messages.UserPromptPart(content=str(text)):
            return {"role": "user", "content": text}
        case messages.UserPromptPart():
            return {"role": "user", "content": [_content(item) for item in piece.content]}
        case messages.SpeechPart():
            return {"role": "user", "content": piece.content}
        case messages.RetryFeedbackPart():
            return {"role": "context", "content": piece.model_response()}
        case messages.SystemPromptPart(scope="request"):
            return {"role": "context", "content": piece.content}
        case messages.CapabilityPart(compaction_survival=None) if not isinstance(
            piece, messages.StatePart
        ):
            return {"role": "context", "content": str(piece.model_content())}
    # System prompts, and changes to the instructions, tools and state, outlive a handoff.
    return {"role": "system", "content": str(getattr(piece, "content", None) or "")}


def _returned(part: messages.ToolReturnPart) -> str | list[_Row]:
    if isinstance(part.content, str):
        return part.content
    return [_content(item) for item in part.content_items(mode="str", wrap_if_error=False)]


def _content(item: messages.UserContent) -> _Row:
    if isinstance(item, str | messages.TextContent):
        return {"type": "text", "text": item if isinstance(item, str) else item.content}
    return {"type": "cache_point" if isinstance(item, messages.CachePoint) else "image"}


def _block(part: messages.ModelResponsePart) -> _Row:
    match part:
        case messages.TextPart():
            return {"type": "text", "text": part.content}
        case messages.ToolCallPart():
            call = {"id": part.tool_call_id, "name": part.tool_name, "input": part.args}
            return {"type": "tool_use", **call}
        # OpenAI's encrypted reasoning is also called a signature, but is bound to no prefix.
        case messages.ThinkingPart(signature=str()) if not (part.id or "").startswith("rs_"):
            return {"type": "thinking", "thinking": part.content, "signature": part.signature}
        case messages.FilePart():
            return {"type": "image"}
    return {"type": part.part_kind, "text": str(getattr(part, "content", ""))}
