"""The `ask-model` effect. It repeats the conversation's request, so the prompt cache serves it."""

import contextvars
import threading
from concurrent.futures import Future
from typing import Any

from ._driver import Failed, Fields, Question
from .guest import WORDING
from .messages import Message
from .outgoing import as_sent

# Mistral wants the agent to speak between a tool result and the user.
_PAUSE = {"role": "assistant", "content": WORDING["reply_before_side_request"]}


def ask_model(agent: Any, messages: list[Message], question: Question) -> str:
    seconds = question.timeout_ms / 1000
    pause = [_PAUSE] if messages[-1]["role"] == "tool" else []
    request = _request(agent, [*messages, *pause, {"role": "user", "content": question.prompt}])
    answer: Future[str] = Future()

    def send() -> None:
        try:
            response = agent._interruptible_api_call(request)
            answer.set_result(agent._get_transport().normalize_response(response).content or "")
        except Exception as error:
            answer.set_exception(Failed(error))

    # Hermes' own limit on a request is minutes long, so the wait needs one of its own.
    threading.Thread(target=contextvars.copy_context().run, args=[send], daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise Failed(f"timed out after {seconds:g} s") from None


def _request(agent: Any, messages: list[Message]) -> Fields:
    sent = as_sent(agent, messages)
    request: Fields = agent._build_api_kwargs(sent.messages, **sent.options)
    if agent.api_mode == "codex_responses":
        request = agent._get_transport().preflight_kwargs(
            request, allow_stream=False, is_github_responses=agent._is_copilot_url()
        )
    return request
