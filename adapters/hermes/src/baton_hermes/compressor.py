"""Hermes' own compressor, set up as Hermes would have done had Baton not held the slot."""

import inspect
from typing import Any

from agent import agent_init
from agent import auxiliary_client as models
from agent.context_compressor import ContextCompressor
from agent.model_metadata import MINIMUM_CONTEXT_LENGTH
from hermes_cli.config import load_config_readonly
from utils import is_truthy_value

# The compressor's arguments, by the names that they have in Hermes' parsed settings.
_ARGUMENTS = {
    "threshold": "threshold_percent",
    "protect_first": "protect_first_n",
    "protect_last": "protect_last_n",
    "target_ratio": "summary_target_ratio",
    "threshold_tokens": "threshold_tokens_cap",
    "proactive_prune_min_chars": "proactive_prune_min_result_chars",
    "proactive_prune_min_reclaim": "proactive_prune_min_reclaim_tokens",
    "min_tail_users": "min_tail_user_messages",
}


def compressor_arguments(agent: Any) -> dict[str, Any]:
    """Hermes passes few of its compression settings to a plugin's engine, and 0.19 none."""
    has_parser = agent and hasattr(agent_init, "_parse_compression_config")
    arguments = {
        **(_parsed_settings(agent) if has_parser else _settings_of_0_19(agent)),
        "model": getattr(agent, "model", ""),
        "quiet_mode": getattr(agent, "quiet_mode", True),
        "max_tokens": getattr(agent, "max_tokens", None),
        "custom_providers": getattr(agent, "_custom_providers", None),
        # Saves a lookup on the network: Hermes gives the true window to `update_model` next.
        "config_context_length": MINIMUM_CONTEXT_LENGTH,
    }
    known = inspect.signature(ContextCompressor).parameters
    return {name: value for name, value in arguments.items() if name in known}


def _parsed_settings(agent: Any) -> dict[str, Any]:
    parsed = agent_init._parse_compression_config(agent, load_config_readonly())
    return {_ARGUMENTS.get(name, name): value for name, value in vars(parsed).items()}


def _settings_of_0_19(agent: Any) -> dict[str, Any]:
    settings = load_config_readonly()["compression"]
    model, provider = getattr(agent, "model", ""), getattr(agent, "provider", "")
    may_raise = is_truthy_value(settings["codex_gpt55_autoraise"])
    threshold, _ = agent_init._resolve_compression_threshold(
        float(settings["threshold"]),
        models._compression_threshold_for_model(
            model, provider, allow_codex_gpt55_autoraise=may_raise
        ),
        is_codex_autoraise=models._is_codex_gpt54_or_gpt55(model, provider)
        or models._is_codex_spark(model, provider),
    )
    return {
        "threshold_percent": threshold,
        "protect_first_n": max(0, int(settings["protect_first_n"])),
        "protect_last_n": int(settings["protect_last_n"]),
        "summary_target_ratio": float(settings["target_ratio"]),
        "abort_on_summary_failure": is_truthy_value(settings["abort_on_summary_failure"]),
    }
