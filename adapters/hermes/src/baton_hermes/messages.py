"""Hermes' live context: a list of messages in OpenAI's chat format."""

from itertools import takewhile
from typing import Any, TypeAlias

from .driver import Fields

Message: TypeAlias = dict[str, Any]

# Hermes writes to its database every message that lacks this key.
PERSISTED = "_db_persisted"

# An image costs at most some 1,600 tokens, whatever the size of its file.
_IMAGE_BYTES = 6400
_ROLES = {"user": "user", "assistant": "agent", "tool": "tool"}


def tail(messages: list[Message]) -> list[Message]:
    """From the agent's last message on."""
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    return messages[replies[-1] if replies else 0 :]


def recent(messages: list[Message], max_bytes: int) -> list[Fields]:
    """Answer `read-recent`, which never gives less than `read-tail`."""
    from agent.context_compressor import ContextCompressor

    if refuses_growth():
        max_bytes = min(max_bytes, sum(map(_size, messages)) // 2)
    found = [for_guest(message) for message in reversed(tail(messages))]
    size = sum(map(_size, tail(messages)))
    for message in reversed(messages[: len(messages) - len(found)]):
        # What a hook added to a prompt stays with it, and may be an earlier brief.
        sent = message | {"content": message.get("api_content") or message.get("content")}
        entry = for_guest(sent)
        size += _size(sent)
        is_summary = entry["role"] != "tool" and ContextCompressor._is_context_summary_content(
            entry["text"]
        )
        if size > max_bytes or is_summary:
            break
        found.append(entry)
    return found[::-1]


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


def for_guest(message: Message) -> Fields:
    calls = [call["function"] for call in message.get("tool_calls") or []]
    lines = [_text(message.get("content")), *(f"{c['name']} {c['arguments']}" for c in calls)]
    return {
        "role": _ROLES.get(message["role"], "other"),
        "text": "\n".join(filter(None, lines)),
        "calls": len(calls),
        "results": int(message["role"] == "tool"),
    }


def _size(message: Message) -> int:
    content = message.get("content")
    images = sum("image_url" in part for part in content) if isinstance(content, list) else 0
    return len(for_guest(message)["text"].encode(errors="replace")) + images * _IMAGE_BYTES


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return str(content or "")
