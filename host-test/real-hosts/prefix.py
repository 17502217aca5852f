"""A request as a provider's prompt cache and its thinking signatures see it."""

import hashlib
import json
from typing import Any

THINKING_BLOCKS = ("thinking", "redacted_thinking")
BILLING_LINE = "x-anthropic-billing-header:"
"""Claude Code sends this as a system block that differs by request, and that is not prompt text."""


def prefix(body: dict[str, Any], length: int | None = None) -> list[object]:
    """The system prompt, the tools, and the first `length` messages or all of them."""
    system = blocks(body.get("system"))
    return [
        [block for block in system if not block["text"].startswith(BILLING_LINE)],
        [unmarked(tool) for tool in body.get("tools", []) if not tool.get("defer_loading")],
        *map(unmarked, body["messages"][:length]),
    ]


def signature(body: dict[str, Any], length: int | None = None) -> str:
    """What a thinking block carries if it was written after the first `length` messages."""
    return hashlib.sha256(json.dumps(prefix(body, length), sort_keys=True).encode()).hexdigest()


def blocks(content: str | list[dict[str, Any]] | None) -> list[dict[str, Any]]:
    """A client may write text as a string or as a block, and may leave earlier thinking out."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [unmarked(block) for block in content or [] if block["type"] not in THINKING_BLOCKS]


def unmarked(part: dict[str, Any]) -> dict[str, Any]:
    """Cache markers move with every request, and are no part of what they mark."""
    plain = {key: value for key, value in part.items() if key != "cache_control"}
    if "role" in part or part.get("type") == "tool_result":
        plain["content"] = blocks(part.get("content"))
    return plain
