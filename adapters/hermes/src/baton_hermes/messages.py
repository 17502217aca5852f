"""Hermes' live context: a list of messages in OpenAI's chat format."""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, TypeAlias

from ._driver import Fields, Role, Step

Message: TypeAlias = dict[str, Any]

# Hermes writes to its database every message that lacks this key.
PERSISTED = "_db_persisted"

_ROLES: dict[str, Role] = {"user": "user", "assistant": "agent", "tool": "tool"}


def live_steps(messages: list[Message]) -> Iterator[Step]:
    """The messages that may follow a brief, newest first."""
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    tail_start = replies[-1] if replies else 0
    tail = list(map(_step, messages[tail_start:]))
    yield from reversed(tail)

    from agent.context_compressor import ContextCompressor

    size = sum(step.size_in_bytes() for step in tail)
    limit = math.inf
    if refuses_growth():
        limit = sum(_step(message).size_in_bytes() for message in messages) // 2
    for message in reversed(messages[:tail_start]):
        # What a hook added to a prompt stays with it, and may be an earlier brief.
        step = _step(message | {"content": message.get("api_content") or message.get("content")})
        size += step.size_in_bytes()
        is_summary = ContextCompressor._is_context_summary_content(step.text)
        if size > limit or (is_summary and step.role != "tool"):
            return
        yield step


def refuses_growth() -> bool:
    """After 0.19, Hermes undoes a compaction that leaves the conversation larger than it was."""
    from agent.context_compressor import ContextCompressor

    return hasattr(ContextCompressor, "record_rejected_compaction")


def count_prompts(messages: list[Message]) -> int:
    """How many of the user's messages wait at the end."""
    return len(list(takewhile(lambda message: message["role"] == "user", reversed(messages))))


def attached_images(messages: list[Message]) -> list[Fields]:
    """The parts of the user's messages that are images, the oldest first."""
    contents = (message.get("content") for message in messages if message["role"] == "user")
    parts = (part for content in contents if isinstance(content, list) for part in content)
    return [part for part in parts if "image_url" in part]


def _step(message: Message) -> Step:
    content = message.get("content")
    calls = [call["function"] for call in message.get("tool_calls") or []]
    lines = [_text(content), *(f"{call['name']} {call['arguments']}" for call in calls)]
    return Step(
        role=_ROLES.get(message["role"], "other"),
        text="\n".join(filter(None, lines)),
        calls=len(calls),
        results=int(message["role"] == "tool"),
        images=sum("image_url" in part for part in content) if isinstance(content, list) else 0,
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return str(content or "")
