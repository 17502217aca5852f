"""The `ask-model` effect. It repeats the conversation's request, so the prompt cache serves it."""

import contextvars
import threading
from queue import Empty, SimpleQueue
from typing import Any

from .driver import Case, Fields, failed
from .messages import Message
from .outgoing import as_sent

# Mistral wants the agent to speak between a tool result and the user.
_PAUSE = {"role": "assistant", "content": "…"}


def ask_model(agent: Any, messages: list[Message], question: Fields) -> Case:
    seconds = question["timeout_ms"] / 1000
    pause = [_PAUSE] if messages[-1]["role"] == "tool" else []
    request = _request(agent, [*messages, *pause, {"role": "user", "content": question["prompt"]}])
    outcomes: SimpleQueue[Case] = SimpleQueue()

    def send() -> None:
        try:
            response = agent._interruptible_api_call(request)
            reply = agent._get_transport().normalize_response(response)
            outcomes.put(Case("answered", {"text": reply.content or ""}))
        except Exception as error:
            outcomes.put(failed(error))

    # Hermes' own limit on a request is minutes long, so the wait needs one of its own.
    threading.Thread(target=contextvars.copy_context().run, args=[send], daemon=True).start()
    try:
        return outcomes.get(timeout=seconds)
    except Empty:
        return failed(f"timed out after {seconds:g} s")


def _request(agent: Any, messages: list[Message]) -> Fields:
    sent = as_sent(agent, messages)
    request: Fields = agent._build_api_kwargs(sent.messages, **sent.options)
    if agent.api_mode == "codex_responses":
        request = agent._get_transport().preflight_kwargs(
            request, allow_stream=False, is_github_responses=agent._is_copilot_url()
        )
    return request
