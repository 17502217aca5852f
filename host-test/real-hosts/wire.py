"""The two provider protocols that the scripted model speaks."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Say:
    """A final answer. `tokens` overrides the size that is reported for the request."""

    text: str
    tokens: int | None = None


@dataclass(frozen=True)
class Call:
    """A tool call."""

    tool: str
    arguments: Json = field(default_factory=dict)
    tokens: int | None = None


@dataclass(frozen=True)
class Refuse:
    """An HTTP error."""

    status: int
    message: str
    code: str | None = None


Reply = Say | Call | Refuse


def fresh_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def output_tokens(reply: Say | Call) -> int:
    return len(reply.text if isinstance(reply, Say) else json.dumps(reply.arguments)) // 4 + 1


class Anthropic:
    """The Messages API."""

    def overflow(self, tokens: int, window: int) -> Refuse:
        return Refuse(400, f"prompt is too long: {tokens} tokens > {window} maximum")

    def error(self, refusal: Refuse) -> Json:
        kind = refusal.code or "invalid_request_error"
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}

    def plain(self, reply: Say | Call, model: str, tokens: int) -> Json:
        block: Json
        if isinstance(reply, Say):
            block = {"type": "text", "text": reply.text}
        else:
            block = {
                "type": "tool_use",
                "id": fresh_id("toolu"),
                "name": reply.tool,
                "input": reply.arguments,
            }
        return {
            "id": fresh_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [block],
            "stop_reason": "end_turn" if isinstance(reply, Say) else "tool_use",
            "stop_sequence": None,
            "usage": {"input_tokens": tokens, "output_tokens": output_tokens(reply)},
        }

    def stream(self, reply: Say | Call, model: str, tokens: int) -> str:
        whole = self.plain(reply, model, tokens)
        block = whole["content"][0]
        if isinstance(reply, Say):
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": reply.text}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        events: Json = {
            "message_start": {"message": whole | {"content": [], "stop_reason": None}},
            "content_block_start": {"index": 0, "content_block": empty},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": ending, "usage": whole["usage"]},
            "message_stop": {},
        }
        return "".join(
            f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n"
            for name, data in events.items()
        )


class OpenAI:
    """The chat completions API."""

    def overflow(self, tokens: int, window: int) -> Refuse:
        message = (
            f"This model's maximum context length is {window} tokens. However, your messages "
            f"resulted in {tokens} tokens. Please reduce the length of the messages."
        )
        return Refuse(400, message, "context_length_exceeded")

    def error(self, refusal: Refuse) -> Json:
        kind = "invalid_request_error"
        return {"error": {"type": kind, "message": refusal.message, "code": refusal.code}}

    def plain(self, reply: Say | Call, model: str, tokens: int) -> Json:
        message: Json
        if isinstance(reply, Say):
            message = {"role": "assistant", "content": reply.text}
        else:
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": fresh_id("call"), "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        ending = "stop" if isinstance(reply, Say) else "tool_calls"
        return {
            "id": fresh_id("chatcmpl"),
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": ending}],
            "usage": {
                "prompt_tokens": tokens,
                "completion_tokens": output_tokens(reply),
                "total_tokens": tokens + output_tokens(reply),
            },
        }

    def stream(self, reply: Say | Call, model: str, tokens: int) -> str:
        whole = self.plain(reply, model, tokens)
        choice = whole["choices"][0]
        frame = whole | {"object": "chat.completion.chunk", "choices": [], "usage": None}
        chunks: list[Json] = [
            {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
            {"usage": whole["usage"]},
        ]
        lines = [*(json.dumps(frame | chunk) for chunk in chunks), "[DONE]"]
        return "".join(f"data: {line}\n\n" for line in lines)
