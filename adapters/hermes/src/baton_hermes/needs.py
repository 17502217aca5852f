"""Checks that Hermes has what Baton needs. The guest tells the user what follows if not."""

import functools
from typing import Any

from hermes_cli.plugins import VALID_HOOKS

from ._driver import Feature

# These have no public form.
_OF_AN_AGENT: dict[Feature, tuple[str, ...]] = {
    "handoff": ("context_compressor", "compression_enabled", "_session_db", "_persist_disabled"),
    "new-session": ("compression_in_place",),
    "note": ("_build_api_kwargs", "_interruptible_api_call", "_get_transport"),
}
_HOOKS = ("pre_llm_call", "post_api_request", "post_llm_call", "on_session_end")

LACKS: dict[Feature, str] = {}
"""For each feature, what has been found missing. It is the same for all of a process's agents."""


def check_hooks() -> None:
    _note("handoff", [hook for hook in _HOOKS if hook not in VALID_HOOKS])


def check_agent(agent: Any) -> None:
    for feature, names in _OF_AN_AGENT.items():
        _note(feature, [f"AIAgent.{name}" for name in names if not hasattr(agent, name)])


@functools.cache
def hermes_version() -> str:
    try:
        from hermes_cli.version_info import get_version_info

        return str(get_version_info().base_version)
    except (ImportError, AttributeError):
        import hermes_cli

        return str(getattr(hermes_cli, "__version__", ""))


def _note(feature: Feature, missing: list[str]) -> None:
    if missing:
        LACKS[feature] = ", ".join(missing)
