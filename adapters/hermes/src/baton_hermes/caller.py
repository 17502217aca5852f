"""Finds what Hermes does not pass to a plugin.

Neither hooks nor engines are given the agent, and `should_compress` is not given the messages.
Yet only the agent knows its wall and its profile, and can reach its user. The code that calls
us holds both in local variables.
"""

import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from hermes_cli.plugins import get_plugin_manager

from .messages import Message


def calling_agent() -> Any:
    """The `AIAgent` that this call is made for, or None."""
    return _nearest_local(inspect.currentframe(), "agent")


def calling_messages() -> list[Message] | None:
    messages: list[Message] | None = _nearest_local(inspect.currentframe(), "messages")
    return messages


def agent_of_hook(session_id: str, turn_id: str | None) -> Any:
    """Several agents can share a session's id, as a background review does, but not a turn's."""
    for agent in _working_agents():
        is_its_turn = not turn_id or getattr(agent, "_current_turn_id", turn_id) == turn_id
        if getattr(agent, "session_id", None) == session_id and is_its_turn:
            return agent
    return None


def terminal() -> Any:
    """The `HermesCLI` of an interactive terminal, or None."""
    cli = getattr(get_plugin_manager(), "_cli_ref", None)
    return None if getattr(cli, "_single_query_mode", False) else cli


def _working_agents() -> Iterator[Any]:
    yield calling_agent()
    # Since 0.19, Hermes has moved its hooks to a worker thread, while the agent's own waits.
    with suppress(ImportError):
        from agent.subagent_lifecycle import get_active_subagent_parent

        yield get_active_subagent_parent()
    for frame in sys._current_frames().values():
        yield _nearest_local(frame, "agent")


def _nearest_local(frame: FrameType | None, name: str) -> Any:
    while frame:
        code, module = frame.f_code, frame.f_globals.get("__name__", "")
        if module.startswith("agent.") and name in code.co_varnames + code.co_cellvars:
            return frame.f_locals.get(name)
        frame = frame.f_back
    return None
