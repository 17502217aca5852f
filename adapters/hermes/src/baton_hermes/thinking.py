"""Anthropic refuses its signed thinking behind a new prefix. Gemini and DeepSeek need theirs."""

from .messages import Message

# Hermes keeps a reply's thinking in several of these at once, and may send any of them.
_BLOCK_LISTS = ("reasoning_details", "anthropic_content_blocks", "bedrock_content_blocks")
_COPILOTS_FIELDS = ("reasoning_opaque", "reasoning_text")


def drop_signed_thinking(message: Message, model: str) -> None:
    """Hermes then makes the reply's blocks anew, from its text and its calls."""
    blocks = [block for name in _BLOCK_LISTS for block in message.get(name) or []]
    if any(_is_signed(block, model) for block in blocks):
        for name in (*_BLOCK_LISTS, *_COPILOTS_FIELDS):
            message.pop(name, None)


def _is_signed(block: Message, model: str) -> bool:
    match block:
        case {"type": "thinking" | "redacted_thinking"}:
            return True
        # OpenRouter wraps Anthropic's blocks in types of its own, and names their format.
        case {"format": str(name)}:
            return "anthropic" in name
        # On Bedrock, a signature that has no text is in no other list.
        case {"reasoningContent": {"signature": _} | {"redactedContentBase64": _}}:
            return True
        # Copilot has one field for the signatures of all its models.
        case {"reasoning_opaque": _}:
            return "claude" in model.lower()
    return False
