"""The entry point that Hermes loads. It imports little, since every start of Hermes pays."""

from typing import Any

from agent.context_engine import ContextEngine
from hermes_cli.plugins import PluginContext

from . import commands, hooks
from .guest import DRIVER, NAME, RECALL_TOOL, WORDING
from .messages import Message
from .sessions import configured_engine


def register(context: PluginContext) -> None:
    DRIVER.preload()
    # There is one slot, and taking it unasked would lock out the engine that the user chose.
    if configured_engine() == NAME:
        context.register_context_engine(EngineTemplate())
    for hook in (
        hooks.pre_llm_call,
        hooks.post_api_request,
        hooks.api_request_error,
        hooks.transform_tool_result,
        hooks.post_llm_call,
        hooks.on_session_finalize,
        commands.pre_gateway_dispatch,
    ):
        context.register_hook(hook.__name__, hook)

    description = WORDING["command_description"]
    context.register_command(NAME, commands.slash, description, WORDING["command_hint"])
    context.register_cli_command(NAME, description, commands.add_arguments, commands.shell)
    context.register_tool(RECALL_TOOL, NAME, RECALL_SCHEMA, commands.recall)


RECALL_SCHEMA = {
    "name": RECALL_TOOL,
    "description": WORDING["recall_description"],
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": WORDING["recall_query"]},
            "turn": {"type": "integer", "description": WORDING["recall_turn"]},
        },
    },
}


class EngineTemplate(ContextEngine):
    """Holds the slot. Hermes gives each agent a deep copy, and that copy is the real engine."""

    name = NAME

    def __deepcopy__(self, memo: dict[int, Any]) -> ContextEngine:
        # Hermes' compressor takes some 200 ms to import, and only an agent needs it.
        from .engine import Engine

        return Engine()

    def update_from_response(self, usage: dict[str, Any]) -> None:
        pass

    def should_compress(self, prompt_tokens: int | None = None) -> bool:
        return False

    def compress(self, messages: list[Message], *_: Any, **__: Any) -> list[Message]:
        return messages
