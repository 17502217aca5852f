"""The messages of a request. Those that Hermes keeps also hold fields that it does not send."""

import copy
import json
import logging
from contextlib import suppress
from typing import Any, NamedTuple

from ._driver import Fields
from .messages import Message


class Outgoing(NamedTuple):
    messages: list[Message]
    options: Fields
    """What else Hermes needs to make a request of them."""


def as_sent(agent: Any, messages: list[Message]) -> Outgoing:
    system = agent._cached_system_prompt or agent._build_system_prompt()
    try:
        from agent.turn_request_assembly import assemble_api_request
    except ImportError:
        return Outgoing(_as_sent_by_0_19(agent, system, messages), {})
    request = assemble_api_request(
        agent,
        messages=messages,
        active_system_prompt=system,
        current_turn_user_idx=-1,
        original_user_message="",
        moa_config=None,
        pending_moa_prepared_request=None,
        request_logger=logging.getLogger(__name__),
        _ext_prefetch_cache="",
        _plugin_user_context="",
    )
    return Outgoing(request.api_messages, {"tools_for_api": request.tools_for_api})


def _as_sent_by_0_19(agent: Any, system: str, messages: list[Message]) -> list[Message]:
    """It builds its requests inside its loop, in these steps, and has no call for it."""
    from agent.prompt_caching import apply_anthropic_cache_control

    system = "\n\n".join(filter(None, [system, agent.ephemeral_system_prompt]))
    opening = [{"role": "system", "content": system}, *(agent.prefill_messages or [])]
    sent = [_copy_to_send(agent, message) for message in [*opening, *messages]]
    if agent._use_prompt_caching:
        sent = apply_anthropic_cache_control(
            sent, cache_ttl=agent._cache_ttl, native_anthropic=agent._use_native_cache_layout
        )
    is_responses_api = agent.api_mode == "codex_responses"
    sent = agent._drop_thinking_only_and_merge_users(
        agent._sanitize_api_messages(sent), drop_codex_reasoning_items=not is_responses_api
    )
    for message in sent:
        _normalise(message)
    return list(sent)


def _copy_to_send(agent: Any, message: Message) -> Message:
    from agent.turn_context import substitute_api_content

    sent = copy.deepcopy(message)
    substitute_api_content(sent)
    agent._copy_reasoning_content_for_api(message, sent)
    for key in ("reasoning", "finish_reason", "_thinking_prefill"):
        sent.pop(key, None)
    if agent._should_sanitize_tool_calls():
        agent._sanitize_tool_calls_for_strict_api(sent, model=agent.model)
    return sent


def _normalise(message: Message) -> None:
    if isinstance(message.get("content"), str):
        message["content"] = message["content"].strip()
    for call in message.get("tool_calls") or []:
        with suppress(ValueError):
            arguments = json.loads(call["function"]["arguments"])
            compact = json.dumps(arguments, separators=(",", ":"), sort_keys=True)
            call["function"]["arguments"] = compact
