"""Finds what Hermes 0.19 does not pass to a plugin.

Neither hooks nor engines are given the agent, and `should_compress` is not given the messages.
Yet only the agent knows its wall and its profile, and can reach its user. The code that calls
us holds both in local variables, which cannot belong to another thread's session.
"""

import inspect
from typing import Any

from hermes_cli.plugins import get_plugin_manager

from .messages import Message


def calling_agent() -> Any:
    """The `AIAgent` that this call is made for, or None."""
    return _nearest_local("agent")


def calling_messages() -> list[Message] | None:
    messages: list[Message] | None = _nearest_local("messages")
    return messages


def terminal() -> Any:
    """The `HermesCLI` of an interactive terminal, or None."""
    return get_plugin_manager()._cli_ref


def _nearest_local(name: str) -> Any:
    frame = inspect.currentframe()
    while frame:
        code, module = frame.f_code, frame.f_globals.get("__name__", "")
        if module.startswith("agent.") and name in code.co_varnames + code.co_cellvars:
            return frame.f_locals.get(name)
        frame = frame.f_back
    return None
