"""Registers Baton with Hermes. It imports little, since every start of Hermes pays."""

import atexit
from functools import partial
from typing import Any

from agent.context_engine import ContextEngine
from hermes_cli.plugins import PluginContext

from . import commands, hooks
from .conversations import configured_engine
from .guest import GUEST, NAME, RECALL_SCHEMA, RECALL_TOOL, WORDING
from .messages import Message
from .needs import LACKS, check_hooks


def bind(context: PluginContext) -> None:
    check_hooks()
    GUEST.driver.preload()
    atexit.register(GUEST.driver.close)
    # There is one slot, and taking it unasked would lock out the engine that the user chose.
    if configured_engine() == NAME:
        context.register_context_engine(EngineTemplate())
    for hook in (
        hooks.pre_llm_call,
        hooks.post_api_request,
        hooks.api_request_error,
        hooks.transform_tool_result,
        hooks.post_llm_call,
        hooks.on_session_end,
        hooks.on_session_finalize,
        commands.pre_gateway_dispatch,
    ):
        context.register_hook(hook.__name__, hook)

    description = WORDING["command_description"]
    slash = partial(commands.slash, context)
    context.register_command(NAME, slash, description, WORDING["command_hint"])
    run = partial(commands.run, context)
    context.register_cli_command(NAME, description, commands.add_arguments, run)
    context.register_tool(RECALL_TOOL, NAME, RECALL_SCHEMA, commands.recall)


class EngineTemplate(ContextEngine):
    """Holds the slot. Hermes gives each agent a deep copy, and that copy is the real engine."""

    name = NAME

    def __deepcopy__(self, memo: dict[int, Any]) -> ContextEngine:
        """If this raises, Hermes uses its own compressor."""
        try:
            # Hermes' compressor takes some 200 ms to import, and only an agent needs it.
            from .engine import Engine

            return Engine()
        except Exception as error:
            # An error of import ends in the module's path.
            LACKS["replacement"] = str(error).partition(" (")[0]
            raise

    def update_from_response(self, usage: dict[str, Any]) -> None:
        pass

    def should_compress(self, prompt_tokens: int | None = None) -> bool:
        return False

    def compress(self, messages: list[Message], *_: Any, **__: Any) -> list[Message]:
        return messages
