"""The context that follows a compaction, in a shape that every provider accepts."""

from typing import SupportsIndex

from agent.context_compressor import COMPRESSED_SUMMARY_METADATA_KEY
from agent.model_metadata import estimate_messages_tokens_rough

from ._driver import Failed
from .messages import PERSISTED, Message, refuses_growth
from .thinking import drop_signed_thinking

_TODO_LIST = "_todo_snapshot_synthetic"


class FreshContext(list[Message]):
    """A brief, and the messages that are kept after it."""

    model = ""

    def append(self, message: Message) -> None:
        """Hermes adds open todos as the user, whom Mistral refuses straight after a tool result."""
        if message.get(_TODO_LIST) and self[-1]["role"] == "tool":
            brief, todos = self[0]["content"], message["content"]
            if isinstance(brief, str):
                self[0] = _opening(f"{brief}\n\n{todos}")
            else:
                brief.append({"type": "text", "text": todos})
        else:
            super().append(message)

    def insert(self, index: SupportsIndex, message: Message) -> None:
        """Newer versions put back the agent's last answer. Bedrock refuses one that comes first."""
        if int(index) > 0:
            drop_signed_thinking(message, self.model)
            super().insert(index, message)


def fresh_context(messages: list[Message], brief: str, keep_last: int, model: str) -> list[Message]:
    kept = messages[max(0, len(messages) - keep_last) :]
    context = FreshContext([_opening(brief), *(_carried(message, model) for message in kept)])
    context.model = model
    return context


def check_size(messages: list[Message], brief: str, keep_last: int, model: str) -> None:
    """Raise if Hermes would refuse this handoff."""
    size = estimate_messages_tokens_rough
    if refuses_growth() and size(fresh_context(messages, brief, keep_last, model)) > size(messages):
        raise Failed("Hermes keeps a conversation that is shorter than its brief")


def add_after_summary(messages: list[Message], model: str, text: str) -> None:
    """`messages` is what Hermes' own compressor returned."""
    marked = (i for i, old in enumerate(messages) if old.get(COMPRESSED_SUMMARY_METADATA_KEY))
    index = max(marked, default=0)
    merged = messages[index]
    if merged.get("tool_calls") and merged.pop(COMPRESSED_SUMMARY_METADATA_KEY, False):
        # Hermes has merged its summary into a message with calls, whose results must follow it.
        # The summary says to heed only what comes after it, so the brief cannot go before.
        summary = {"role": "assistant", "content": merged["content"]}
        messages[index : index + 1] = [
            summary | {COMPRESSED_SUMMARY_METADATA_KEY: True},
            _carried(merged | {"content": ""}, model),
        ]
    messages.insert(index if messages[index].get("tool_calls") else index + 1, _opening(text))


def _opening(text: str) -> Message:
    # Hermes strips a message once it no longer bears a cache marker, which would change the prefix.
    text = text.strip()
    # Without `api_content`, Hermes may append what hooks added to the old context's prompt.
    return {"role": "user", "content": text, "api_content": text}


def _carried(message: Message, model: str) -> Message:
    carried = {key: value for key, value in message.items() if key != PERSISTED}
    drop_signed_thinking(carried, model)
    return carried
