"""Hermes' own compressor, set up as Hermes would have done had Baton not held the slot."""

from typing import Any

from agent import auxiliary_client as models
from agent.agent_init import _resolve_compression_threshold
from agent.model_metadata import MINIMUM_CONTEXT_LENGTH
from hermes_cli.config import load_config_readonly
from utils import is_truthy_value


def compressor_arguments(agent: Any) -> dict[str, Any]:
    """Hermes 0.19 passes none of its compression settings to a plugin's engine."""
    settings = load_config_readonly()["compression"]
    model, provider = getattr(agent, "model", ""), getattr(agent, "provider", "")
    may_raise = is_truthy_value(settings["codex_gpt55_autoraise"])
    threshold, _ = _resolve_compression_threshold(
        float(settings["threshold"]),
        models._compression_threshold_for_model(
            model, provider, allow_codex_gpt55_autoraise=may_raise
        ),
        is_codex_autoraise=models._is_codex_gpt54_or_gpt55(model, provider)
        or models._is_codex_spark(model, provider),
    )
    return {
        "model": model,
        "threshold_percent": threshold,
        "protect_first_n": max(0, int(settings["protect_first_n"])),
        "protect_last_n": int(settings["protect_last_n"]),
        "summary_target_ratio": float(settings["target_ratio"]),
        "abort_on_summary_failure": is_truthy_value(settings["abort_on_summary_failure"]),
        "quiet_mode": getattr(agent, "quiet_mode", True),
        "max_tokens": getattr(agent, "max_tokens", None),
        # Saves a lookup on the network: Hermes gives the true window to `update_model` next.
        "config_context_length": MINIMUM_CONTEXT_LENGTH,
    }
