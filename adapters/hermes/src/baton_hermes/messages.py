"""Hermes' live context: a list of messages in OpenAI's chat format."""

from itertools import takewhile
from typing import Any, TypeAlias

from .driver import Fields

Message: TypeAlias = dict[str, Any]

# Hermes writes to its database every message that lacks this key.
PERSISTED = "_db_persisted"

_ROLES = {"user": "user", "assistant": "agent", "tool": "tool"}


def tail(messages: list[Message]) -> list[Message]:
    """From the agent's last message on."""
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    return messages[replies[-1] if replies else 0 :]


def count_prompts(messages: list[Message]) -> int:
    """How many of the user's messages wait at the end."""
    return len(list(takewhile(lambda message: message["role"] == "user", reversed(messages))))


def for_guest(message: Message) -> Fields:
    calls = [call["function"] for call in message.get("tool_calls") or []]
    lines = [_text(message.get("content")), *(f"{c['name']} {c['arguments']}" for c in calls)]
    return {
        "role": _ROLES.get(message["role"], "other"),
        "text": "\n".join(filter(None, lines)),
        "calls": len(calls),
        "results": int(message["role"] == "tool"),
    }


def for_model(message: Message) -> Message:
    """Without Hermes' own keys, which strict providers refuse."""
    content = message.get("api_content") or message.get("content") or ""
    plain = {"role": message["role"], "content": content}
    if calls := message.get("tool_calls"):
        plain["tool_calls"] = [
            {"id": call["id"], "type": "function", "function": call["function"]} for call in calls
        ]
    if message["role"] == "tool":
        plain["tool_call_id"] = message["tool_call_id"]
    return plain


def fresh_context(messages: list[Message], brief: str, keep_last: int) -> list[Message]:
    kept = messages[max(0, len(messages) - keep_last) :]
    # Without `api_content`, Hermes may append what hooks added to the old context's prompt.
    first = {"role": "user", "content": brief, "api_content": brief}
    return [first, *({k: v for k, v in message.items() if k != PERSISTED} for message in kept)]


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return str(content or "")
